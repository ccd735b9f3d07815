vector initial_state(vector theta, int arms) {
  return rep_vector(0, arms);
}

vector utilities(vector state, vector theta, int t, data vector counts, data vector offered) {
  return theta[1] * state;
}

vector updated_state(vector state, vector theta, int choice, real reward, data vector offered) {
  return reward * one_hot_vector(rows(state), choice);
}
