// PVL-delta, PVL-decay and VPP. The reward is the gain less the loss.
start {
  array[cues, arms] real e = rep_array(0, cues, arms);
  array[cues, arms] real s = rep_array(0, cues, arms);
}
choose {
  real theta = expm1(consistency * log(3));
  for (k in 1:arms) utility[k] = theta * (w == 1 ? e[cue, k] : fma(w, e[cue, k] - s[cue, k], s[cue, k]));
}
learn {
  real felt = reward == 0 ? 0 : exp(shape * log(abs(reward)));
  if (reward < 0) felt *= -loss_aversion;
  real chosen_value = e[cue, choice];
  real prediction_error = felt - chosen_value;
  if (keep != 1) for (k in 1:arms) e[cue, k] *= keep;
  e[cue, choice] += alpha * (accumulates == 1 ? felt : felt - e[cue, choice]);
  if (w != 1) {
    for (k in 1:arms) s[cue, k] *= keep_stay;
    s[cue, choice] += reward < 0 ? stay_loss : stay_gain;
  }
}
