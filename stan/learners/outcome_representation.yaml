file: outcome_representation.stan
description: outcome-representation learning (Haines et al. 2018)
equations:
  - "E, F and S start at 0."
  - "U(k) = E(k) + beta_frequency F(k) + beta_stay S(k)"
  - "(own, other) = (alpha, alpha_neg) where r >= 0, and otherwise (alpha_neg, alpha)"
  - "E(a) += own (r - E(a)); F(a) += own (sign r - F(a))"
  - "Each other F(k) += other (-sign r / (arms - 1) - F(k))"
  - "S(a) = 1. Then every S /= 3^stay_decay."
parameters:
  - {name: alpha, meaning: "learning rate after a gain",
     lower: 0, upper: 1, unit_power: 0, prior: {dist: beta, a: 1, b: 1}}
  - {name: alpha_neg, meaning: "learning rate after a loss",
     lower: 0, upper: 1, unit_power: 0, prior: {dist: beta, a: 1, b: 1}, neutral: alpha}
  - {name: stay_decay, meaning: "how fast perseverance fades",
     lower: 0, unit_power: 0, prior: {dist: uniform, lower: 0, upper: 5}, neutral: 0}
  - {name: beta_frequency, meaning: "weight of how often an arm wins",
     unit_power: 0, prior: {dist: normal, mean: 0, sd: 3}, neutral: 0}
  - {name: beta_stay, meaning: "weight of perseverance",
     unit_power: 0, prior: {dist: normal, mean: 0, sd: 3}, neutral: 0}
without_effect:
  - {when: {beta_stay: 0}, parameters: [stay_decay]}
asks: [losses]
