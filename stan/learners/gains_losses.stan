// A gain and a loss can come on the same trial, and each has its own values.
start {
  array[cues, arms] real g = rep_array(0, cues, arms);
  array[cues, arms] real l = rep_array(0, cues, arms);
}
choose {
  for (k in 1:arms) utility[k] = g[cue, k] + l[cue, k];
}
learn {
  real chosen_value = g[cue, choice] + l[cue, choice];
  real gain_error = beta_gain * gain - g[cue, choice];
  real loss_error = -beta_loss * abs(loss) - l[cue, choice];
  real prediction_error = gain_error + loss_error;
  for (k in 1:arms) {
    g[cue, k] += k == choice ? alpha_gain * gain_error : -fade_gain * g[cue, k];
    l[cue, k] += k == choice ? alpha_loss * loss_error : -fade_loss * l[cue, k];
  }
}
