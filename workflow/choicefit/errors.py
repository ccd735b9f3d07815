"""Faults that the user can mend. They are shown as a message, never as a traceback."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class ChoicefitError(Exception):
    """Says where the fault is, what it is and what to do."""


class StudyError(ChoicefitError):
    """A fault in the study file."""


class DataError(ChoicefitError):
    """A fault in the trial files."""


@contextmanager
def plain_errors() -> Iterator[None]:
    """End the process with only the message of a fault that is not ours."""
    try:
        yield
    except (ChoicefitError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        raise SystemExit(1) from None
