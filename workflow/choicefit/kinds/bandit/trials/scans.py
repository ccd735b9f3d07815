"""The scanner's runs and onsets, which must be right before any events file is named for them."""

import re
from typing import TYPE_CHECKING

import numpy as np

from choicefit.errors import DataError
from choicefit.kinds.bandit.study.schema import Events
from choicefit.kinds.bandit.trials.dataset import Dataset
from choicefit.reading.header import header_key
from choicefit.reading.problems import quoted
from choicefit.words import listed

if TYPE_CHECKING:
    import pandas as pd


def times_and_runs(own: "pd.DataFrame", keys: Events) -> "pd.DataFrame":
    """By row of the input's own columns: `onset`, `duration`, and any `run` as BIDS writes it."""
    found, headers = own[[]], {header_key(name): name for name in own}
    for key, name in keys:
        if not isinstance(name, str):
            found = found if name is None else found.assign(**{key: name})
            continue
        if header_key(name) not in headers:
            raise DataError(
                f'regressors.events.{key}: there is no column "{name}", only '
                f"{listed(list(own), 40)}."
            )
        column = own[headers[header_key(name)]]
        if key != "run" and column.dtype.kind not in "if":
            raise DataError(
                f'regressors.events.{key}: the column "{name}" must hold numbers of seconds.'
            )
        found = found.assign(**{key: _run_numbers(column) if key == "run" else column})
    return found


def _run_numbers(runs: "pd.Series") -> "pd.Series":
    """A scan is matched by its own number, so "run02" stays 02 even if nobody has a run 01."""
    numbers = {}
    for run in runs.dropna().unique():
        label = run if isinstance(run, str) else f"{run:.10g}"
        if not (number := re.fullmatch(r"\D*(\d+)\D*", label)):
            raise DataError(
                f"regressors.events.run: {quoted(label)} is not a run's number. Give each label "
                "its number with data.derive."
            )
        numbers[run] = number[1]
    return runs.map(numbers)


def check_scans(events: "pd.DataFrame", dataset: Dataset) -> None:
    """Onsets that start again within one file would interleave two runs."""
    for who, trials in dataset.participants.items():
        rows = dataset.layout.in_order_of_play(who)[:: trials.stages] // trials.stages
        own = events.iloc[rows].dropna(subset="onset")
        runs = own.get("run", own["onset"] * 0)
        if runs.isna().any():
            raise DataError(
                f"regressors.events.run: is blank on a trial of {quoted(who)} that has an onset."
            )
        for _, onsets in own["onset"].groupby(runs):
            # Blocks that start afresh may have been played in any order, which the rows then show.
            if all((np.diff(each) < 0).any() for each in (onsets, onsets.sort_index())):
                raise DataError(
                    f"regressors.events.run: the onsets of {quoted(who)} go backwards within one "
                    "run. Name the column that tells the runs apart."
                )
