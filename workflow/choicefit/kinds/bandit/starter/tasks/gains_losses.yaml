# A bandit on which a gain and a loss can come together. The reward is the one less the other.
data:
  path: trials.csv
  columns: # ours on the left, and your file's on the right
    participant: participant
    trial: trial
    choice: choice
    reward: reward
    gain: gain
    loss: loss
  # derive: {reward: {sum: [gain, loss]}} # or [gain, -loss], if losses are positive

task:
  arms: 4

models:
  - banditNarm_delta
  - bandit4arm_4par
  - bandit4arm_lapse

pictures:
  Staying: {measure: stay, by: last_reward}
