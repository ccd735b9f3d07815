"""Faults that the user can mend. They are shown as a message, never as a traceback."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

CALLER_VARIABLE = "CHOICEFIT_ERROR_FILE"
"""Where `choicefit.fit` looks for the fault that ended its run."""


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
        if path := os.environ.get(CALLER_VARIABLE):
            Path(path).write_text(f"{type(error).__name__}\n{error}", encoding="utf-8")
        raise SystemExit(1) from None
