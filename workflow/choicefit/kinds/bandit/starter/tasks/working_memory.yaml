# Learning one right action for each of a block's cues. The reward is 1 or 0.
data:
  path: trials.csv
  columns: # ours on the left, and your file's on the right
    participant: participant
    trial: trial
    choice: choice
    reward: reward
    block: block
    cue: cue
    set_size: set_size
    right_action: right_action

task:
  arms: 3
  reset_between_blocks: true
  estimate_payoffs: [right_action]

models:
  - rlwm
  - {name: slow_only, learner: working_memory, free: [alpha, stick, lapse]}

pictures:
  Accuracy: {measure: reward, by: [repetition, set_size]}
