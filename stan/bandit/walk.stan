// A learner goes through the trials. Fitting, replay and simulation all include this one loop,
// and differ in what they do at ON_CHOICE. The LEARNER includes are a learner's own blocks.
{
  // A literal 0 would put a new node on the gradient's tape each time, and so would `zero = 0`.
  real zero = 0.0 * arms;
  vector[arms] utility;
  for (b in 1:size(first) - 1) {
    int in_force = setting[first[b]];
    #include LEARNER/declare_parameters.stan
    #include LEARNER/set_parameters.stan
    #include LEARNER/start.stan
    matrix[perseverates ? arms : 0, cues] recent; // C, the trace of recent choices
    if (perseverates) recent = rep_matrix(zero, arms, cues);
    for (i in first[b]:first[b + 1] - 1) {
      if (setting[i] != in_force) {
        in_force = setting[i];
        #include LEARNER/set_parameters.stan
      }
      #include BEFORE_CHOICE.stan
      for (k in 1:arms) utility[k] = zero;
      for (once in 1:1) { // so that a learner's break or continue ends only its own block
        #include LEARNER/choose.stan
        #include AFTER_CHOOSING.stan
      }
      if (perseverates) for (k in 1:arms) utility[k] += kappa * recent[k, shown[i]];
      #include ON_CHOICE.stan
      for (once in 1:!is_nan(paid[i])) {
        #include LEARNER/learn.stan
        #include AFTER_LEARNING.stan
      }
      if (perseverates) {
        real kept = 1 - alpha_c;
        for (k in 1:arms) recent[k, shown[i]] *= kept;
        recent[chosen[i], shown[i]] += alpha_c;
      }
    }
  }
}
