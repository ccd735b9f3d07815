// From any learner's utilities to a choice. kappa, alpha_c and lapse follow the learner's own
// parameters in theta.

/** The same arms, with this one first. */
array[] int led_by(int arm, array[] int options) {
  array[size(options)] int reordered = options;
  for (slot in 1:size(options)) if (options[slot] == arm) reordered[slot] = options[1];
  reordered[1] = arm;
  return reordered;
}

/** The arms on offer on trial i. */
array[] int menu_of(int i, int arms, int W, array[] int offered) {
  int count = 0;
  if (!W) return linspaced_int_array(arms, 1, arms);
  while (count < W && offered[(i - 1) * W + count + 1]) count += 1;
  return segment(offered, (i - 1) * W + 1, count);
}

/**
 * Each row is a trial, with the chosen arm's utility first, and -2000 or less in any spare place.
 * lapse_rate is empty for a model without lapses.
 */
real choices_log_lik(matrix on_offer, array[] int n_offered, vector lapse_rate,
                     int wants_gradient) {
  int width = cols(on_offer);
  vector[rows(on_offer)] log_p = on_offer[:, 1];
  if (!(max(on_offer) < 700 && min(log_p) > -650)) { // exp would overflow, or lose the choice
    // Subtracting the chosen utility first keeps ties between huge ones.
    for (n in 1:rows(on_offer)) log_p[n] = -log_sum_exp(on_offer[n, 1:n_offered[n]] - on_offer[n, 1]);
  } else if (wants_gradient && !rows(lapse_rate) && width <= 32 && !is_inf(min(on_offer))) {
    // One node on the gradient's tape, at the price of a product and of a slower exp.
    return categorical_logit_glm_lpmf(1 | on_offer, zeros_vector(width), identity_matrix(width));
  } else {
    matrix[rows(on_offer), width] weight = exp(on_offer); // in a product, Eigen goes one by one
    vector[rows(on_offer)] total = weight * ones_vector(width);
    total = log(total);
    log_p -= total;
  }
  if (!rows(lapse_rate)) return sum(log_p);
  return sum(log(lapse_rate ./ to_vector(n_offered) + (1 - lapse_rate) .* exp(log_p)));
}

int choice_rng(vector utility, array[] int menu, real lapse) {
  if (lapse > 0 && bernoulli_rng(lapse)) return menu[discrete_range_rng(1, size(menu))];
  return menu[categorical_logit_rng(utility[menu])];
}

int prize_rng(int first, int last, vector chance) {
  if (first == last) return first;
  real left = uniform_rng(0, 1);
  for (prize in first:last - 1) {
    left -= chance[prize];
    if (left < 0) return prize;
  }
  return last;
}
