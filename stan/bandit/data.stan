#include bandit/trials.stan

// For play.stan. A fit has no agents.
int<lower=0> n_agents;
array[n_agents] vector[P] agents; // each one's theta
int<lower=0, upper=1> replay;
int<lower=0> n_means; // 0 in a replay, which needs no payoffs
array[n_means] vector[arms] means;
array[n_means ? N : 0] int<lower=1, upper=n_means> means_row;
real<lower=0> reward_sd;
int<lower=0, upper=2> n_outcomes; // 2 for Bernoulli noise, 0 for normal
vector[n_outcomes] outcomes;
