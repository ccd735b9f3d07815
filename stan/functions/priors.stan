// Parameters are handled on an unbounded scale, u, which the prior's support decides: the
// whole line (theta = u), an interval (logistic) or above zero (theta = exp(u)).
// family follows the order of choicefit.study.priors.FAMILIES; a and b are its arguments.

/** A parameter on its own scale. */
real constrained(real u, int family, data real a, data real b) {
  if (family == 1) return inv_logit(u);
  if (family == 3) return u;
  if (family == 8) return a * inv_logit(-u) + b * inv_logit(u);
  return exp(u);
}

/** The log of d theta / d u. */
real log_slope(real u, int family, data real a, data real b) {
  if (family == 1) return log_inv_logit(u) + log1m_inv_logit(u);
  if (family == 3) return 0;
  if (family == 8) return log_inv_logit(u) + log1m_inv_logit(u) + log(b - a);
  return u;
}

/**
 * The normalised log prior density of theta, written in u so that it stays exact where
 * theta rounds to a bound.
 */
real log_prior_at(real u, int family, data real a, data real b) {
  if (family == 1) // beta(a, b)
    return (a - 1) * log_inv_logit(u) + (b - 1) * log1m_inv_logit(u) - lbeta(a, b);
  if (family == 2) // gamma(shape a, rate b)
    return (a - 1) * u - b * exp(u) + (a * log(b) - lgamma(a));
  if (family == 3) // normal(mean a, sd b)
    return -0.5 * square((u - a) / b) - log(b * sqrt(2 * pi()));
  if (family == 4) // half-normal(scale a)
    return -0.5 * square(exp(u) / a) - log(a * sqrt(pi() / 2));
  if (family == 5) // half-Cauchy(scale a)
    return -log1p_exp(2 * (u - log(a))) - log(a * pi() / 2);
  if (family == 6) // log-normal(mu a, sigma b)
    return -0.5 * square((u - a) / b) - u - log(b * sqrt(2 * pi()));
  if (family == 7) // exponential(rate a)
    return log(a) - a * exp(u);
  return -log(b - a); // uniform(a, b)
}
