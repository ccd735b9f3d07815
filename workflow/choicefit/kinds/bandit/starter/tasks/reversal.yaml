# Probabilistic reversal learning, with rewards of 1 and -1.
data:
  path: trials.csv
  columns: # ours on the left, and your file's on the right
    participant: participant
    trial: trial
    choice: choice
    reward: reward

task:
  arms: 2

models:
  - prl_fictitious
  - prl_rp
  - prl_ewa
  - {name: pearce_hall, learner: pearce_hall, free: [alpha, eta, beta]}

pictures:
  Choices: {measure: choice, arm: 1, by: trial, bin: 5}
