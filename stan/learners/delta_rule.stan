// The learner of Suganuma, Naito, Katahira & Kameda (2025), a step at a time.
// theta holds alpha, beta, q_init, tau and alpha_f. The state is each arm's Q.

/** The state at the start of a block. */
vector initial_state(vector theta, int arms) {
  return rep_vector(theta[3], arms);
}

/**
 * Each arm's input to the softmax on trial t of a block.
 * counts is T: each arm's earlier choices plus the study's count offset.
 */
vector utilities(vector state, vector theta, int t, data vector counts) {
  real beta = theta[2];
  real tau = theta[4];
  return beta * (state + tau * sqrt(log(t) ./ counts));
}

/** The state after a choice and its reward. */
vector updated_state(vector state, vector theta, int choice, real reward) {
  real alpha = theta[1];
  real q_init = theta[3];
  real alpha_f = theta[5];
  vector[rows(state)] q = state + (1 - alpha_f) * (q_init - state);
  q[choice] = state[choice] + alpha * (reward - state[choice]);
  return q;
}
