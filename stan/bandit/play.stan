// Generated quantities: agents go through the trials. With `replay`, they make the participant's
// choices and report what they computed. Without, they choose wherever a trial is scored.
// Names are short, as each entry is a column of the output. Agent after agent:
array[replay ? 0 : n_agents * N] int c; // the choice
array[!replay && stages == 2 ? n_agents * N : 0] int s; // the cue
vector[replay ? 0 : n_agents * N] r; // the reward
vector[!replay && sees_forgone ? n_agents * N : 0] f; // the forgone one
matrix[replay ? 0 : n_agents * N, n_outcomes] o; // the learner's further outcomes
// The choice's log-likelihood. From 2, the learner's named values. At 3, for each arm, its
// probability, its utility and the learner's state.
matrix[replay ? n_agents * N : 0, 1 + (replay > 1) * n_named + (replay > 2) * arms * (2 + n_states)] v;
for (agent in 1:n_agents) {
  vector[P] theta = agents[agent];
  int before = (agent - 1) * N;
  vector[N] paid = reward;
  vector[N] passed_up = forgone;
  array[n_columns] vector[N] further = columns;
  #include bandit/history.stan
  #include PLAYING_WALK.stan
}
