file: random.stan
description: random choice
equations:
  - "U(k) = 0"
parameters: []
without_effect:
  - when: {kappa: 0}
    parameters: [lapse]
