"""The arms' mean rewards, by any of participant, condition, block, trial and cue."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from choicefit.arrays import Floats
from choicefit.errors import DataError
from choicefit.kinds.bandit.study.schema import Task
from choicefit.reading.header import Wanted
from choicefit.reading.plain_table import read_plain_table
from choicefit.reading.problems import Problems
from choicefit.reading.values import arm_parser, number_parser, parse_column
from choicefit.study.labels import label_key, plain_text
from choicefit.study.trial_files import Data

_KEYS: dict[str, Callable[[str], str]] = {
    "participant": plain_text,
    **dict.fromkeys(("condition", "block", "trial", "cue"), label_key),
}


@dataclass(frozen=True)
class Schedule:
    origin: str
    varies_by: list[str]
    row_of: dict[tuple[str, ...], int]
    means: Floats
    """By row and arm. NaN where none is given."""

    def labels(self, name: str) -> list[str]:
        if name not in self.varies_by:
            return []
        return list(dict.fromkeys(key[self.varies_by.index(name)] for key in self.row_of))


def read_schedule(path: Path, task: Task, data: Data | None) -> Schedule:
    if not path.is_file():
        raise DataError(
            f"task.payoffs.schedule: there is no {path}. Paths start from {Path.cwd()}."
        )
    problems, headers = Problems(), {name: name for name in (*_KEYS, "arm", "mean")}
    wanted = Wanted(headers, set(_KEYS), anchor="arm", decimals=("mean",), can_be_named=False)
    cells = read_plain_table(path, wanted, problems, data.encoding if data else "utf-8")
    arm = parse_column(cells, "arm", arm_parser(task), True, problems)
    parse_mean = number_parser(cells, "mean", data.decimal if data else None)
    mean = parse_column(cells, "mean", parse_mean, True, problems)
    problems.raise_if_any()

    varies_by = [name for name in _KEYS if name in cells.columns]
    labels = [
        np.array(list(map(_KEYS[name], cells.columns[name].texts)), object)[
            cells.columns[name].codes
        ]
        for name in varies_by
    ]
    row_of: dict[tuple[str, ...], int] = {}
    keys = zip(*labels, strict=True) if labels else [()] * len(arm)
    rows = np.array([row_of.setdefault(key, len(row_of)) for key in keys])
    cell = rows * len(task.arms) + arm.astype(int) - 1
    means = np.full(len(row_of) * len(task.arms), np.nan)
    means[cell] = mean
    if len(clashes := np.flatnonzero(means[cell] != mean)):
        raise DataError(
            f"{cells.place(int(clashes[0]))}: a later row gives this arm another mean. Remove "
            f"one, or add a column that tells them apart: {', '.join(_KEYS)}."
        )
    return Schedule(str(path), varies_by, row_of, means.reshape(len(row_of), -1))
