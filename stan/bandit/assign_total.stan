// Sets `total` to the log-likelihood at `theta`. An include, because a function cannot see
// transformed data.
total = stepwise_log_lik(theta, slots, setting, perseverates, lapses, arms, cues, first, cue, t,
                         stage, counts, choice, reward, forgone, columns, scored, rivals, n_offered,
                         menu, masks, n_sampled > 0);
