if (vectorise && !W && is_safe_to_vectorise(theta, lowest_reward, highest_reward)) {
  total = vectorised_log_lik(theta, is_linear, fades, explores, perseverates, lapses, grouped, arms,
                             step, reward, previous_visit, gap, gaps, lags, visit, lag, copies,
                             entry_term, group_start, bonus, ones, groups, row_start, chosen_entry,
                             chosen_visit, chosen_bonus);
} else {
  #include stepwise/assign_total.stan
}
