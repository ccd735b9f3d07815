// Outcomes are divided by the largest that their cue is expected to give.
start {
  array[cues, arms] real q = rep_array(0, cues, arms);
  array[cues] real largest = rep_array(0, cues);
}
choose {
  for (k in 1:arms) utility[k] = beta * q[cue, k];
}
learn {
  if (fmax(reward, forgone) > largest[cue]) { // fmax passes over a NaN
    largest[cue] += alpha_range * (fmax(reward, forgone) - largest[cue]);
  }
  real range = 1 + largest[cue];
  real chosen_value = q[cue, choice];
  real prediction_error = reward / range - chosen_value;
  q[cue, choice] += alpha * prediction_error;
  for (k in 1:arms) {
    if (is_nan(forgone) || k == choice || offered[k] == 0) continue;
    q[cue, k] += alpha_forgone * (forgone / range - q[cue, k]);
  }
}
