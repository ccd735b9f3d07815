file: kalman.stan
description: a Kalman-filter learner (Daw et al. 2006)
equations:
  - "The mean m starts at q_init, and the variance v at sd_init^2. U(k) = beta (m(k) + tau sqrt(v(k)))"
  - "g = v(a) / (v(a) + sd_noise^2); m(a) += g (r - m(a)); v(a) *= 1 - g"
  - "Then every arm: m = centre + decay (m - centre); v = decay^2 v + sd_drift^2"
parameters:
  - {name: beta, meaning: "inverse temperature",
     lower: 0, unit_power: -1}
  - {name: q_init, meaning: "every arm's starting value",
     unit_power: 1}
  - {name: tau, meaning: "weight of the uncertainty bonus",
     lower: 0, unit_power: 1, neutral: 0}
  - {name: sd_init, meaning: "uncertainty about each arm at the start",
     lower: 0, unit_power: 1, prior: {dist: gamma, shape: 2, rate: 5}, source: Daw et al. 2006}
  - {name: sd_noise, meaning: "noise expected in a reward",
     lower: 0, unit_power: 1, prior: {dist: gamma, shape: 2, rate: 5}, source: Daw et al. 2006}
  - {name: sd_drift, meaning: "drift expected in an arm each trial",
     lower: 0, unit_power: 1, neutral: 0, prior: {dist: gamma, shape: 2, rate: 20},
     source: Daw et al. 2006}
  - {name: decay, meaning: "share of its distance from the centre that an arm keeps",
     lower: 0, upper: 1, unit_power: 0, neutral: 1, prior: {dist: beta, a: 2, b: 2},
     source: Daw et al. 2006}
  - {name: centre, meaning: "the value that every arm decays towards",
     unit_power: 1, neutral: q_init, optional: true, source: Daw et al. 2006}
without_effect:
  - {when: {decay: 1}, parameters: [centre]}
  - {when: {beta: 0}, parameters: [q_init, tau, sd_init, sd_noise, sd_drift, decay, centre]}
  - {when: {decay: 0}, parameters: [beta, q_init, tau, sd_init, sd_noise, sd_drift, centre]}
  - {when: {sd_init: 0, sd_drift: 0}, parameters: [beta, q_init, tau, sd_noise, decay, centre]}
