"""Fit one model to a whole group, by reweighting each person's scored points."""
