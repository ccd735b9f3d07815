// Agents go through one participant's trials. With `replay`, they make that person's choices and
// report what they computed. Without, they choose for themselves wherever a trial is scored.
functions {
  #include LEARNER.stan
  #include TRIAL_VALUES.stan
  #include functions/choice_rule.stan
}
data {
  #include trials.stan
  int<lower=3> P;
  int<lower=1> n_agents;
  array[n_agents] vector[P] theta;
  int<lower=0, upper=1> replay;

  // The payoffs, which a replay does without.
  int<lower=0> n_means;
  array[n_means] vector[arms] means;
  array[replay ? 0 : N] int<lower=1, upper=n_means> means_row;
  real<lower=0> reward_sd;
  int<lower=0, upper=2> n_outcomes; // 2 for Bernoulli noise, 0 for normal
  vector[n_outcomes] outcomes;
}
generated quantities {
  // Names are short, as each entry is a column of the output. Agent after agent:
  array[replay ? 0 : n_agents * N] int c; // the choice
  vector[replay ? 0 : n_agents * N] r; // its reward
  matrix[replay ? n_agents * N : 0, 4] v; // the choice's log-likelihood, and trial_values
  for (agent in 1:n_agents) {
    vector[P - 3] own = head(theta[agent], P - 3);
    real lapse = theta[agent, P];
    vector[rows(initial_state(own, arms))] state;
    vector[arms] recent, counts;
    for (i in 1:N) {
      int at = (agent - 1) * N + i;
      int arm = choice[i];
      real paid = reward[i];
      array[size(menu_of(i, arms, W, offered))] int menu = menu_of(i, arms, W, offered);
      vector[arms] mask = as_mask(menu, arms);
      vector[arms] utility;
      if (step[i] == 1) {
        state = initial_state(own, arms);
        recent = zeros_vector(arms);
        counts = rep_vector(count_offset, arms);
      }
      utility = utilities(state, own, step[i], counts, mask) + theta[agent, P - 2] * recent;
      if (replay) {
        v[at, 1] = choice_log_lik(utility, arm, menu, lapse, lapse > 0);
        v[at, 2:4] = trial_values(state, own, step[i], counts, arm, paid)';
      } else {
        real expected;
        if (scored[i]) arm = choice_rng(utility, menu, lapse);
        expected = means[means_row[i], arm];
        if (n_outcomes) {
          paid = outcomes[1 + bernoulli_rng((expected - outcomes[1]) / (outcomes[2] - outcomes[1]))];
        } else {
          paid = expected + reward_sd * std_normal_rng();
        }
        c[at] = arm;
        r[at] = paid;
      }
      state = updated_state(state, own, arm, paid, mask);
      recent = updated_trace(recent, theta[agent, P - 1], arm);
      counts[arm] += 1;
    }
  }
}
