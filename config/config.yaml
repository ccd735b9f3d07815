# The default study: the paper's eight sub-models on 91 SIMULATED people.
# To fit your own data, copy this file, change its name and data, and pass it with --configfile.
# docs/study-file.md lists every key.
name: simulated_example
seed: 1

data:
  path: data/simulated_example.csv
  simulated: true # remove this line for real data

task:
  arms: 30 # labelled 1 to 30
  reward_unit: 100 # a random choice earns 95 points, which is 0.95 units
  # Only simulation needs the payoffs. State your own, or remove them.
  payoffs:
    means: [75, 75, 75, 75, 75, 75, 75, 75, 75, 75, 75, 90, 90, 90, 90, 90, 90, 90, 90,
            105, 105, 105, 105, 105, 120, 120, 120, 135, 135, 150]
    sd: 20
    categories: [75, 90, 105, 120, 135, 150]

# Models are ranked by how well a pooled fit predicts each person from the others.
# With criterion: wbic, the ranking and the demonstrator follow the paper's procedure exactly.
comparison: {criterion: held_out}

demonstrator: {watched_from: 16, earliest_switch: 30}

parameters:
  alpha: {prior: {dist: beta, a: 2, b: 2}}
  beta: {prior: {dist: gamma, shape: 2, rate: 0.3333333333}}
  q_init: {prior: {dist: gamma, shape: 9.5, rate: 10}, fixed: 0.95}
  tau: {prior: {dist: half_cauchy, scale: 10}, fixed: 0}
  alpha_f: {prior: {dist: beta, a: 2, b: 2}, fixed: 1}

models:
  - {name: m1, free: [alpha, beta]}
  - {name: m2, free: [alpha, beta, q_init]}
  - {name: m3, free: [alpha, beta, tau]}
  - {name: m4, free: [alpha, beta, q_init, tau]}
  - {name: m5, free: [alpha, beta, alpha_f]}
  - {name: m6, free: [alpha, beta, q_init, alpha_f]}
  - {name: m7, free: [alpha, beta, tau, alpha_f]}
  - {name: m8, free: [alpha, beta, q_init, tau, alpha_f]}
