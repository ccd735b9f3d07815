"""Timings for docs/benchmarks.md. Every participant here is simulated."""
