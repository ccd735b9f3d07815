// ON_CHOICE, for stepwise_log_lik. The softmax waits for the end, where it takes one call of exp.
if (scored[i]) {
  n += 1;
  for (slot in 1:n_offered[n]) on_offer[n, slot] = utility[rivals[n, slot]];
  if (lapses) lapse_rate[n] = lapse;
}
