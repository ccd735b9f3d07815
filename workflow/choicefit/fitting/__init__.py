"""Fit one sub-model to one participant, and keep the result."""
