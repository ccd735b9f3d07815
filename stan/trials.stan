// Data: one participant's trials. See choicefit.trials.trials.
int<lower=2> arms;
real<lower=0> count_offset;
int<lower=1> N;
array[N] int<lower=1> step;
array[N] int<lower=0, upper=arms> choice;
vector[N] reward;
array[N] int<lower=0, upper=1> scored;
int<lower=0> W; // 0 where every arm is always on offer
array[N * W] int<lower=0, upper=arms> offered; // W a trial, padded with 0
