// Data: a binomial regression, in place of a participant's trials. theta is its coefficients.
int<lower=1> N;
int<lower=1> K;
matrix[N, K] X;
vector<lower=0>[N] cooperated;
vector<lower=0>[N] decisions;
