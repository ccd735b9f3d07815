# Every key of format 4. This folder is never edited: it stands for what users have saved.
# The record and the stored fits beside it come from five simulated people.
name: format four
seed: 3
kind: bandit
data:
  path: [a.csv, "more/*.xlsx"]
  simulated: true
  encoding: cp1252
  sheet: main
  decimal: comma
  sha256: null
  columns: {block: run, trial: null, choice: key, reward: points, forced: cued, condition: drug, offered: [one, two], cue: picture, forgone: other, size: ns, second: null}
  blank_reward: no_feedback
  participant_from_file_name: "sub-{id}"
  missed: [-1]
  header: true
  confirmed: [scales]
  derive:
    points: {column: result, values: {win: 10, lose: 0}}
    key: {column: side, columns: {l: one, r: two}}
    other: {sum: [gain, -cost]}
    ns: {product: [rows, width]}
    picture: {join: [shape, colour]}
  include_rows: {task: choice, rt: {above: 0.1, at_least: 0.1, below: 9, at_most: 9}}
  exclude_rows: {phase: practice}
  exclude_participants: [007]
  min_trials: 10
task:
  arms: [left, right]
  reward_unit: 10
  prior_reward_scale: 2
  reset_between_blocks: true
  count_offset: 0.5
  trials: null
  blocks: 1
  estimate_payoffs: [best]
  payoffs: {means: {a: [2, 8], b: [8, 2]}, schedule: null, noise: bernoulli, sd: null, outcomes: [0, 10], categories: [0, 5]}
learners:
  own:
    file: own.stan
    description: the last outcome
    parameters:
      - {name: pull, meaning: its weight, lower: 0, upper: 9, unit_power: 0, neutral: 1, prior: {dist: beta, a: 1, b: 1}, source: nobody, optional: true, set_as: free_or_fixed, needs: forgone}
    equations: [U(k) = pull]
    arms: 2
    states: null
    columns: [size]
    outcomes: [loss]
    without_effect: [{when: {lapse: 1}, parameters: [pull]}]
parameters:
  alpha: {prior: {dist: beta, a: 2, b: 2}}
  beta: {prior: {dist: gamma, shape: 2, rate: 0.5}}
  q_init: {prior: {dist: normal, mean: 0, sd: 1}, fixed: 0.5, source: a pilot}
  tau: {prior: {dist: half_cauchy, scale: 10}}
  alpha_f: {prior: {dist: uniform, lower: 0, upper: 1}}
models:
  - {name: a, free: [alpha, beta], fixed: {tau: 1}, priors: {beta: {dist: exponential, rate: 1}}}
  - name: b
    free: [alpha, beta, q_init, tau, alpha_f]
    priors: {beta: {dist: log_normal, mu: 0, sigma: 1}, tau: {dist: half_normal, scale: 1}}
  - {name: c, free: [alpha, beta], tie: {alpha_u: alpha}, every_subset_of: [alpha_neg, rho, lapse, [kappa, alpha_c]]}
  - {name: d, learner: kalman, free: [beta, sd_init, sd_drift, decay], fixed: {sd_noise: 0.2}}
  - {name: e, learner: win_stay_lose_shift, free: [p_win, p_lose], fixed: {threshold: 0.5}}
  - {name: f, learner: random}
  - {name: g, learner: own}
  - {name: h, free: [alpha, beta, alpha_forgone, alpha_forgone_neg], fixed: {by_outcome: 1}, vary: {alpha: phase}}
  - prl_ewa
  - {name: i, like: prl_rp, free: [lapse]}
fitting: {chains: 6, draws: 500, retries: 2, wbic_mcse: 0.05, posterior: [a], keep_draws: true}
comparison: {criterion: held_out, prior_factor: 3}
demonstrator: {model: a, agents: 20, margin: 0.4, watched_from: 2, earliest_switch: 5}
recovery: {source: priors, people: 40, group_size: 10, models: [a, b], power: {effect: {alpha: 1}, people: [20], design: visits, model: a, typical: {alpha: 0.3}, sd: {alpha: 1}, retest: 0.5, studies: 9}}
covariates: {path: people.csv, participant: id, columns: [age, site], labels: {site: [2, 1]}, numbers: [age], blank: leave_out, include_rows: {age: {above: 17}}, exclude_rows: {failed: 1}}
correlations: true
pictures: {Going: {measure: choice, by: [trial, cue], arm: left, bin: 5}}
regressors: {models: [a], at: [map, pooled, group], events: {onset: at, duration: 1.5, run: run}}
