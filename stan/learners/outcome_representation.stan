// ORL. The reward is the gain less the loss.
start {
  array[cues, arms] real e = rep_array(0, cues, arms);
  array[cues, arms] real f = rep_array(0, cues, arms);
  array[cues, arms] real s = rep_array(0, cues, arms);
}
choose {
  for (k in 1:arms) utility[k] = fma(beta_frequency, f[cue, k], fma(beta_stay, s[cue, k], e[cue, k]));
}
learn {
  int sign = (reward > 0) - (reward < 0);
  real own_rate = reward < 0 ? alpha_neg : alpha;
  real others_rate = reward < 0 ? alpha : alpha_neg;
  real chosen_value = e[cue, choice];
  real prediction_error = reward - chosen_value;
  real kept = exp(-log(3) * stay_decay);
  e[cue, choice] += own_rate * prediction_error;
  s[cue, choice] = 1;
  for (k in 1:arms) {
    f[cue, k] += k == choice ? own_rate * (sign - f[cue, k])
                             : others_rate * (-sign / (arms - 1.0) - f[cue, k]);
    s[cue, k] *= kept;
  }
}
