file: experience_weighted.stan
description: experience-weighted attraction (den Ouden et al. 2013)
equations:
  - "Q and n start at 0. U(k) = beta Q(k)"
  - "n' = keep_experience n(a) + 1; Q(a) = (keep n(a) Q(a) + sign r) / n'; n(a) = n'"
parameters:
  - {name: keep, meaning: "share of past outcomes that is kept",
     lower: 0, upper: 1, unit_power: 0, prior: {dist: beta, a: 1, b: 1}}
  - {name: keep_experience, meaning: "share of past experience that is kept",
     lower: 0, upper: 1, unit_power: 0, prior: {dist: beta, a: 1, b: 1}, neutral: 0}
  - {name: beta, meaning: "inverse temperature",
     lower: 0, unit_power: 0, prior: {dist: uniform, lower: 0, upper: 10}}
asks: [losses]
