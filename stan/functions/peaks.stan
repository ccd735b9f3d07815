// How a chain is aimed at one peak. Neither function changes what is being estimated.

/**
 * The point u that a standard normal z stands for, and log |du / dz| up to a constant.
 * NUTS needs few steps in z, where the peak is nearly round. See choicefit.fitting.shape.
 */
tuple(vector, real) from_standard(vector z, data vector x_mean, data matrix x_cholesky,
                                  data vector location, data vector scale, data vector skew) {
  vector[rows(z)] x = x_mean + x_cholesky * z;
  vector[rows(z)] arm = sqrt(square(x) + 2.25);
  return (location + scale .* (x + skew .* arm), sum(log1p(skew .* x ./ arm)));
}

/**
 * The log of the share of the point u that belongs to one peak, each peak being a weighted
 * normal. Shares sum to 1, so the peaks' means, weighted by mass, give the overall mean.
 */
real log_share(vector u, int peak, data vector log_height, data array[] vector centre,
               data array[] matrix whitening) {
  vector[rows(log_height)] claim;
  for (k in 1:rows(log_height)) {
    claim[k] = log_height[k] - 0.5 * dot_self(whitening[k] * (u - centre[k]));
  }
  return claim[peak] - log_sum_exp(claim);
}
