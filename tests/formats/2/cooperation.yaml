kind: cooperation
name: games
data: {path: games.csv, columns: {decision: move}}
models:
  - {name: a, first: delta, later: delta + my_previous, shrinkage: true}
  - {name: b, formula: "r1:delta + log(period)"}
  - {name: c, fewa: true}
simulation: {feedback: actions, noise: 0.2, pairs: 500, periods: 6}
sensitivity: {points: 100, feedback: probabilities, ranges: {delta: [0.5, 0.9]}}
new_games: [{name: x, r: 3, s: 0, t: 5, p: 1, delta: 0.5, error: 0.1, infin: false, contin: true, risk: true}]
prior_sd: 1
fitting: {draws: 400}
