"""A run is many short processes, each of which imports large libraries."""

import atexit
import gc


def collect_garbage_sparingly() -> None:
    """By default, collecting takes a tenth of the imports' time, and as much again at exit."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
