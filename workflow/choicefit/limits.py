"""The largest study that is accepted. docs/trial-files.md states these."""

MAX_PARTICIPANTS = 20_000
MAX_TRIALS = 10_000
MAX_ARMS = 1_000
MAX_MODELS = 256
MAX_PARAMETERS = 20
MAX_AGENTS = 20_000
MAX_CONDITIONS = 12
