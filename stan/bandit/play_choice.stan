// ON_CHOICE, for play.stan. An agent sees an outcome wherever the participant did.
array[menu_size[menu[i]]] int options = menus[menu[i], 1:menu_size[menu[i]]];
if (replay) {
  v[before + i, 1] = choices_log_lik([utility[led_by(chosen[i], options)]'], {size(options)},
                                     rep_vector(lapse, lapses), 0);
  if (replay > 2) {
    real log_total = log_sum_exp(utility[options]);
    for (k in 1:arms) {
      int column = 1 + n_named + k;
      real chance = (1 - lapse) * exp(utility[k] - log_total) + lapse / size(options);
      v[before + i, column] = masks[menu[i], k] == 1 ? chance : 0;
      v[before + i, column + arms] = utility[k];
      #include LEARNER/report_state.stan
    }
  }
} else {
  int here = situation[i, stage[i] == 2 ? shown[i] : 1];
  if (scored[i]) chosen[i] = choice_rng(utility, options, lapse);
  if (!is_nan(paid[i])) {
    int prize = prize_rng(first_prize[here, chosen[i]], last_prize[here, chosen[i]], prize_chance);
    if (stage[i] < stages) shown[i + 1] = prize_state[prize];
    else paid[i] = prize_reward[prize] + reward_sd * std_normal_rng();
    for (k in 1:n_outcomes) {
      if (stage[i] == stages) further[n_columns - n_outcomes + k, i] = prize_outcome[k, prize];
    }
  }
  if (!is_nan(passed_up[i])) {
    int other = sum(options) - chosen[i];
    int prize = prize_rng(first_prize[here, other], last_prize[here, other], prize_chance);
    passed_up[i] = prize_reward[prize] + reward_sd * std_normal_rng();
  }
  c[before + i] = chosen[i];
  r[before + i] = paid[i];
  if (stages == 2) s[before + i] = shown[i];
  if (sees_forgone) f[before + i] = passed_up[i];
  for (k in 1:n_outcomes) o[before + i, k] = further[n_columns - n_outcomes + k, i];
}
