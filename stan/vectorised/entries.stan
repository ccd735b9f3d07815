// Transformed data for vectorised_log_lik. A scored trial has an entry for each arm chosen
// so far in its block, and one for all the others, which share a utility. Its entries that
// share a bonus form a group.
int forgets = fixed[5] != 1 || is_free(5, free);
int explores = fixed[4] != 0 || is_free(4, free);
real lowest_reward = min(reward);
real highest_reward = max(reward);
vector[max(step)] lags = linspaced_vector(max(step), 0, max(step) - 1);
int E = entry_count(arms, step, choice, scored);
int G = 0;

array[N] int previous_visit; // the trial on which this trial's arm was last chosen
vector[N] gap; // the trials in between
array[E] int visit; // the trial on which the entry's arm was last chosen
array[E] int lag; // where the trials since then stand in `lags`
vector[E] copies; // how many arms the entry stands for
array[E + 1] int first_entry; // of each group
vector[E] group_bonus; // less the trial's largest, so that a large tau cannot overflow
array[sum(scored) + 1] int row_start; // each scored trial's first group
array[sum(scored)] int chosen_visit;
array[sum(scored)] int chosen_lag;
real chosen_bonus = 0;
{
  int never = N + 1;
  int e = 0;
  int row = 0;
  int n_visited;
  array[arms] int last_visit;
  array[arms] int earlier_choices;
  for (i in 1:N) {
    int arm = choice[i];
    if (step[i] == 1) {
      n_visited = 0;
      last_visit = rep_array(never, arms);
      earlier_choices = zeros_int_array(arms);
    }
    previous_visit[i] = last_visit[arm];
    gap[i] = lag_index(i, last_visit[arm]) - 1;
    if (scored[i]) {
      array[arms] int by_count = sort_indices_desc(earlier_choices);
      real top_bonus = sqrt(log(step[i]) / (min(earlier_choices) + count_offset));
      row += 1;
      row_start[row] = G + 1;
      chosen_visit[row] = last_visit[arm];
      chosen_lag[row] = lag_index(i, last_visit[arm]);
      chosen_bonus += sqrt(log(step[i]) / (earlier_choices[arm] + count_offset)) - top_bonus;
      for (v in 1:min(n_visited + 1, arms)) {
        int k = by_count[v];
        e += 1;
        visit[e] = last_visit[k];
        lag[e] = lag_index(i, last_visit[k]);
        copies[e] = v > n_visited ? arms - n_visited : 1;
        if (v == 1 || (explores && earlier_choices[k] != earlier_choices[by_count[v - 1]])) {
          G += 1;
          first_entry[G] = e;
          group_bonus[G] = sqrt(log(step[i]) / (earlier_choices[k] + count_offset)) - top_bonus;
        }
      }
    }
    n_visited += last_visit[arm] == never;
    last_visit[arm] = i;
    earlier_choices[arm] += 1;
  }
  first_entry[G + 1] = E + 1;
  row_start[row + 1] = G + 1;
}
array[E] int entry_term = linspaced_int_array(E, 1, E);
array[G] int groups = linspaced_int_array(G, 1, G);
array[G + 1] int group_start = first_entry[1:G + 1];
vector[G] bonus = group_bonus[1:G];
vector[G] ones = ones_vector(G);
