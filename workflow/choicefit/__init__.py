"""Fit reinforcement-learning sub-models to each participant, and compare them."""

from os import PathLike
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from choicefit.results import Results

__version__ = "0.4"


def load(folder: str | PathLike[str]) -> "Results":
    """A finished study's tables, as data frames, and its draws. See docs/results.md."""
    from choicefit.results import Results  # brings pandas, which most steps do without

    return Results.of_finished(folder)
