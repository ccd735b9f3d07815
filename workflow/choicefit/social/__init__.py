"""Participants who watched a demonstrator, and then played alone (Suganuma et al. 2025)."""
