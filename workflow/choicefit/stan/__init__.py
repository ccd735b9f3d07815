"""Compile and run the Stan programs."""
