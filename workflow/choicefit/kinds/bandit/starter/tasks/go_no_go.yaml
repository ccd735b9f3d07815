# Go/no-go learning, with rewards of 1, 0 and -1.
data:
  path: trials.csv
  columns: # ours on the left, and your file's on the right
    participant: participant
    trial: trial
    choice: choice
    reward: reward
    cue: cue
    valence: valence # whether the cue can win or lose
    action: action # whether it is right to go

task:
  arms: [0, 1] # go is the second
  estimate_payoffs: [valence, action]

models:
  - gng_m1
  - gng_m2
  - gng_m3
  - gng_m4

pictures:
  Going: {measure: choice, arm: 1, by: [valence, action]}
