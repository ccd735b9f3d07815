// The second arm is go. Values include the sensitivity, and are counted from q_init.
start {
  array[cues, arms] real q = rep_array(0, cues, arms);
  array[cues] real v = rep_array(0, cues);
}
choose {
  real cue_value = v[cue];
  utility[2] = q[cue, 2] - q[cue, 1] + (can_win == 1 ? bias : bias_lose);
  if (pi != 0) utility[2] += pi * cue_value;
}
learn {
  real rate = can_win == 1 ? alpha : alpha_lose;
  real felt = (reward - q_init) * (can_win == 1 ? (reward < 0 ? beta_neg : beta) : beta_lose);
  real chosen_value = q[cue, choice];
  real prediction_error = felt - chosen_value;
  q[cue, choice] += rate * prediction_error;
  v[cue] += rate * (felt - v[cue]);
}
