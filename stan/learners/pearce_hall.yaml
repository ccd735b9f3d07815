file: pearce_hall.stan
description: a Pearce-Hall learning rate (Li et al. 2011)
equations:
  - "Q starts at q_init, and the associability A at 1. U(k) = beta Q(k)"
  - "d = r - Q(a); Q(a) += min(alpha A(a), 1) d; A(a) += eta (|d| - A(a))"
parameters:
  - {name: alpha, meaning: "learning rate at an associability of 1",
     lower: 0, upper: 1, unit_power: 0, prior: {dist: beta, a: 2, b: 2}}
  - {name: eta, meaning: "learning rate of the associability",
     lower: 0, upper: 1, unit_power: 0, prior: {dist: beta, a: 2, b: 2}, neutral: 0}
  - {name: beta, meaning: "inverse temperature",
     lower: 0, unit_power: -1, prior: {dist: gamma, shape: 2, rate: 0.5}}
  - {name: q_init, meaning: "every arm's starting value",
     unit_power: 1, neutral: 0, prior: {dist: normal, mean: 0, sd: 1}}
