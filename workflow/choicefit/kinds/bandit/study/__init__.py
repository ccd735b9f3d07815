"""A bandit study's file, from its keys to its sub-models."""
