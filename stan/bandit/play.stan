// Generated quantities: agents go through the trials. With `replay`, they make the participant's
// choices and report what they computed. Without, they choose wherever a trial is scored.
// Names are short, as each entry is a column of the output. Agent after agent:
array[replay ? 0 : n_agents * N] int c; // the choice
vector[replay ? 0 : n_agents * N] r; // its reward
vector[!replay && sees_forgone ? n_agents * N : 0] f; // the forgone one
matrix[replay ? n_agents * N : 0, 4] v; // the choice's log-likelihood, and the learner's values
for (agent in 1:n_agents) {
  vector[P] theta = agents[agent];
  int before = (agent - 1) * N;
  array[N] int chosen = choice;
  vector[N] paid = reward;
  vector[N] passed_up = forgone;
  array[N] vector[arms] tally;
  #include PLAYING_WALK.stan
}
