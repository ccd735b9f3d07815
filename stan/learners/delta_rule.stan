// The learner of Suganuma, Naito, Katahira & Kameda (2025), a step at a time, with three further
// mechanisms. theta: alpha, beta, q_init, tau, alpha_f, alpha_neg, alpha_u, rho.
// The state is each arm's Q.

real felt_reward(vector theta, real reward) {
  return reward < 0 ? theta[8] * reward : reward;
}

real learning_rate(vector theta, real error) {
  return error < 0 ? theta[6] : theta[1];
}

vector bonuses(vector theta, int t, data vector counts) {
  return theta[4] * sqrt(log(t) ./ counts);
}

vector initial_state(vector theta, int arms) {
  return rep_vector(theta[3], arms);
}

vector utilities(vector state, vector theta, int t, data vector counts, data vector offered) {
  return theta[2] * (state + bonuses(theta, t, counts));
}

vector updated_state(vector state, vector theta, int choice, real reward, data vector offered) {
  real q_init = theta[3];
  real alpha_f = theta[5];
  real alpha_u = theta[7];
  real r = felt_reward(theta, reward);
  real error = r - state[choice];
  vector[rows(state)] q = state;
  if (alpha_u != 0) q += alpha_u * (offered .* (2 * q_init - r - state));
  q += (1 - alpha_f) * (q_init - q);
  q[choice] = state[choice] + learning_rate(theta, error) * error;
  return q;
}

vector trial_values(vector state, vector theta, int t, data vector counts, int choice, real reward) {
  return [state[choice], felt_reward(theta, reward) - state[choice],
          bonuses(theta, t, counts)[choice]]';
}
