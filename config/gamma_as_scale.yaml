# The default study under the supplement's other reading: Gamma's second argument is a scale, and
# rewards are raw points. q_init's prior is the same; beta's is far wider, and tau's far narrower.
name: gamma_as_scale
seed: 1

data:
  path: data/simulated_example.csv
  simulated: true

task:
  arms: 30
  reward_unit: 1
  prior_reward_scale: 100

parameters:
  alpha: {prior: {dist: beta, a: 2, b: 2}}
  beta: {prior: {dist: gamma, shape: 2, rate: 3}} # scale 1/3
  q_init: {prior: {dist: gamma, shape: 9.5, rate: 0.1}, fixed: 95} # scale 10
  tau: {prior: {dist: half_cauchy, scale: 10}, fixed: 0}
  alpha_f: {prior: {dist: beta, a: 2, b: 2}, fixed: 1}

models:
  - {name: m, free: [alpha, beta], every_subset_of: [q_init, tau, alpha_f]}
