// A Kalman filter for each arm (Daw et al. 2006), with mean m and variance v.
start {
  array[cues, arms] real m = rep_array(q_init, cues, arms);
  array[cues, arms] real v = rep_array(square(sd_init), cues, arms);
}
choose {
  if (tau == 0) {
    for (k in 1:arms) utility[k] = beta * m[cue, k];
  } else { // the root has no slope at a variance of exactly 0
    for (k in 1:arms) utility[k] = beta * fma(tau, sqrt(v[cue, k] + 1e-200), m[cue, k]);
  }
}
learn {
  real chosen_value = m[cue, choice];
  real uncertainty_bonus = tau == 0 ? tau : tau * sqrt(v[cue, choice] + 1e-200);
  real prediction_error = reward - chosen_value;
  real noise = square(sd_noise);
  real gain = v[cue, choice] / (v[cue, choice] + noise + 1e-100);
  m[cue, choice] += gain * prediction_error;
  v[cue, choice] = gain * noise;
  if (decay != 1) {
    real pull = (1 - decay) * centre;
    real kept = square(decay);
    for (k in 1:arms) {
      m[cue, k] = fma(decay, m[cue, k], pull);
      v[cue, k] *= kept;
    }
  }
  if (sd_drift != 0) {
    real drift = square(sd_drift);
    for (k in 1:arms) v[cue, k] += drift;
  }
}
