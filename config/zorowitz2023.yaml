# Real data: 406 people in a three-armed reversal-learning task, downloaded on first use.
# Zorowitz, Solis, Niv & Bennett (2023), Nature Human Behaviour. MIT licence.
# The models and priors are our own example, not the authors'.
name: zorowitz2023
seed: 1

data:
  path: https://raw.githubusercontent.com/nivlab/sciops/ed7ac3114f394e6942c053abce1e2a6da4742684/01_Original/data/data.csv
  sha256: f303f8c2ee5b45dac8a72269cfe1d36ba493ef8618f65cbf0a4c2e2ac95a521d
  columns: {participant: subject, reward: outcome}

# For the authors' symptom scores, save 01_Original/data/scores.csv from the same commit, and add:
# covariates: {path: scores.csv, columns: [7d], blank: leave_out} # 20 people have no scores

task:
  arms: [0, 1, 2]
  reward_unit: 1 # rewards are 0 or 1
  reset_between_blocks: false # blocks mark reversals that people were not told of

parameters:
  alpha: {prior: {dist: beta, a: 2, b: 2}}
  beta: {prior: {dist: gamma, shape: 2, rate: 0.3333333333}}
  q_init: {fixed: 0.5}
  tau: {prior: {dist: half_normal, scale: 1}, fixed: 0}
  alpha_f: {prior: {dist: beta, a: 2, b: 2}, fixed: 1}

models:
  - {name: plain, free: [alpha, beta]}
  - {name: bonus, free: [alpha, beta, tau]}
  - {name: forgetting, free: [alpha, beta, alpha_f]}
  - {name: both, free: [alpha, beta, tau, alpha_f]}
  - {name: two_rates, free: [alpha, alpha_neg, beta]}
