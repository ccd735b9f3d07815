"""A run is many short processes, each of which imports large libraries."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def short_lived() -> Iterator[None]:
    """Collecting garbage would take a tenth of the imports' time, and as much again at exit."""
    gc.set_threshold(50_000)
    try:
        yield
    finally:
        gc.freeze()
