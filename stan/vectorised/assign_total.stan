if (!vectorise || !is_plain || !is_safe_to_vectorise(theta, lowest_reward, highest_reward)) {
  #include bandit/assign_total.stan
} else if (is_two_armed && theta[2] * theta[4] * top_lead < 50) { // so that a lead is under 700
  total = two_armed_log_lik(theta, fades, explores, reward, previous_visit, gap, gaps, lags,
                            chosen_visit, chosen_lag, other_visit, other_lag, bonus_lead);
} else {
  total = vectorised_log_lik(theta, is_linear, fades, explores, perseverates, lapses, grouped, arms,
                             step, reward, previous_visit, gap, gaps, lags, visit, lag, copies,
                             entry_term, group_start, bonus, ones, groups, row_start, chosen_entry,
                             chosen_visit, chosen_bonus);
}
