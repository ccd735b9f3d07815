#include bandit/trials.stan

// For play.stan. A fit has no agents.
int<lower=0> n_agents;
array[n_agents] vector[P] agents; // each one's theta
int<lower=0, upper=3> replay; // how much a replay reports: see play.stan

// The world, which a replay does without. In each situation, each arm draws one of some prizes.
int<lower=0> n_situations;
array[n_situations ? N : 0, stages == 2 ? cues : 1] int<lower=1> situation; // by step and state
array[n_situations, arms] int first_prize, last_prize;
int<lower=0> n_prizes;
vector[n_prizes] prize_chance, prize_reward;
array[n_prizes] int prize_state; // the cue of the second choice
int<lower=0, upper=n_columns> n_outcomes;
array[n_outcomes] vector[n_prizes] prize_outcome;
real<lower=0> reward_sd;
