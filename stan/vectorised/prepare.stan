// Transformed data for vectorised_log_lik. A scored trial has an entry for each arm chosen
// so far in its block, and one for all the others, which share a utility. Its entries form one
// group or, where there are enough arms for that to save work, one for each distinct bonus.
#include bandit/prepare.stan
int is_plain = !W && cues == 1 && P == n_parameters && !is_nan(sum(reward)) && fixed[11] == 0
               && !(source[9] || source[10] || fixed[9] != 0 || fixed[10] != 0);
int learns_unchosen = source[7] || fixed[7] != 0;
int is_linear = source[6] == source[1] && fixed[6] == fixed[1] && !learns_unchosen
                && !source[8] && fixed[8] == 1;
int fades = source[5] || fixed[5] != 1 || learns_unchosen || perseverates;
int explores = source[4] || fixed[4] != 0;
real lowest_reward = min(reward);
real highest_reward = max(reward);
int E = entry_count(arms, step, choice, scored);
int grouped = explores && E > 6 * sum(scored);
int G = 0;
int n_gaps = 0;

array[N] int previous_visit; // the trial on which this trial's arm was last chosen
array[N] int gap; // where the number of trials in between stands in `gaps`
array[N] int distinct_gaps;
array[E] int visit; // the trial on which the entry's arm was last chosen
array[E] int lag; // where the trials since then stand in `lags`
vector[E] copies; // how many arms the entry stands for
array[E + 1] int first_entry; // of each group
vector[E] entry_bonus; // less the trial's largest, so that a large tau cannot overflow
array[sum(scored) + 1] int row_start; // each scored trial's first group
array[sum(scored)] int chosen_entry;
{
  int never = N + 1;
  int e = 0;
  int row = 0;
  int n_visited;
  array[N] int place_of_gap = zeros_int_array(N);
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
    int since = fades ? lag_index(i, last_visit[arm]) : 1;
    if (!place_of_gap[since]) {
      n_gaps += 1;
      place_of_gap[since] = n_gaps;
      distinct_gaps[n_gaps] = since - 1;
    }
    gap[i] = place_of_gap[since];
    if (scored[i]) {
      array[arms] int by_count = sort_indices_desc(earlier_choices);
      real top_bonus = sqrt(log(step[i]) / (min(earlier_choices) + count_offset));
      row += 1;
      row_start[row] = G + 1;
      for (v in 1:min(n_visited + 1, arms)) {
        int k = by_count[v];
        e += 1;
        visit[e] = last_visit[k];
        lag[e] = lag_index(i, last_visit[k]);
        copies[e] = v > n_visited ? arms - n_visited : 1;
        entry_bonus[e] = sqrt(log(step[i]) / (earlier_choices[k] + count_offset)) - top_bonus;
        if (last_visit[k] == last_visit[arm]) chosen_entry[row] = e;
        if (v == 1 || (grouped && earlier_choices[k] != earlier_choices[by_count[v - 1]])) {
          G += 1;
          first_entry[G] = e;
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
array[E] int entry_term = linspaced_int_array(E, 1, max(E, 1));
array[G] int groups = linspaced_int_array(G, 1, max(G, 1));
array[G + 1] int group_start = first_entry[1:G + 1];
vector[grouped ? G : E] bonus = grouped ? entry_bonus[first_entry[1:G]] : entry_bonus;
array[sum(scored)] int chosen_visit = visit[chosen_entry];
vector[sum(scored)] chosen_bonus = entry_bonus[chosen_entry];
array[n_gaps] int gaps = distinct_gaps[1:n_gaps];
int n_lags = E ? max(lag) : 1;
vector[n_lags] lags = linspaced_vector(n_lags, 0, n_lags - 1);
vector[G] ones = ones_vector(G);

// For two_armed_log_lik. A block's first trial has one entry, which then stands for both arms.
int is_two_armed = arms == 2 && E && is_linear && !perseverates && !lapses;
array[is_two_armed ? sum(scored) : 0] int other_entry;
for (row in 1:size(other_entry)) {
  other_entry[row] = group_start[row] + group_start[row + 1] - 1 - chosen_entry[row];
}
array[size(chosen_entry)] int chosen_lag = lag[chosen_entry];
array[size(other_entry)] int other_visit = visit[other_entry];
array[size(other_entry)] int other_lag = lag[other_entry];
vector[size(other_entry)] bonus_lead = entry_bonus[other_entry] - head(chosen_bonus, size(other_entry));
real top_lead = is_two_armed ? max(bonus_lead) : 0;
