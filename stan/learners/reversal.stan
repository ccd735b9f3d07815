// Two arms, of which one is good when the other is bad. Only the reward's sign counts.
start {
  array[cues, arms] real q = rep_array(0, cues, arms);
}
choose {
  utility[1] = beta * (q[cue, 1] - q[cue, 2] - indecision);
}
learn {
  int sign = (reward > 0) - (reward < 0);
  real chosen_value = q[cue, choice];
  real prediction_error = sign - chosen_value;
  real rate = (by_outcome == 1 ? sign <= 0 : prediction_error < 0) ? alpha_neg : alpha;
  q[cue, choice] += rate * prediction_error;
  if (fictitious == 1) q[cue, 3 - choice] += rate * (-sign - q[cue, 3 - choice]);
}
