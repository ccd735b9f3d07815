start {
  array[cues, arms] real last = rep_array(0, cues, arms);
}
choose {
  for (k in 1:arms) utility[k] = pull * size * last[cue, k];
}
learn {
  last[cue, choice] = reward - loss;
}
