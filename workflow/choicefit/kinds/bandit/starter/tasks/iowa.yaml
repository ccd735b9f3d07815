# The Iowa gambling task. The reward is the gain less the loss.
data:
  path: trials.csv
  columns: # ours on the left, and your file's on the right
    participant: participant
    trial: trial
    choice: choice
    reward: reward
  # derive: {reward: {sum: [gain, loss]}} # or [gain, -loss], if losses are positive

task:
  arms: 4
  reward_unit: 100
  prior_reward_scale: 10 # a rare loss is ten to twenty-five units

models:
  - igt_pvl_delta
  - igt_pvl_decay
  - igt_vpp
  - igt_orl

pictures:
  Decks: {measure: choice, by: trial, bin: 20}
