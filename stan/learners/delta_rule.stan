// The learner of Suganuma, Naito, Katahira & Kameda (2025), with further mechanisms.
functions {
  real felt(real outcome, real rho) {
    return outcome < 0 ? rho * outcome : outcome;
  }

  int is_bad_news(real outcome, real error, real by_outcome) {
    return by_outcome == 1 ? outcome <= 0 : error < 0;
  }
}
start {
  array[cues, arms] real q = rep_array(q_init, cues, arms);
}
choose {
  if (tau == 0) {
    for (k in 1:arms) utility[k] = beta * q[cue, k];
  } else {
    for (k in 1:arms) utility[k] = beta * fma(tau, sqrt(log(t) / counts[k]), q[cue, k]);
  }
}
learn {
  real chosen_value = q[cue, choice];
  real uncertainty_bonus = tau == 0 ? tau : tau * sqrt(log(t) / counts[choice]);
  real prediction_error = felt(reward, rho) - chosen_value;
  if (!is_nan(forgone)) {
    for (k in 1:arms) {
      if (k == choice || offered[k] == 0) continue;
      real error = felt(forgone, rho) - q[cue, k];
      q[cue, k] += (is_bad_news(forgone, error, by_outcome) ? alpha_forgone_neg : alpha_forgone) * error;
    }
  }
  if (alpha_u != 0) {
    real mirrored = 2 * q_init - felt(reward, rho);
    for (k in 1:arms) if (offered[k] == 1) q[cue, k] += alpha_u * (mirrored - q[cue, k]);
  }
  if (alpha_f != 1) {
    real pull = (1 - alpha_f) * q_init;
    for (k in 1:arms) q[cue, k] = fma(alpha_f, q[cue, k], pull);
  }
  q[cue, choice] = fma(is_bad_news(reward, prediction_error, by_outcome) ? alpha_neg : alpha,
                       prediction_error, chosen_value);
}
