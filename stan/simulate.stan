// Agents play one block of a bandit whose payoffs have normal noise.
functions {
  #include learners/delta_rule.stan
}
data {
  int<lower=2> arms;
  real<lower=0> count_offset;
  int<lower=1> n_trials;
  vector[arms] mean_reward;
  real<lower=0> reward_sd;
  int<lower=1> P;
  int<lower=1> n_agents;
  array[n_agents] vector[P] theta;
}
generated quantities {
  array[n_agents, n_trials] int choice;
  array[n_agents, n_trials] real reward;
  for (agent in 1:n_agents) {
    vector[rows(initial_state(theta[agent], arms))] state = initial_state(theta[agent], arms);
    vector[arms] counts = rep_vector(count_offset, arms);
    for (t in 1:n_trials) {
      int arm = categorical_logit_rng(utilities(state, theta[agent], t, counts));
      choice[agent, t] = arm;
      reward[agent, t] = normal_rng(mean_reward[arm], reward_sd);
      state = updated_state(state, theta[agent], arm, reward[agent, t]);
      counts[arm] += 1;
    }
  }
}
