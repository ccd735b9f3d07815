file: go_no_go.stan
description: go/no-go learning with go and Pavlovian biases (Guitart-Masip et al. 2012)
equations:
  - "Each cue has Q(go), Q(no-go) and V, which start at 0. Go is the second arm."
  - "U(go) = Q(go) - Q(no-go) + bias + pi V; U(no-go) = 0"
  - "x = beta (r - q_init), with beta_neg for beta where r < 0"
  - "Q(a) += alpha (x - Q(a)); V += alpha (x - V)"
  - "On a cue that can only lose, where the column can_win is not 1, alpha_lose, beta_lose and bias_lose stand for alpha, both betas and bias."
parameters:
  - {name: alpha, meaning: "learning rate",
     lower: 0, upper: 1, unit_power: 0, prior: {dist: beta, a: 1, b: 1}}
  - {name: beta, meaning: "sensitivity to an outcome",
     unit_power: -1, prior: {dist: gamma, shape: 2, rate: 0.5}}
  - {name: beta_neg, meaning: "sensitivity to a negative outcome",
     unit_power: -1, prior: {dist: gamma, shape: 2, rate: 0.5}, neutral: beta, optional: true, needs: negative_reward}
  - {name: bias, meaning: "go bias",
     unit_power: 0, prior: {dist: normal, mean: 0, sd: 5}, neutral: 0}
  - {name: pi, meaning: "Pavlovian bias",
     unit_power: 0, prior: {dist: normal, mean: 0, sd: 1}, neutral: 0}
  - {name: q_init, meaning: "the outcome expected at first",
     unit_power: 1, neutral: 0, optional: true, prior: {dist: normal, mean: 0, sd: 1}}
  - {name: alpha_lose, meaning: "learning rate on cues that can only lose",
     lower: 0, upper: 1, unit_power: 0, prior: {dist: beta, a: 1, b: 1}, neutral: alpha, optional: true, needs: can_win}
  - {name: beta_lose, meaning: "sensitivity on those cues",
     unit_power: -1, prior: {dist: gamma, shape: 2, rate: 0.5}, neutral: beta, optional: true, needs: can_win}
  - {name: bias_lose, meaning: "go bias on those cues",
     unit_power: 0, prior: {dist: normal, mean: 0, sd: 5}, neutral: bias, optional: true, needs: can_win}
arms: 2
columns: [can_win]
asks: [go, losses]
