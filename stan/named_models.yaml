# Models that a study can ask for by name. Most have the likelihood of hBayesDM's model of that name.
# Fixed values are in the data's own units. docs/models.md is generated from this file.
bandit2arm_delta: &delta
  free: [alpha, beta]
  fixed: {q_init: 0, tau: 0, alpha_f: 1}
  priors:
    alpha: &flat {dist: beta, a: 1, b: 1}
    beta: {dist: uniform, lower: 0, upper: 5}
  theirs: {alpha: A, beta: tau}
banditNarm_delta: {<<: *delta, note: The reward is the gain less the loss.}
bandit4arm_2par_lapse: &two
  learner: gains_losses
  free: [alpha_gain, alpha_loss, lapse]
  theirs: &gains {alpha_gain: Arew, alpha_loss: Apun, beta_gain: R, beta_loss: P, lapse: xi, fade_gain: d}
bandit4arm_4par: &four
  {learner: gains_losses, free: [alpha_gain, alpha_loss, beta_gain, beta_loss], theirs: *gains}
bandit4arm_lapse: &lapse
  {learner: gains_losses, free: [alpha_gain, alpha_loss, beta_gain, beta_loss, lapse], theirs: *gains}
bandit4arm_lapse_decay: &decay
  learner: gains_losses
  free: [alpha_gain, alpha_loss, beta_gain, beta_loss, fade_gain, lapse]
  tie: {fade_loss: fade_gain}
  theirs: *gains
bandit4arm_singleA_lapse: &single
  learner: gains_losses
  free: [alpha_gain, beta_gain, beta_loss, lapse]
  theirs: {<<: *gains, alpha_gain: A}
banditNarm_2par_lapse: *two
banditNarm_4par: *four
banditNarm_lapse: *lapse
banditNarm_lapse_decay: *decay
banditNarm_singleA_lapse: *single
bandit4arm2_kalman_filter: &kalman
  learner: kalman
  free: [beta, q_init, sd_init, sd_drift, decay, centre]
  fixed: {sd_noise: 4, tau: 0}
  priors:
    beta: {dist: uniform, lower: 0, upper: 100}
    q_init: *flat
    sd_init: {dist: uniform, lower: 0, upper: 0.15}
    sd_drift: {dist: uniform, lower: 0, upper: 0.15}
    decay: *flat
  theirs: {q_init: mu0, sd_init: sigma0, sd_drift: sigmaD, decay: lambda, centre: theta}
  note: The noise is 4 points. The priors suit 0 to 100 points, with a `reward_unit` of 100.
banditNarm_kalman_filter: {<<: *kalman, note: The same. The reward is the gain less the loss.}
gng_m1:
  learner: go_no_go
  free: [alpha, beta, lapse]
  fixed: &at_zero {q_init: 0}
  theirs: &gng {alpha: ep, beta: rho, bias: b, lapse: xi}
gng_m2: {learner: go_no_go, free: [alpha, beta, bias, lapse], fixed: *at_zero, theirs: *gng}
gng_m3: {learner: go_no_go, free: [alpha, beta, bias, pi, lapse], fixed: *at_zero, theirs: *gng}
gng_m4:
  learner: go_no_go
  free: [alpha, beta, beta_neg, bias, pi, lapse]
  fixed: *at_zero
  theirs: {<<: *gng, beta: rhoRew, beta_neg: rhoPun}
igt_pvl_delta:
  learner: prospect
  free: [alpha, shape, consistency, loss_aversion]
  theirs: &igt
    {alpha: A, keep: A, shape: alpha, consistency: cons, loss_aversion: lambda, keep_stay: K,
     stay_gain: epP, stay_loss: epN}
  note: &iowa The reward is the gain less the loss. Its `payscale` is our `reward_unit`.
igt_pvl_decay:
  learner: prospect
  free: [keep, shape, consistency, loss_aversion]
  fixed: {alpha: 1, accumulates: 1}
  theirs: *igt
  note: *iowa
