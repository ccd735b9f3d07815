file: win_stay_lose_shift.stan
description: win-stay lose-shift
parameters:
  - name: p_win
    meaning: chance of staying after a win
    lower: 0
    upper: 1
    unit_power: 0
    prior: {dist: beta, a: 2, b: 2}
  - name: p_lose
    meaning: chance of leaving after a loss
    lower: 0
    upper: 1
    unit_power: 0
    prior: {dist: beta, a: 2, b: 2}
  - name: threshold
    meaning: a reward above this is a win; always fixed
    unit_power: 1
    set_as: constant
    needs: rewards_on_both_sides
