// ON_CHOICE, for play.stan. An agent sees an outcome wherever the participant did.
array[menu_size[menu[i]]] int options = menus[menu[i], 1:menu_size[menu[i]]];
if (replay) {
  v[before + i, 1] = choices_log_lik([utility[led_by(chosen[i], options)]'], {size(options)},
                                     rep_vector(lapse, lapses), 0);
} else {
  if (scored[i]) chosen[i] = choice_rng(utility, options, lapse);
  if (!is_nan(paid[i])) paid[i] = payoff_rng(means[means_row[i], chosen[i]], reward_sd, outcomes);
  if (!is_nan(passed_up[i])) {
    passed_up[i] = payoff_rng(means[means_row[i], sum(options) - chosen[i]], reward_sd, outcomes);
  }
  c[before + i] = chosen[i];
  r[before + i] = paid[i];
  if (sees_forgone) f[before + i] = passed_up[i];
}
