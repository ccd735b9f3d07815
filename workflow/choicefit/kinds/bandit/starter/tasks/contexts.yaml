# Pairs of options with outcomes of different sizes, where both outcomes are shown.
data:
  path: trials.csv
  columns: # ours on the left, and your file's on the right
    participant: participant
    trial: trial
    choice: choice
    reward: reward
    cue: cue
    forgone: forgone

task:
  arms: 2

models:
  - {name: range, learner: range_adaptation, free: [alpha, alpha_forgone, alpha_range, beta]}
  - {name: absolute, learner: range_adaptation, free: [alpha, alpha_forgone, beta]}

pictures:
  Choices: {measure: choice, arm: 1, by: [repetition, cue], bin: 5}
