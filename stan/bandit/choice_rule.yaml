# The parameters that follow every learner's own.
parameters:
  - name: kappa
    meaning: pull towards recent choices
    unit_power: 0
    neutral: 0
    prior: {dist: normal, mean: 0, sd: 2}
    source: Wilson & Collins 2019
    optional: true
  - name: alpha_c
    meaning: weight of the last choice among recent ones
    lower: 0
    upper: 1
    unit_power: 0
    neutral: 1
    prior: {dist: beta, a: 2, b: 2}
    source: Wilson & Collins 2019
    optional: true
  - name: lapse
    meaning: share of choices made at random
    lower: 0
    upper: 1
    unit_power: 0
    neutral: 0
    prior: {dist: beta, a: 1, b: 9}
    source: Aylward et al. 2019
    optional: true
