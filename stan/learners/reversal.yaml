file: reversal.stan
description: reversal learning from the outcome's sign (Gläscher et al. 2009; den Ouden et al. 2013)
equations:
  - "Q starts at 0. U(1) = beta (Q(1) - Q(2) - indecision); U(2) = 0"
  - "x = sign r. The rate is alpha, but alpha_neg where x - Q(a) < 0 or, with by_outcome, where x <= 0."
  - "Q(a) += rate (x - Q(a)). With fictitious, also Q(other) += rate (-x - Q(other))."
parameters:
  - {name: alpha, meaning: "learning rate",
     lower: 0, upper: 1, unit_power: 0, prior: {dist: beta, a: 1, b: 1}}
  - {name: alpha_neg, meaning: "learning rate after bad news",
     lower: 0, upper: 1, unit_power: 0, prior: {dist: beta, a: 1, b: 1}, neutral: alpha, optional: true}
  - {name: beta, meaning: "inverse temperature",
     lower: 0, unit_power: 0, prior: {dist: uniform, lower: 0, upper: 10}}
  - {name: indecision, meaning: "the lead of the first arm at which both are equally likely",
     unit_power: 0, prior: {dist: normal, mean: 0, sd: 1}, neutral: 0, optional: true}
  - {name: fictitious, meaning: "at 1, the other arm learns the opposite outcome",
     lower: 0, upper: 1, unit_power: 0, neutral: 0, optional: true, set_as: switch}
  - {name: by_outcome, meaning: "at 1, bad news is an outcome of 0 or less, and not a negative error",
     lower: 0, upper: 1, unit_power: 0, neutral: 0, optional: true, set_as: switch}
arms: 2
asks: [losses]
