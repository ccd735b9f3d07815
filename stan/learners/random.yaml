file: random.stan
description: random choice
parameters: []
without_effect:
  - when: {kappa: 0}
    parameters: [lapse]
