file: prospect.stan
description: prospect-valence learning, with perseverance (Ahn et al. 2014)
equations:
  - "E and S start at 0."
  - "U(k) = (3^consistency - 1) (w E(k) + (1 - w) S(k))"
  - "x = r^shape where r > 0, 0 where r = 0, and otherwise -loss_aversion |r|^shape"
  - "Every E *= keep. Then E(a) += alpha (x - E(a)) or, with accumulates, E(a) += alpha x."
  - "Every S *= keep_stay. Then S(a) += stay_gain where r >= 0, and otherwise stay_loss."
parameters:
  - {name: alpha, meaning: "learning rate",
     lower: 0, upper: 1, unit_power: 0, prior: {dist: beta, a: 1, b: 1}}
  - {name: keep, meaning: "share of every value that is kept on each trial",
     lower: 0, upper: 1, unit_power: 0, prior: {dist: beta, a: 1, b: 1}, neutral: 1, optional: true}
  - {name: shape, meaning: "curvature of the utility",
     lower: 0, unit_power: 0, prior: {dist: uniform, lower: 0, upper: 2}}
  - {name: consistency, meaning: "consistency of choice",
     lower: 0, unit_power: 0, prior: {dist: uniform, lower: 0, upper: 5}}
  - {name: loss_aversion, meaning: "weight of a loss",
     lower: 0, unit_power: 0, prior: {dist: uniform, lower: 0, upper: 10}, needs: negative_reward}
  - {name: w, meaning: "weight of value against perseverance",
     lower: 0, upper: 1, unit_power: 0, prior: {dist: beta, a: 1, b: 1}, neutral: 1, optional: true}
  - {name: keep_stay, meaning: "share of perseverance that is kept",
     lower: 0, upper: 1, unit_power: 0, prior: {dist: beta, a: 1, b: 1}, neutral: 0, optional: true}
  - {name: stay_gain, meaning: "perseverance added by a gain",
     unit_power: 0, prior: {dist: normal, mean: 0, sd: 2}, neutral: 0, optional: true}
  - {name: stay_loss, meaning: "perseverance added by a loss",
     unit_power: 0, prior: {dist: normal, mean: 0, sd: 2}, neutral: 0, optional: true}
  - {name: accumulates, meaning: "at 1, an outcome is added to the value, as in the decay rule",
     lower: 0, upper: 1, unit_power: 0, neutral: 0, optional: true, set_as: switch}
without_effect:
  - {when: {w: 1}, parameters: [keep_stay, stay_gain, stay_loss]}
asks: [losses]
