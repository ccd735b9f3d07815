# 185 SIMULATED participants, each of whom watched a demonstrator and then played alone.
# docs/social-learning.md lists every key, and the assumptions behind these data.
kind: social_learning
name: simulated_social_learning

data:
  path: data/simulated_followers.csv
  simulated: true # remove this line for real data

demonstrators:
  path: data/simulated_demonstrators.csv # or a bandit study's agents.csv

task:
  arms: 30
  means: [75, 75, 75, 75, 75, 75, 75, 75, 75, 75, 75, 90, 90, 90, 90, 90, 90, 90, 90,
          105, 105, 105, 105, 105, 120, 120, 120, 135, 135, 150]
  grid: # where each arm stood on the screen
    - [12, 3, 25, 7, 20, 16]
    - [1, 28, 9, 14, 5, 23]
    - [21, 18, 4, 30, 11, 13]
    - [8, 26, 15, 2, 29, 19]
    - [17, 6, 22, 10, 24, 27]

watching: {lead: 15, earliest_switch: 16}
