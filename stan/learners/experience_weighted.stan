// An arm learns more slowly the more often it has been chosen. Only the reward's sign counts.
start {
  array[cues, arms] real q = rep_array(0, cues, arms);
  array[cues, arms] real n = rep_array(0, cues, arms);
}
choose {
  for (k in 1:arms) utility[k] = beta * q[cue, k];
}
learn {
  int sign = (reward > 0) - (reward < 0);
  real chosen_value = q[cue, choice];
  real experience = n[cue, choice];
  n[cue, choice] = keep_experience * experience + 1;
  q[cue, choice] = (keep * experience * chosen_value + sign) / n[cue, choice];
}
