"""Predict play in repeated Prisoner's Dilemma games (Nay & Vorobeychik 2016)."""
