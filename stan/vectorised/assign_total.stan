// Sets `total` to the log-likelihood at `theta`. An include, because a function cannot see
// transformed data.
if (vectorise && is_safe_to_vectorise(theta, lowest_reward, highest_reward)) {
  total = vectorised_log_lik(theta, forgets, explores, grouped, reward, previous_visit, gap, gaps,
                             lags, visit, lag, copies, entry_term, group_start, bonus, ones,
                             groups, row_start, chosen_entry, chosen_visit, chosen_bonus);
} else {
  total = stepwise_log_lik(theta, arms, count_offset, step, choice, reward, scored);
}
