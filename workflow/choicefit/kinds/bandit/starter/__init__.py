"""A first study file, filled in from a file of trials."""
