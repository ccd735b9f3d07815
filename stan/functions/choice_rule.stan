// Loops over a learner's three steps: initial_state, utilities and updated_state.

/**
 * The total log-likelihood of the scored choices under a softmax.
 * step counts a block's trials from 1, so the state starts afresh where it is 1.
 */
real stepwise_log_lik(vector theta, int arms, data real count_offset, array[] int step,
                      array[] int choice, data vector reward, array[] int scored) {
  real log_lik = 0;
  vector[rows(initial_state(theta, arms))] state;
  array[arms] int earlier_choices;
  for (i in 1:size(choice)) {
    if (step[i] == 1) {
      state = initial_state(theta, arms);
      earlier_choices = zeros_int_array(arms);
    }
    if (scored[i]) {
      vector[arms] utility = utilities(state, theta, step[i],
                                       to_vector(earlier_choices) + count_offset);
      log_lik -= log_sum_exp(utility - utility[choice[i]]); // keeps ties at huge utilities
    }
    state = updated_state(state, theta, choice[i], reward[i]);
    earlier_choices[choice[i]] += 1;
  }
  return log_lik;
}
