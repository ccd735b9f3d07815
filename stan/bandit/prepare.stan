// Transformed data for the walk: all that the trials decide, whatever the parameters.
int perseverates = source[n_parameters - 2] || fixed[n_parameters - 2] != 0;
int lapses = source[n_parameters] || fixed[n_parameters] != 0;
array[sum(firsts(step)) + 1] int first = starts_of_blocks(step);

// Where every arm is always on offer, one menu serves all the trials.
array[N] int menu = W ? linspaced_int_array(N, 1, N) : ones_int_array(N);
array[W ? N : 1, W ? W : arms] int menus;
array[W ? N : 1] int menu_size;
array[W ? N : 1] vector[arms] masks;
for (m in 1:size(masks)) {
  menu_size[m] = size(menu_of(m, arms, W, offered));
  menus[m, 1:menu_size[m]] = menu_of(m, arms, W, offered);
  masks[m] = zeros_vector(arms);
  for (arm in menus[m, 1:menu_size[m]]) masks[m, arm] = 1;
}

// By scored trial: the arms on offer, with the chosen one first.
array[sum(scored), W ? W : arms] int rivals;
array[sum(scored)] int n_offered;
{
  int n = 0;
  for (i in 1:N) {
    if (!scored[i]) continue;
    n += 1;
    n_offered[n] = menu_size[menu[i]];
    rivals[n, 1:n_offered[n]] = led_by(choice[i], menus[menu[i], 1:n_offered[n]]);
  }
}

array[N] int stage;
for (i in 1:N) stage[i] = (i - 1) % stages + 1;
array[N] int t;
array[N] vector[arms] counts;
{
  #include bandit/history.stan
  for (i in 1:N) {
    #include bandit/count.stan
  }
  t = nth;
  counts = tally;
}
#include LEARNER/count_reported.stan
int sees_forgone = 0;
for (i in 1:N) if (!is_nan(forgone[i])) sees_forgone = 1;
