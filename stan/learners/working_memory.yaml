file: working_memory.stan
description: working memory with reinforcement learning (Collins & Frank 2012)
equations:
  - "For each cue, Q and W start at 1 / arms. w = reliance min(1, capacity / set_size)"
  - "policy(X) = softmax(beta [X + stick last]), where last(k) is 1 for the last trial's choice, whatever its cue."
  - "U = log(w policy(W) + (1 - w) policy(Q))"
  - "After each trial, every cue's W += forget (1 / arms - W). Then, where r > 0: Q(a) += alpha (1 - Q(a)); W(a) = 1"
  - "Otherwise: Q(a) += alpha bias_rl (r0 - Q(a)); W(a) *= 1 - bias_wm"
parameters:
  - {name: alpha, meaning: "learning rate",
     lower: 0, upper: 1, unit_power: 0, prior: {dist: beta, a: 1, b: 4}}
  - {name: reliance, meaning: "weight of working memory within its capacity",
     lower: 0, upper: 1, unit_power: 0, prior: {dist: beta, a: 1, b: 1}, neutral: 0}
  - {name: capacity, meaning: "cues that working memory holds",
     lower: 0, unit_power: 0, neutral: 3, prior: {dist: uniform, lower: 2, upper: 6}}
  - {name: forget, meaning: "how fast working memory fades",
     lower: 0, upper: 1, unit_power: 0, prior: {dist: beta, a: 1, b: 1}, neutral: 0}
  - {name: stick, meaning: "value added to the last choice",
     unit_power: 0, prior: {dist: normal, mean: 0, sd: 0.1}, neutral: 0, optional: true}
  - {name: bias_wm, meaning: "share of an error that working memory takes in",
     lower: 0, upper: 1, unit_power: 0, prior: {dist: beta, a: 1, b: 1}, neutral: 1, optional: true}
  - {name: bias_rl, meaning: "share of an error that slow learning takes in",
     lower: 0, upper: 1, unit_power: 0, prior: {dist: beta, a: 1, b: 1}, neutral: 1, optional: true}
  - {name: r0, meaning: "what an error is worth to slow learning; 1 makes it a habit",
     lower: 0, upper: 1, unit_power: 0, prior: {dist: beta, a: 1, b: 1}, neutral: 0, optional: true}
  - {name: beta, meaning: "inverse temperature",
     lower: 0, unit_power: 0, neutral: 25, prior: {dist: gamma, shape: 4, rate: 0.2}}
columns: [set_size]
without_effect:
  - {when: {reliance: 0}, parameters: [capacity, forget, bias_wm]}
  - {when: {bias_rl: 0}, parameters: [r0]}
asks: [set_size, errors]
