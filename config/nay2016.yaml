# Real data: 168,386 Prisoner's Dilemma decisions from eight studies, downloaded on first use.
# Nay & Vorobeychik (2016), "Predicting Human Cooperation", PLOS ONE. MIT licence.
# docs/cooperation.md says which parts are reconstructed.
kind: cooperation
name: nay2016
seed: 1

data:
  path: https://raw.githubusercontent.com/JohnNay/datafsm/c2e55eab12f1a24d3a5b09a9b42aeefff8bc5be4/data/NV_games.rda
  sha256: 30d120c026f859341ce07d5982e92961ea82e9dfbe5e2034af8977dfa27b0785

models:
  - name: full
    first: &first r1 + r2 + risk + error + delta + r1:delta + r2:delta + infin + contin
    later: &later r1 + r2 + risk + error + delta + r1:delta + r2:delta + infin + contin
      + delta:infin + my_previous + other_previous + error:other_previous + period
  - {name: static, formula: *first}
  - {name: dynamic, formula: *later}
  - {name: fEWA, fewa: true}
  - {name: baseline, formula: 1}
  - {name: shrunk, first: *first, later: *later, shrinkage: true} # ours, not the paper's

simulation:
  feedback: probabilities # as in the paper; `actions` predicts better

sensitivity:
  ranges: # assumed: the supplement does not give them
    {error: [0, 0.5], delta: [0.45, 0.95], risk: [0, 1], infin: [0, 1], contin: [0, 0], r1: [0, 1], r2: [0, 1]}

new_games: # two made-up examples
  - {name: short, r: 3, s: 0, t: 5, p: 1, delta: 0.5}
  - {name: long and noisy, r: 3, s: 0, t: 5, p: 1, delta: 0.9, error: 0.1}
