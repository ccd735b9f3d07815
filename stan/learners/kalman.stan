// A Kalman filter for each arm (Daw et al. 2006).
// theta: beta, q_init, tau, sd_init, sd_noise, sd_drift, decay.
// The state is each arm's mean, and then each arm's variance.

vector initial_state(vector theta, int arms) {
  return append_row(rep_vector(theta[2], arms), rep_vector(square(theta[4]), arms));
}

vector utilities(vector state, vector theta, int t, data vector counts, data vector offered) {
  int arms = rows(offered);
  if (theta[3] == 0) return theta[1] * head(state, arms);
  // The root has no slope at a variance of exactly 0.
  return theta[1] * (head(state, arms) + theta[3] * sqrt(tail(state, arms) + 1e-200));
}

vector updated_state(vector state, vector theta, int choice, real reward, data vector offered) {
  int arms = rows(offered);
  real decay = theta[7];
  vector[arms] m = head(state, arms);
  vector[arms] v = tail(state, arms);
  real total = v[choice] + square(theta[5]) + 1e-100;
  m[choice] += v[choice] / total * (reward - m[choice]);
  v[choice] *= square(theta[5]) / total;
  if (decay != 1) {
    m = fma(decay, m, (1 - decay) * theta[2]);
    v *= square(decay);
  }
  if (theta[6] != 0) v += square(theta[6]);
  return append_row(m, v);
}

vector trial_values(vector state, vector theta, int t, data vector counts, int choice, real reward) {
  return [state[choice], reward - state[choice], theta[3] * sqrt(state[rows(counts) + choice])]';
}
