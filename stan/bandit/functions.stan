#include LEARNER/functions.stan
#include bandit/choice_rule.stan

array[] int firsts(array[] int step) {
  array[size(step)] int is_first;
  for (i in 1:size(step)) is_first[i] = step[i] == 1;
  return is_first;
}

/** Each trial on which learning starts afresh, and then one past the last trial. */
array[] int starts_of_blocks(array[] int step) {
  array[sum(firsts(step)) + 1] int first;
  int b = 0;
  for (i in 1:size(step)) {
    if (step[i] == 1) {
      b += 1;
      first[b] = i;
    }
  }
  first[b + 1] = size(step) + 1;
  return first;
}

/** The total log-likelihood of the scored choices, by a learner's three blocks. */
real stepwise_log_lik(vector theta, array[,] int slots, array[] int setting, int perseverates,
                      int lapses, int arms, int cues, array[] int first, array[] int shown,
                      array[] int nth, array[] int stage, data array[] vector tally, array[] int chosen,
                      data vector paid, data vector passed_up, data array[] vector further,
                      array[] int scored, array[,] int rivals, array[] int n_offered,
                      array[] int menu, data array[] vector masks, int wants_gradient) {
  int n = 0;
  real not_offered = -1000.0 * arms;
  matrix[size(rivals), size(rivals[1])] on_offer = rep_matrix(not_offered, size(rivals), size(rivals[1]));
  vector[lapses ? size(rivals) : 0] lapse_rate;
  #include SCORING_WALK.stan
  return choices_log_lik(on_offer, n_offered, lapse_rate, wants_gradient);
}
