// Every arm on offer is as likely as any other. Nothing is learnt.

vector initial_state(vector theta, int arms) {
  return rep_vector(0, arms);
}

vector utilities(vector state, vector theta, int t, data vector counts, data vector offered) {
  return state;
}

vector updated_state(vector state, vector theta, int choice, real reward, data vector offered) {
  return state;
}
