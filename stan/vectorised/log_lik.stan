/**
 * The delta-rule learner's total log-likelihood in one pass over the entries that
 * vectorised/entries.stan lays out. Equal to stepwise_log_lik, and several times faster.
 *
 * q_init cancels in the softmax, so an arm is described by its gain, Q - q_init, which
 * only shrinks by alpha_f^lag between two choices of it. Exponentials are most of the
 * cost, so each distinct one is taken once.
 *
 * Scalars are spread with rep_vector because that keeps a vector struct-of-arrays
 * (see stanc --O1 --debug-mem-patterns), which halves the cost of a gradient.
 */
real vectorised_log_lik(vector theta, int forgets, int explores, int grouped, data vector reward,
                        array[] int previous_visit, array[] int gap, array[] int gaps,
                        data vector lags, array[] int visit, array[] int lag, data vector copies,
                        array[] int entry_term, array[] int group_start, data vector bonus,
                        data vector ones, array[] int groups, array[] int row_start,
                        array[] int chosen_entry, array[] int chosen_visit,
                        data real chosen_bonus) {
  int N = rows(reward);
  int E = size(visit);
  int G = size(groups);
  real alpha = theta[1];
  real beta = theta[2];
  real bonus_weight = beta * theta[4];
  real log_alpha_f = log(fmax(theta[5], 1e-300));

  // The chosen arm's gain after each trial, over alpha. The last is an arm never chosen.
  array[N + 1] real gain;
  array[size(gaps)] real kept;
  vector[N] surprise = reward - theta[3];
  for (g in 1:size(gaps)) kept[g] = (1 - alpha) * exp(gaps[g] * log_alpha_f);
  gain[N + 1] = 0;
  for (i in 1:N) gain[i] = fma(kept[gap[i]], gain[previous_visit[i]], surprise[i]);
  vector[N + 1] utility = rep_vector(alpha * beta, N + 1) .* to_vector(gain);

  real log_lik = bonus_weight * chosen_bonus;
  vector[G] group_total;
  if (forgets || (explores && !grouped)) {
    vector[E] now = utility[visit];
    if (forgets) {
      vector[rows(lags)] decay = exp(rep_vector(log_alpha_f, rows(lags)) .* lags);
      now = now .* decay[lag];
    }
    log_lik += sum(now[chosen_entry]);
    if (explores && !grouped) now = now + rep_vector(bonus_weight, E) .* bonus;
    now = exp(now); // inside the product, Eigen would take them one by one
    group_total = csr_matrix_times_vector(G, E, copies, entry_term, group_start, now);
  } else {
    log_lik += sum(utility[chosen_visit]);
    utility = exp(utility);
    group_total = csr_matrix_times_vector(G, N + 1, copies, visit, group_start, utility);
  }

  if (grouped) {
    vector[G] with_bonus = group_total .* exp(rep_vector(bonus_weight, G) .* bonus);
    log_lik -= sum(log(csr_matrix_times_vector(size(chosen_visit), G, ones, groups, row_start,
                                               with_bonus)));
  } else {
    log_lik -= sum(log(group_total));
  }
  return log_lik;
}

/**
 * Whether vectorised_log_lik is exact. Values lie among the rewards and q_init, and each trial's
 * largest bonus is 0. So nothing overflows, and a bonus factor that underflows, at exp(-708),
 * belongs to a term below exp(-58) of its trial's total.
 */
int is_safe_to_vectorise(vector theta, data real lowest_reward, data real highest_reward) {
  return theta[2] * (fmax(highest_reward, theta[3]) - fmin(lowest_reward, theta[3])) < 650;
}

/** How many entries the trials have: one per arm chosen so far, and one for the rest. */
int entry_count(int arms, array[] int step, array[] int choice, array[] int scored) {
  int entries = 0;
  int n_visited;
  array[arms] int visited;
  for (i in 1:size(choice)) {
    if (step[i] == 1) {
      visited = zeros_int_array(arms);
      n_visited = 0;
    }
    if (scored[i]) entries += min(n_visited + 1, arms);
    n_visited += !visited[choice[i]];
    visited[choice[i]] = 1;
  }
  return entries;
}

/** One more than the trials between a visit and now. An arm never chosen has no gain to decay. */
int lag_index(int now, int last_visit) {
  return max(now - last_visit, 1);
}
