// theta: p_win, p_lose, threshold.
// The state marks the last choice with a 1, and then holds the chances to stay and to leave.

vector initial_state(vector theta, int arms) {
  return rep_vector(0, arms + 2);
}

vector utilities(vector state, vector theta, int t, data vector counts, data vector offered) {
  int arms = rows(offered);
  vector[arms] utility = rep_vector(0, arms);
  real others = fmax(sum(offered) - 1, 1);
  // The small term keeps a utility finite where a chance is 0.
  for (arm in 1:arms) {
    if (state[arm] == 1) {
      utility[arm] = log(others * state[arms + 1] + 1e-150) - log(state[arms + 2] + 1e-150);
    }
  }
  return utility;
}

vector updated_state(vector state, vector theta, int choice, real reward, data vector offered) {
  vector[2] chances = reward > theta[3] ? [theta[1], 1 - theta[1]]' : [1 - theta[2], theta[2]]';
  return append_row(one_hot_vector(rows(offered), choice), chances);
}
