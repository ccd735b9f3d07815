// Sets `total` to the log-likelihood at `theta`. An include, because a function cannot see
// transformed data.
total = stepwise_log_lik(theta, perseverates, lapses, arms, count_offset, step, choice, reward,
                         scored, menus, menu_size, masks);
