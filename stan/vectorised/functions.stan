// The delta rule on a plain bandit, in one pass. theta follows learners/delta_rule.yaml: alpha,
// beta, q_init, tau, alpha_f, alpha_neg, alpha_u, rho, three that go by steps, kappa, alpha_c, lapse.
#include bandit/functions.stan

/** base to each of the powers. */
vector powers(real base, data vector exponents) {
  return exp(rep_vector(log(fmax(base, 1e-300)), rows(exponents)) .* exponents);
}

/**
 * The chosen arm's gain after each trial, over alpha, under the paper's five parameters alone.
 * The last is for an arm never chosen.
 */
array[] real linear_gains(vector theta, data vector reward, array[] int previous_visit,
                          array[] int gap, array[] int gaps) {
  int N = rows(reward);
  real log_alpha_f = log(fmax(theta[5], 1e-300));
  array[N + 1] real gain;
  array[size(gaps)] real kept;
  vector[N] surprise = reward - theta[3];
  for (g in 1:size(gaps)) kept[g] = (1 - theta[1]) * exp(gaps[g] * log_alpha_f);
  gain[N + 1] = 0;
  for (i in 1:N) gain[i] = fma(kept[gap[i]], gain[previous_visit[i]], surprise[i]);
  return gain;
}

/** The gains themselves, with any further mechanism. */
array[] real general_gains(vector theta, array[] int step, data vector reward,
                           array[] int previous_visit, array[] int gap, array[] int gaps) {
  int N = rows(reward);
  real retained = theta[5] * (1 - theta[7]);
  real log_retained = log(fmax(retained, 1e-300));
  real unchosen = theta[3]; // the Q of an arm never chosen
  array[N + 1] real gain;
  array[size(gaps)] real kept;
  for (g in 1:size(gaps)) kept[g] = exp(gaps[g] * log_retained);
  gain[N + 1] = 0;
  for (i in 1:N) {
    if (step[i] == 1) unchosen = theta[3];
    real r = learner_felt(reward[i], theta[8]);
    real q = fma(kept[gap[i]], gain[previous_visit[i]], unchosen);
    real error = r - q;
    if (theta[7] != 0) {
      unchosen = theta[3] + retained * (unchosen - theta[3]) + theta[5] * theta[7] * (theta[3] - r);
    }
    gain[i] = fma(error < 0 ? theta[6] : theta[1], error, q) - unchosen;
  }
  return gain;
}

/** The chosen arm's C after each trial. */
array[] real traces(real alpha_c, array[] int previous_visit, array[] int gap, array[] int gaps) {
  int N = size(gap);
  real log_kept = log(fmax(1 - alpha_c, 1e-300));
  array[N + 1] real recent;
  array[size(gaps)] real kept;
  for (g in 1:size(gaps)) kept[g] = exp((gaps[g] + 1) * log_kept);
  recent[N + 1] = 0;
  for (i in 1:N) recent[i] = fma(kept[gap[i]], recent[previous_visit[i]], alpha_c);
  return recent;
}

/**
 * The delta-rule learner's total log-likelihood in one pass over the entries that
 * vectorised/prepare.stan lays out. Equal to stepwise_log_lik, and several times faster.
 *
 * What all arms share cancels in the softmax, so an arm is described by its gain over one never
 * chosen, which only shrinks by a constant factor a trial between two choices of it.
 * Exponentials are most of the cost, so each distinct one is taken once.
 *
 * Scalars are spread with rep_vector because that keeps a vector struct-of-arrays
 * (see stanc --O1 --debug-mem-patterns), which halves the cost of a gradient. So does
 * defining each function above its caller.
 */
real vectorised_log_lik(vector theta, int is_linear, int fades, int explores, int perseverates,
                        int lapses, int grouped, int arms, array[] int step, data vector reward,
                        array[] int previous_visit, array[] int gap, array[] int gaps,
                        data vector lags, array[] int visit, array[] int lag, data vector copies,
                        array[] int entry_term, array[] int group_start, data vector bonus,
                        data vector ones, array[] int groups, array[] int row_start,
                        array[] int chosen_entry, array[] int chosen_visit,
                        data vector chosen_bonus) {
  int N = rows(reward);
  int E = size(visit);
  int G = size(groups);
  int n = size(chosen_visit);
  real bonus_weight = theta[2] * theta[4];
  array[N + 1] real gain;
  if (is_linear) gain = linear_gains(theta, reward, previous_visit, gap, gaps);
  else gain = general_gains(theta, step, reward, previous_visit, gap, gaps);
  vector[N + 1] utility = rep_vector(is_linear ? theta[1] * theta[2] : theta[2], N + 1)
                          .* to_vector(gain);

  vector[n] chosen;
  vector[G] group_total;
  if (fades || (explores && !grouped)) {
    vector[E] now = utility[visit];
    if (fades) {
      vector[rows(lags)] decay = powers(theta[5] * (1 - theta[7]), lags);
      now = now .* decay[lag];
    }
    if (perseverates) {
      array[N + 1] real recent = traces(theta[13], previous_visit, gap, gaps);
      vector[N + 1] pull = rep_vector(theta[12], N + 1) .* to_vector(recent);
      vector[rows(lags)] fading = powers(1 - theta[13], lags);
      now = now + pull[visit] .* fading[lag];
    }
    chosen = now[chosen_entry];
    if (explores && !grouped) now = now + rep_vector(bonus_weight, E) .* bonus;
    now = exp(now); // inside the product, Eigen would take them one by one
    group_total = csr_matrix_times_vector(G, E, copies, entry_term, group_start, now);
  } else {
    chosen = utility[chosen_visit];
    utility = exp(utility);
    group_total = csr_matrix_times_vector(G, N + 1, copies, visit, group_start, utility);
  }

  vector[n] log_total;
  if (grouped) {
    vector[G] with_bonus = group_total .* exp(rep_vector(bonus_weight, G) .* bonus);
    log_total = log(csr_matrix_times_vector(n, G, ones, groups, row_start, with_bonus));
  } else {
    log_total = log(group_total);
  }

  real log_lik;
  if (lapses) {
    vector[n] p = exp(chosen + rep_vector(bonus_weight, n) .* chosen_bonus - log_total);
    log_lik = sum(log(rep_vector(theta[14] / arms, n) + rep_vector(1 - theta[14], n) .* p));
  } else {
    log_lik = sum(chosen) + bonus_weight * sum(chosen_bonus) - sum(log_total);
  }
  return log_lik;
}

/**
 * Whether vectorised_log_lik is exact. Values lie among q_init, the rewards and, with alpha_u,
 * their mirror images; and each trial's largest bonus is 0. So nothing overflows, and a bonus
 * factor that underflows, at exp(-708), belongs to a term below exp(-58) of its trial's total.
 */
int is_safe_to_vectorise(vector theta, data real lowest_reward, data real highest_reward) {
  real above = fmax(learner_felt(highest_reward, theta[8]) - theta[3], 0);
  real below = fmax(theta[3] - learner_felt(lowest_reward, theta[8]), 0);
  real span = theta[7] == 0 ? above + below : 2 * fmax(above, below);
  return theta[2] * span + abs(theta[12]) < 650;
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

#include vectorised/two_arms.stan
#include vectorised/not_inlined.stan
