file: gains_losses.stan
description: separate learning of gains and losses (Seymour et al. 2012; Aylward et al. 2019)
equations:
  - "G and L start at 0. U(k) = G(k) + L(k)"
  - "G(a) += alpha_gain (beta_gain gain - G(a)); L(a) += alpha_loss (-beta_loss |loss| - L(a))"
  - "Each other G(k) *= 1 - fade_gain, and L(k) *= 1 - fade_loss."
parameters:
  - {name: alpha_gain, meaning: "learning rate of gains",
     lower: 0, upper: 1, unit_power: 0, prior: {dist: beta, a: 1, b: 1}}
  - {name: alpha_loss, meaning: "learning rate of losses",
     lower: 0, upper: 1, unit_power: 0, prior: {dist: beta, a: 1, b: 1}, neutral: alpha_gain}
  - {name: beta_gain, meaning: "sensitivity to a gain",
     lower: 0, unit_power: -1, prior: {dist: uniform, lower: 0, upper: 30}, neutral: 1}
  - {name: beta_loss, meaning: "sensitivity to a loss",
     lower: 0, unit_power: -1, prior: {dist: uniform, lower: 0, upper: 30}, neutral: 1}
  - {name: fade_gain, meaning: "how fast the other arms' gains fade",
     lower: 0, upper: 1, unit_power: 0, prior: {dist: beta, a: 1, b: 1}, neutral: alpha_gain, optional: true}
  - {name: fade_loss, meaning: "how fast the other arms' losses fade",
     lower: 0, upper: 1, unit_power: 0, prior: {dist: beta, a: 1, b: 1}, neutral: alpha_loss, optional: true}
outcomes: [gain, loss]
asks: [net reward]
