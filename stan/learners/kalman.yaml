file: kalman.stan
description: a Kalman-filter learner (Daw et al. 2006)
parameters:
  - name: beta
    meaning: inverse temperature
    lower: 0
    unit_power: -1
    source: Suganuma et al. 2025
  - name: q_init
    meaning: every arm's starting value
    unit_power: 1
    source: Suganuma et al. 2025
  - name: tau
    meaning: weight of the uncertainty bonus
    lower: 0
    unit_power: 1
    neutral: 0
  - name: sd_init
    meaning: uncertainty about each arm at the start
    lower: 0
    unit_power: 1
    prior: {dist: gamma, shape: 2, rate: 5}
    source: Daw et al. 2006
  - name: sd_noise
    meaning: noise expected in a reward
    lower: 0
    unit_power: 1
    prior: {dist: gamma, shape: 2, rate: 5}
    source: Daw et al. 2006
  - name: sd_drift
    meaning: drift expected in an arm each trial
    lower: 0
    unit_power: 1
    neutral: 0
    prior: {dist: gamma, shape: 2, rate: 20}
    source: Daw et al. 2006
  - name: decay
    meaning: share of its distance from q_init that an arm keeps
    lower: 0
    upper: 1
    unit_power: 0
    neutral: 1
    prior: {dist: beta, a: 2, b: 2}
    source: Daw et al. 2006
without_effect:
  - when: {beta: 0}
    parameters: [q_init, tau, sd_init, sd_noise, sd_drift, decay]
  - when: {decay: 0}
    parameters: [beta, q_init, tau, sd_init, sd_noise, sd_drift]
  - when: {sd_init: 0, sd_drift: 0}
    parameters: [beta, q_init, tau, sd_noise, decay]
