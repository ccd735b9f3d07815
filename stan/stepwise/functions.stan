/**
 * The total log-likelihood of the scored choices, by a learner's three steps.
 * step counts a block's trials from 1, so the state starts afresh where it is 1.
 */
real stepwise_log_lik(vector theta, int perseverates, int lapses, int arms, data real count_offset,
                      array[] int step, array[] int choice, data vector reward,
                      array[] int scored, array[,] int menus, array[] int menu_size,
                      data array[] vector masks) {
  int P = rows(theta);
  real log_lik = 0;
  vector[P - 3] own = head(theta, P - 3);
  vector[rows(initial_state(own, arms))] state;
  vector[arms] recent;
  array[arms] int earlier_choices;
  for (i in 1:size(choice)) {
    int m = size(masks) > 1 ? i : 1;
    if (step[i] == 1) {
      state = initial_state(own, arms);
      if (perseverates) recent = zeros_vector(arms);
      earlier_choices = zeros_int_array(arms);
    }
    if (scored[i]) {
      vector[arms] utility = utilities(state, own, step[i],
                                       to_vector(earlier_choices) + count_offset, masks[m]);
      if (perseverates) utility += theta[P - 2] * recent;
      log_lik += choice_log_lik(utility, choice[i], menus[m, 1:menu_size[m]], theta[P], lapses);
    }
    state = updated_state(state, own, choice[i], reward[i], masks[m]);
    if (perseverates) recent = updated_trace(recent, theta[P - 1], choice[i]);
    earlier_choices[choice[i]] += 1;
  }
  return log_lik;
}
