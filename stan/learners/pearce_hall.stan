// An arm learns faster after it has surprised.
start {
  array[cues, arms] real q = rep_array(q_init, cues, arms);
  array[cues, arms] real attention = rep_array(1, cues, arms);
}
choose {
  for (k in 1:arms) utility[k] = beta * q[cue, k];
}
learn {
  real chosen_value = q[cue, choice];
  real prediction_error = reward - chosen_value;
  real associability = attention[cue, choice];
  q[cue, choice] += fmin(alpha * associability, 1) * prediction_error;
  attention[cue, choice] += eta * (abs(prediction_error) - associability);
}
