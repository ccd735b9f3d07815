"""A bandit study in words and figures."""
