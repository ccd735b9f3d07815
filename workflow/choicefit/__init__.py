"""Fit reinforcement-learning sub-models to each participant, and compare them."""
