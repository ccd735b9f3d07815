// A sub-model frees some parameters, ties some to those, and holds the others at `fixed`.

/** All the learner's parameters, given the free ones on the unbounded scale. */
vector all_parameters(vector u, array[] int source, data vector fixed, array[] int family,
                      data vector a, data vector b) {
  vector[rows(fixed)] theta = fixed;
  array[rows(u)] real free;
  for (d in 1:rows(u)) free[d] = constrained(u[d], family[d], a[d], b[d]);
  for (p in 1:size(source)) if (source[p]) theta[p] = free[source[p]];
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
