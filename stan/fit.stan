// One participant under any sub-model, at any power of the likelihood.
// With `points`, it scores them. Without, it is sampled or optimised over z.
// The MODEL includes are a learner's (see bandit/) or a regression's.
functions {
  #include functions/priors.stan
  #include functions/submodel.stan
  #include functions/peaks.stan
  #include MODEL/functions.stan
}
data {
  // The sub-model: D free parameters decide the P entries of theta.
  int P;
  int<lower=0, upper=P> D;
  vector[P] fixed;
  array[P] int<lower=0, upper=D> source; // the free parameter that each one equals, or 0
  array[D] int<lower=1, upper=8> family;
  vector[D] prior_a;
  vector[D] prior_b;

  real<lower=0> power;
  int<lower=0, upper=1> with_prior; // 0 for the likelihood alone
  int<lower=0, upper=1> unbounded; // 0 leaves out the Jacobian, for the MAP
  int<lower=0, upper=1> sampled; // 0 for a run that only generates the model's own quantities
  int<lower=0, upper=1> vectorise; // 0 forces the steps

  // Where to sample: see functions/peaks.stan. Optimisation uses none of it, and z is u.
  int<lower=0> n_peaks;
  int<lower=0, upper=n_peaks> peak;
  vector[n_peaks] log_height;
  array[n_peaks] vector[D] centre;
  array[n_peaks] matrix[D, D] whitening;
  matrix[peak ? D : 0, D] x_cholesky;
  vector[peak ? D : 0] x_mean, location, scale, skew;

  int<lower=0> n_points;
  vector[n_points * D] points; // one after another, which reads faster than a list of them

  #include MODEL/data.stan
}
transformed data {
  #include MODEL/prepare.stan
  int n_sampled = n_points || !sampled ? 0 : D;
}
parameters {
  vector[n_sampled] z;
}
transformed parameters {
  vector[n_sampled] u = z;
  real log_lik = 0;
  real log_rest = 0; // everything that is not tempered
  if (peak) (u, log_rest) = from_standard(z, x_mean, x_cholesky, location, scale, skew);
  if (n_peaks > 1) log_rest += log_share(u, peak, log_height, centre, whitening);
  if (n_sampled) {
    vector[P] theta = all_parameters(u, source, fixed, family, prior_a, prior_b);
    real total;
    #include MODEL/assign_total.stan
    log_lik = total;
    if (with_prior) log_rest += total_log_prior(u, unbounded, family, prior_a, prior_b);
  }
}
model {
  target += power * log_lik + log_rest;
}
generated quantities {
  vector[n_points] l; // log-likelihoods; names are short as each is a column of the output
  vector[with_prior * n_points] p; // log priors
  for (point in 1:n_points) {
    vector[D] at = segment(points, (point - 1) * D + 1, D);
    vector[P] theta = all_parameters(at, source, fixed, family, prior_a, prior_b);
    real total;
    #include MODEL/assign_total.stan
    l[point] = total;
    if (with_prior) p[point] = total_log_prior(at, unbounded, family, prior_a, prior_b);
  }
  #include MODEL/generate.stan
}
