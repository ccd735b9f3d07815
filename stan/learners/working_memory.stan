// A fast store of limited capacity, which forgets, beside slow learning.
functions {
  /** fmin(1, x) to within 1e-9. At a true kink, Stan's line search can go on for ever. */
  real at_most_one(real x) {
    return (1 + x - hypot(1 - x, 1e-9)) / 2;
  }
}
start {
  array[cues, arms] real q = rep_array(1.0 / arms, cues, arms);
  array[cues, arms] real held = q;
  int clock = 0;
  array[cues] int forgotten_until = zeros_int_array(cues); // a cue forgets only when it is needed
  int last = 0;
}
choose {
  real weight = reliance * at_most_one(capacity / set_size);
  real kept = pow(1 - forget, clock - forgotten_until[cue]);
  array[arms] real by_memory;
  array[arms] real by_learning;
  forgotten_until[cue] = clock;
  for (k in 1:arms) {
    held[cue, k] = fma(kept, held[cue, k] - 1.0 / arms, 1.0 / arms);
    by_memory[k] = offered[k] * exp(beta * (k == last ? held[cue, k] + stick : held[cue, k]));
    by_learning[k] = offered[k] * exp(beta * (k == last ? q[cue, k] + stick : q[cue, k]));
  }
  {
    real of_memory = weight / sum(by_memory);
    real of_learning = (1 - weight) / sum(by_learning);
    for (k in 1:arms) utility[k] = log(of_memory * by_memory[k] + of_learning * by_learning[k] + 1e-300);
  }
}
learn {
  int is_correct = reward > 0;
  real chosen_value = q[cue, choice];
  real prediction_error = is_correct ? 1 - chosen_value : r0 - chosen_value;
  clock += 1;
  forgotten_until[cue] = clock;
  for (k in 1:arms) held[cue, k] += forget * (1.0 / arms - held[cue, k]);
  q[cue, choice] += (is_correct ? alpha : alpha * bias_rl) * prediction_error;
  held[cue, choice] = is_correct ? 1 : (1 - bias_wm) * held[cue, choice];
  last = choice;
}