igt_vpp:
  learner: prospect
  free: [alpha, shape, consistency, loss_aversion, w, keep_stay, stay_gain, stay_loss]
  theirs: *igt
  note: *iowa
igt_orl:
  learner: outcome_representation
  free: [alpha, alpha_neg, stay_decay, beta_frequency, beta_stay]
  theirs: {alpha: Arew, alpha_neg: Apun, stay_decay: K, beta_frequency: betaF, beta_stay: betaP}
  note: *iowa
prl_ewa:
  learner: experience_weighted
  free: [keep, keep_experience, beta]
  theirs: {keep: phi, keep_experience: rho}
  note: &sign Only the reward's sign counts, so a loss must be negative.
prl_fictitious: &fictitious
  learner: reversal
  free: [alpha, beta, indecision]
  fixed: {fictitious: 1}
  theirs: {alpha: eta, indecision: alpha}
  note: *sign
prl_fictitious_multipleB:
  <<: *fictitious
  note: &blocks "Only the sign counts. Set `reset_between_blocks: true`."
prl_fictitious_woa: {<<: *fictitious, free: [alpha, beta]}
prl_fictitious_rp: &fictitious_rp
  <<: *fictitious
  free: [alpha, alpha_neg, beta, indecision]
  theirs: {alpha: eta_pos, alpha_neg: eta_neg, indecision: alpha}
prl_fictitious_rp_woa: {<<: *fictitious_rp, free: [alpha, alpha_neg, beta]}
prl_rp: &rp
  learner: reversal
  free: [alpha, alpha_neg, beta]
  fixed: {by_outcome: 1}
  theirs: {alpha: Arew, alpha_neg: Apun}
  note: *sign
prl_rp_multipleB: {<<: *rp, note: *blocks}
pst_Q: &pst
  free: [alpha, beta]
  fixed: {q_init: 0, tau: 0, alpha_f: 1}
  priors: {alpha: *flat, beta: {dist: uniform, lower: 0, upper: 10}}
  note: The choice is the symbol, and `data.columns.offered` names the pair.
pst_gainloss_Q: {<<: *pst, free: [alpha, alpha_neg, beta], theirs: {alpha: alpha_pos}}
ts_par4: &two_step
  learner: two_step
  free: [alpha, beta, w, pi]
  fixed: {late_trace: 1}
  priors: {pi: {dist: uniform, lower: 0, upper: 5}}
  theirs: {alpha: a}
  note: The first arm commonly leads to the first state. Its `trans_prob` is `p_common`.
ts_par6: &six
  <<: *two_step
  free: [alpha, alpha_2, beta, beta_2, w, pi]
  theirs: {alpha: a1, alpha_2: a2, beta: beta1, beta_2: beta2}
ts_par7: {<<: *six, free: [alpha, alpha_2, beta, beta_2, w, lambda, pi]}

two_step_kool:
  learner: two_step
  free: [alpha, beta, w, lambda, stick, resp_stick]
  fixed: {learns_map: 1}
  priors:
    beta: {dist: gamma, shape: 4.82, rate: 1.1363636363636365}
    stick: &stick {dist: normal, mean: 0.15, sd: 1.42}
    resp_stick: *stick
  note: Not hBayesDM's. The hybrid of Kool et al. (2016), with their priors.
rlwm:
  learner: working_memory
  free: [alpha, reliance, capacity, forget, stick, bias_wm, lapse]
  tie: {bias_rl: bias_wm}
  theirs: {reliance: rho, capacity: K, lapse: epsilon}
  note: Not hBayesDM's. One bias serves both stores.
rlwm_habit:
  learner: working_memory
  free: [alpha, reliance, capacity, forget, stick, bias_wm, lapse]
  fixed: {r0: 1}
  tie: {bias_rl: bias_wm}
  note: Not hBayesDM's. The slow learner repeats what was chosen, whatever it paid.
