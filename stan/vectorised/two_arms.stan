/**
 * As vectorised_log_lik, for two arms under the paper's five parameters. Only the other arm's lead
 * over the chosen one matters, which halves the exponentials and needs no sums by trial.
 */
real two_armed_log_lik(vector theta, int fades, int explores, data vector reward,
                       array[] int previous_visit, array[] int gap, array[] int gaps,
                       data vector lags, array[] int chosen_visit, array[] int chosen_lag,
                       array[] int other_visit, array[] int other_lag, data vector bonus_lead) {
  int N = rows(reward);
  int n = size(chosen_visit);
  array[N + 1] real gain = linear_gains(theta, reward, previous_visit, gap, gaps);
  vector[N + 1] utility = rep_vector(theta[1] * theta[2], N + 1) .* to_vector(gain);
  vector[n] lead;
  if (fades) {
    vector[rows(lags)] decay = powers(theta[5], lags);
    lead = utility[other_visit] .* decay[other_lag] - utility[chosen_visit] .* decay[chosen_lag];
  } else {
    lead = utility[other_visit] - utility[chosen_visit];
  }
  if (explores) lead = lead + rep_vector(theta[2] * theta[4], n) .* bonus_lead;
  lead = exp(lead);
  lead = log(lead + 1);
  return -sum(lead);
}
