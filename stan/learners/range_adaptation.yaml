file: range_adaptation.stan
description: range adaptation (Bavard et al. 2021)
equations:
  - "Each cue has Q and M, which start at 0. U(k) = beta Q(k)"
  - "h is the larger of r and the forgone outcome u, or r where u was not shown. If h > M: M += alpha_range (h - M)"
  - "Q(a) += alpha (r / (1 + M) - Q(a)); Q(other) += alpha_forgone (u / (1 + M) - Q(other))"
parameters:
  - {name: alpha, meaning: "learning rate",
     lower: 0, upper: 1, unit_power: 0, prior: {dist: beta, a: 2, b: 2}}
  - {name: alpha_forgone, meaning: "learning rate of the other arm, from its forgone outcome",
     lower: 0, upper: 1, unit_power: 0, prior: {dist: beta, a: 2, b: 2}, neutral: 0, optional: true, needs: forgone}
  - {name: alpha_range, meaning: "learning rate of the range",
     lower: 0, upper: 1, unit_power: 0, prior: {dist: beta, a: 1, b: 1}, neutral: 0}
  - {name: beta, meaning: "inverse temperature",
     lower: 0, unit_power: -1, prior: {dist: gamma, shape: 2, rate: 0.5}}
