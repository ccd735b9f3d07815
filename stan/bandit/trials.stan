// Data: one participant's trials, as one sub-model sees them. See kinds/bandit/trials/trials.py.
int<lower=2> arms;
int<lower=1> cues;
real<lower=0> count_offset;
int<lower=1> N;
int<lower=1, upper=2> stages; // with 2, each trial is two of the N steps
array[N] int<lower=1> step; // 1 wherever learning starts afresh
array[N] int<lower=1, upper=cues> cue;
array[N] int<lower=1, upper=arms> choice;
vector[N] reward; // NaN without feedback
vector[N] forgone; // NaN where it was not shown
array[N] int<lower=0, upper=1> scored;
int<lower=0> W; // 0 where every arm is always on offer
array[N * W] int<lower=0, upper=arms> offered; // W a trial, padded with 0
int<lower=0> n_columns;
array[n_columns] vector[N] columns; // the learner's own, and then its outcomes

// Where each parameter stands in theta. That differs between trials only under `vary`.
int<lower=1> n_settings;
int<lower=3> n_parameters;
array[n_settings, n_parameters] int<lower=1, upper=P> slots;
array[N] int<lower=1, upper=n_settings> setting;
