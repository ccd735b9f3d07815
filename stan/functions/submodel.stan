// A sub-model frees some of a learner's parameters and holds the others at `fixed`.

int is_free(int parameter, array[] int free) {
  for (f in free) if (f == parameter) return 1;
  return 0;
}

/** All the learner's parameters, given the free ones on the unbounded scale. */
vector all_parameters(vector u, array[] int free, data vector fixed, array[] int family,
                      data vector a, data vector b) {
  vector[rows(fixed)] theta = fixed;
  for (d in 1:size(free)) theta[free[d]] = constrained(u[d], family[d], a[d], b[d]);
  return theta;
}

/** The log prior density of u or, where `unbounded` is 0, of the parameters themselves. */
real total_log_prior(vector u, int unbounded, array[] int family, data vector a, data vector b) {
  real total = 0;
  for (d in 1:rows(u)) {
    total += log_prior_at(u[d], family[d], a[d], b[d]);
    if (unbounded) total += log_slope(u[d], family[d], a[d], b[d]);
  }
  return total;
}
