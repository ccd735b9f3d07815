# The two-step task. The first arm commonly leads to the first state, in their sorted order.
data:
  path: trials.csv
  columns: # ours on the left, and your file's on the right
    participant: participant
    trial: trial
    choice: choice
    reward: reward
    second: {cue: state, choice: choice_2}
  # missed: [-1]

task:
  arms: 2

models:
  - ts_par4
  - {name: model_free, like: ts_par4, fixed: {w: 0}}
  - ts_par7

pictures:
  Staying: {measure: stay, by: [last_reward, last_transition]}
