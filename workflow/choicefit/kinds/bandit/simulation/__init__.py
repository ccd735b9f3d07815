"""Let the Stan learner play a bandit."""
