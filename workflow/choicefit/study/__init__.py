"""The study file: what to fit, to which data."""
