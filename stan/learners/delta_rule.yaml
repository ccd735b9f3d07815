file: delta_rule.stan
description: the delta-rule learner of Suganuma et al. (2025)
equations:
  - "Q starts at q_init. T(k) is arm k's earlier choices plus the count's offset, and t the trial, from 1."
  - "U(k) = beta (Q(k) + tau sqrt(log(t) / T(k)))"
  - "x = rho r where r < 0, and otherwise r."
  - "Q(a) += alpha (x - Q(a)), with alpha_neg for alpha where x - Q(a) < 0 or, with by_outcome, where r <= 0."
  - "A forgone outcome teaches the other arm in the same way, by alpha_forgone and alpha_forgone_neg."
  - "Then each arm offered and not chosen: Q(k) += alpha_u (2 q_init - x - Q(k))"
  - "Then each arm not chosen: Q(k) += (1 - alpha_f) (q_init - Q(k))"
parameters:
  - {name: alpha, meaning: "learning rate",
     lower: 0, upper: 1, unit_power: 0, source: Suganuma et al. 2025}
  - {name: beta, meaning: "inverse temperature",
     lower: 0, unit_power: -1, source: Suganuma et al. 2025}
  - {name: q_init, meaning: "every arm's starting value",
     unit_power: 1, source: Suganuma et al. 2025}
  - {name: tau, meaning: "weight of the uncertainty bonus",
     lower: 0, unit_power: 1, neutral: 0, source: Suganuma et al. 2025}
  - {name: alpha_f, meaning: "share of its learning that an unchosen arm keeps",
     lower: 0, upper: 1, unit_power: 0, neutral: 1, source: Suganuma et al. 2025}
  - {name: alpha_neg, meaning: "learning rate after a negative prediction error",
     lower: 0, upper: 1, unit_power: 0, neutral: alpha, prior: {dist: beta, a: 2, b: 2},
     source: Frank et al. 2007, optional: true}
  - {name: alpha_u, meaning: "learning rate of the arms offered and not chosen",
     lower: 0, upper: 1, unit_power: 0, neutral: 0, prior: {dist: beta, a: 2, b: 2},
     source: Gläscher et al. 2009, optional: true}
  - {name: rho, meaning: "weight of a negative reward",
     lower: 0, unit_power: 0, neutral: 1, prior: {dist: log_normal, mu: 0, sigma: 0.7},
     optional: true, needs: negative_reward}
  - {name: alpha_forgone, meaning: "learning rate of the other arm, from its forgone outcome",
     lower: 0, upper: 1, unit_power: 0, neutral: 0, prior: {dist: beta, a: 2, b: 2},
     source: Palminteri et al. 2017, optional: true, needs: forgone}
  - {name: alpha_forgone_neg, meaning: "the same, after a negative prediction error",
     lower: 0, upper: 1, unit_power: 0, neutral: alpha_forgone, prior: {dist: beta, a: 2, b: 2},
     source: Palminteri et al. 2017, optional: true, needs: forgone}
  - {name: by_outcome, meaning: "at 1, the two `_neg` rates follow an outcome of 0 or less, and not a negative error",
     lower: 0, upper: 1, unit_power: 0, neutral: 0, optional: true, set_as: switch}
without_effect:
  - {when: {beta: 0},
     parameters: [alpha, q_init, tau, alpha_f, alpha_neg, alpha_u, rho, alpha_forgone, alpha_forgone_neg, by_outcome]}
  - {when: {alpha: 0, alpha_neg: 0, alpha_u: 0, alpha_forgone: 0, alpha_forgone_neg: 0},
     parameters: [q_init, alpha_f, rho]}
  - {when: {alpha: 0, alpha_neg: 0, alpha_u: 0, alpha_forgone: 0, alpha_forgone_neg: 0, tau: 0},
     parameters: [beta]}
  - {when: {alpha_f: 0}, parameters: [alpha_u, alpha_forgone, alpha_forgone_neg]}
  - {when: {alpha_neg: alpha, alpha_forgone_neg: alpha_forgone}, parameters: [by_outcome]}
