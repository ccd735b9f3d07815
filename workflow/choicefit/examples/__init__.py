"""The simulated people in data/."""
