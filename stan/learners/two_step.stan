// Cue 1 is the first choice, and cues 2 and 3 are the states that it leads to.
start {
  array[cues, arms] real q = rep_array(0, cues, arms);
  int first = 0; // the last first choice
  int was_left = 0;
  int matches = 0; // transitions from an arm to the state of its own number, less the others
}
choose {
  if (stage == 2) {
    for (k in 1:2) utility[k] = beta_2 * q[cue, k];
  } else {
    int belief = learns_map == 1 ? (matches > 0) - (matches < 0) : 1;
    real p = 0.5 + belief * (p_common - 0.5);
    real one = fmax(q[2, 1], q[2, 2]);
    real two = fmax(q[3, 1], q[3, 2]);
    utility[1] = beta * (w * (p * one + (1 - p) * two) + (1 - w) * q[1, 1]);
    utility[2] = beta * (w * (p * two + (1 - p) * one) + (1 - w) * q[1, 2]);
    if (first) {
      utility[first] += beta * stick + pi;
      utility[(left_arm == 1) == was_left ? 1 : 2] += beta * resp_stick;
    }
  }
}
learn {
  real chosen_value = q[cue, choice];
  real prediction_error = stage == 2 ? reward - chosen_value : not_a_number();
  real state_error = stage == 2 ? chosen_value - q[1, first] : not_a_number();
  if (stage == 1) {
    first = choice;
    was_left = (left_arm == 1) == (choice == 1);
  } else {
    matches += cue - 1 == first ? 1 : -1;
    q[cue, choice] += alpha_2 * prediction_error;
    q[1, first] += alpha * (state_error + lambda * (late_trace == 1 ? reward - q[cue, choice]
                                                                    : prediction_error));
  }
}
