"""The largest study that is accepted, as docs/trial-files.md states, and the smallest pooled."""

FEWEST_POOLED = 5
MAX_PARTICIPANTS = 20_000
MAX_TRIALS = 10_000
MAX_ARMS = 1_000
MAX_MODELS = 256
MAX_PARAMETERS = 20
MAX_ESTIMATED = 24
"""In one model, counting each value of a parameter that varies."""
MAX_GROUP_PARAMETERS = 100
"""Of a pooled fit: its typical values, effects, sds and correlations."""
MAX_COVARIATES = 20
MAX_CUES = 1_000
MAX_AGENTS = 20_000
MAX_CONDITIONS = 12
MAX_STRUCTURES = 300
MAX_PAIRS = 1_000
MAX_NESTING = 30
MAX_VALUES = 200_000
"""With MAX_NESTING, of a study file."""
