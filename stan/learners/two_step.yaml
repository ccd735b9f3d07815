file: two_step.stan
description: the hybrid of model-based and model-free learning (Daw et al. 2011; Kool et al. 2016)
equations:
  - "Q1 and Q2 start at 0. s is the state, and a1 and a2 are the two choices."
  - "p = p_common. With learns_map, let m be the earlier transitions from an arm k to state k, less all others: p is then p_common if m > 0, 0.5 if m = 0, and 1 - p_common if m < 0."
  - "MB(k) = p max Q2(state k) + (1 - p) max Q2(the other state)"
  - "First choice: U(k) = beta [w MB(k) + (1 - w) Q1(k) + stick last(k) + resp_stick side(k)] + pi last(k)"
  - "last(k) is 1 if k was the last first choice, and side(k) is 1 if k is now on the side where that choice was. Both start at 0."
  - "The first arm is on the left where the column left_arm is 1, and otherwise on the right."
  - "Second choice: U(k) = beta_2 Q2(s, k)"
  - "d1 = Q2(s, a2) - Q1(a1); d2 = r - Q2(s, a2)"
  - "Q2(s, a2) += alpha_2 d2; Q1(a1) += alpha (d1 + lambda d2)"
  - "With late_trace, the last d2 is taken after Q2 has been updated."
parameters:
  - {name: alpha, meaning: "learning rate of the first choice",
     lower: 0, upper: 1, unit_power: 0, prior: {dist: beta, a: 1, b: 1}}
  - {name: alpha_2, meaning: "learning rate of the second choice",
     lower: 0, upper: 1, unit_power: 0, prior: {dist: beta, a: 1, b: 1}, neutral: alpha, optional: true}
  - {name: beta, meaning: "inverse temperature of the first choice",
     lower: 0, unit_power: -1, prior: {dist: gamma, shape: 2, rate: 0.5}}
  - {name: beta_2, meaning: "inverse temperature of the second choice",
     lower: 0, unit_power: -1, prior: {dist: gamma, shape: 2, rate: 0.5}, neutral: beta, optional: true}
  - {name: w, meaning: "weight of the model-based values",
     lower: 0, upper: 1, unit_power: 0, prior: {dist: beta, a: 1, b: 1}}
  - {name: lambda, meaning: "eligibility trace",
     lower: 0, upper: 1, unit_power: 0, prior: {dist: beta, a: 1, b: 1}, neutral: 1}
  - {name: stick, meaning: "value added to the last first choice",
     unit_power: 1, prior: {dist: normal, mean: 0, sd: 1}, neutral: 0, optional: true}
  - {name: resp_stick, meaning: "value added to the side chosen last",
     unit_power: 1, prior: {dist: normal, mean: 0, sd: 1}, neutral: 0, optional: true, needs: left_arm}
  - {name: pi, meaning: "the same as stick, but outside the inverse temperature",
     unit_power: 0, prior: {dist: normal, mean: 0, sd: 2}, neutral: 0, optional: true}
  - {name: p_common, meaning: "believed chance of the common transition",
     lower: 0, upper: 1, unit_power: 0, prior: {dist: beta, a: 2, b: 2}, neutral: 0.7}
  - {name: learns_map, meaning: "at 1, which transitions are common is learnt by counting",
     lower: 0, upper: 1, unit_power: 0, neutral: 0, optional: true, set_as: switch}
  - {name: late_trace, meaning: "at 1, the trace uses the second value after its update",
     lower: 0, upper: 1, unit_power: 0, neutral: 0, optional: true, set_as: switch}
arms: 2
states: 2
columns: [left_arm]
without_effect:
  - {when: {w: 1}, parameters: [lambda, late_trace]}
  - {when: {w: 0}, parameters: [p_common, learns_map]}
