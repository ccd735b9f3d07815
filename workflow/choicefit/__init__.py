"""Fit learning models to choices, and compare them. docs/python.md has this interface."""

import importlib
from os import PathLike
from typing import TYPE_CHECKING

from choicefit.errors import ChoicefitError, DataError, StudyError
from choicefit.release import __version__

if TYPE_CHECKING:
    from choicefit.notebook import fit, simulate
    from choicefit.results import Results

__all__ = ["ChoicefitError", "DataError", "StudyError", "__version__", "fit", "load", "simulate"]


def load(folder: str | PathLike[str]) -> "Results":
    """A finished study's tables, as data frames, and its draws."""
    from choicefit.results import Results  # brings pandas, which most steps do without

    return Results.of_finished(folder)


def __getattr__(name: str) -> object:
    """Likewise imported only when they are used."""
    if name not in ("fit", "simulate"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module("choicefit.notebook"), name)
