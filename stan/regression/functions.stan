/** Of the single decisions. Binomial coefficients would differ between models, so are left out. */
real cells_log_lik(vector logit, data vector cooperated, data vector decisions) {
  return dot_product(cooperated, logit) - dot_product(decisions, log1p_exp(logit));
}
