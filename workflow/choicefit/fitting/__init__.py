"""Fit one model to one set of observations, and keep the result."""
