# Every key of format 1. This folder is never edited: it stands for what users have saved.
# The record and the stored fits beside it come from one simulated person.
name: format one
seed: 3
data:
  path: [a.csv, "more/*.xlsx"]
  simulated: true
  encoding: cp1252
  sheet: main
  decimal: comma
  sha256: null
  columns: {block: run, trial: null, choice: key, reward: points, forced: cued}
  participant_from_file_name: "sub-{id}"
  missed: [-1]
  include_rows: {task: choice}
  exclude_rows: {phase: practice}
  exclude_participants: [007]
  min_trials: 10
task: {arms: [left, right], reward_unit: 10, prior_reward_scale: 2, reset_between_blocks: true, count_offset: 0.5}
parameters:
  alpha: {prior: {dist: beta, a: 2, b: 2}}
  beta: {prior: {dist: gamma, shape: 2, rate: 0.5}}
  q_init: {prior: {dist: normal, mean: 0, sd: 1}, fixed: 0.5}
  tau: {prior: {dist: half_cauchy, scale: 10}}
  alpha_f: {prior: {dist: uniform, lower: 0, upper: 1}}
models:
  - {name: a, free: [alpha, beta], fixed: {tau: 1}, priors: {beta: {dist: exponential, rate: 1}}}
  - name: b
    free: [alpha, beta, q_init, tau, alpha_f]
    priors: {beta: {dist: log_normal, mu: 0, sigma: 1}, tau: {dist: half_normal, scale: 1}}
fitting: {chains: 6, draws: 500, retries: 2, wbic_mcse: 0.05, posterior: [a], keep_draws: true}
comparison: {criterion: evidence}
