"""What each job of a bandit study does."""
