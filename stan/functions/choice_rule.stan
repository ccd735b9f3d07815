// From any learner's utilities to a choice. kappa, alpha_c and lapse follow the learner's own
// parameters in theta.

/** The arms on offer on trial i. */
array[] int menu_of(int i, int arms, int W, array[] int offered) {
  int count = 0;
  if (!W) return linspaced_int_array(arms, 1, arms);
  while (count < W && offered[(i - 1) * W + count + 1]) count += 1;
  return segment(offered, (i - 1) * W + 1, count);
}

/** 1 for each arm on the menu, and 0 for the others. */
vector as_mask(array[] int menu, int arms) {
  vector[arms] mask = zeros_vector(arms);
  for (arm in menu) mask[arm] = 1;
  return mask;
}

/** C, the trace of recent choices. */
vector updated_trace(vector recent, real alpha_c, int choice) {
  vector[rows(recent)] faded = (1 - alpha_c) * recent;
  faded[choice] += alpha_c;
  return faded;
}

real choice_log_lik(vector utility, int choice, array[] int menu, real lapse, int lapses) {
  real log_p = -log_sum_exp(utility[menu] - utility[choice]); // keeps ties at huge utilities
  return lapses ? log(lapse / size(menu) + (1 - lapse) * exp(log_p)) : log_p;
}

int choice_rng(vector utility, array[] int menu, real lapse) {
  if (lapse > 0 && bernoulli_rng(lapse)) return menu[discrete_range_rng(1, size(menu))];
  return menu[categorical_logit_rng(utility[menu])];
}
