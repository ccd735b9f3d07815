file: win_stay_lose_shift.stan
description: win-stay lose-shift
equations:
  - "The last arm is chosen again with probability p_win after a reward above threshold, and otherwise 1 - p_lose."
  - "The other arms on offer share the rest evenly. All are even on a first trial, or if the last arm is not on offer. U = log P"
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
