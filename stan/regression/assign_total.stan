total = cells_log_lik(X * theta, cooperated, decisions);
