"""What the arms give, by any of participant, condition, block, trial and cue."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from choicefit.arrays import Floats
from choicefit.errors import DataError
from choicefit.kinds.bandit.study.schema import Task
from choicefit.kinds.bandit.trials.lotteries import REWARD, STATE, Indices, Lotteries
from choicefit.reading.cells import Cells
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
    lotteries: Lotteries
    """A situation for each row, before any noise. A state is its place in `states`."""
    states: list[str] = field(default_factory=list)

    def labels(self, name: str) -> list[str]:
        if name not in self.varies_by:
            return []
        return list(dict.fromkeys(key[self.varies_by.index(name)] for key in self.row_of))


def read_schedule(path: Path, task: Task, data: Data | None, outcomes: Collection[str]) -> Schedule:
    if not path.is_file():
        raise DataError(
            f"task.payoffs.schedule: there is no {path}. Paths start from {Path.cwd()}."
        )
    numbers, problems = ("mean", "chance", *outcomes), Problems()
    headers = {name: name for name in (*_KEYS, "arm", STATE, *numbers)}
    wanted = Wanted(headers, {*_KEYS, "chance", STATE}, "arm", numbers, can_be_named=False)
    cells = read_plain_table(path, wanted, problems, data.encoding if data else "utf-8")
    arm = parse_column(cells, "arm", arm_parser(task), True, problems)
    prizes = {
        name: parse_column(
            cells, name, number_parser(cells, name, data.decimal if data else None), True, problems
        )
        for name in numbers
        if name in cells.columns
    }
    problems.raise_if_any()

    def keys_of(name: str) -> list[str]:
        column = cells.columns[name]
        return list(
            np.array(list(map(_KEYS.get(name, label_key), column.texts)), object)[column.codes]
        )

    varies_by = [name for name in _KEYS if name in cells.columns]
    row_of = dict[tuple[str, ...], int]()
    keys = zip(*map(keys_of, varies_by), strict=True) if varies_by else [()] * len(arm)
    cell = (
        np.array([row_of.setdefault(key, len(row_of)) for key in keys]) * len(task.arms)
        + arm.astype(int)
        - 1
    )
    states, prizes[REWARD] = [], prizes.pop("mean")
    if STATE in cells.columns:
        labels, places = np.unique(keys_of(STATE), return_inverse=True)
        states, prizes[STATE] = labels.tolist(), places.astype(float)
    chance = prizes.pop("chance", None)
    kept = _without_repeats(cells, cell, prizes) if chance is None else np.arange(len(cell))
    chance = np.ones(len(cell)) if chance is None else _checked_chances(cells, cell, chance)
    lotteries = Lotteries.of(
        cell[kept],
        (len(row_of), len(task.arms)),
        chance[kept],
        {name: each[kept] for name, each in prizes.items()},
    )
    return Schedule(str(path), varies_by, row_of, lotteries, states)


def _without_repeats(cells: Cells, cell: Indices, prizes: dict[str, Floats]) -> Indices:
    _, firsts, which = np.unique(cell, return_index=True, return_inverse=True)
    for values in prizes.values():
        if len(clashes := firsts[which][values != values[firsts][which]]):
            raise DataError(
                f"{cells.place(int(clashes[0]))}: a later row gives this arm another mean. Remove "
                "one, give each a chance, or add a column that tells them apart: "
                f"{', '.join(_KEYS)}."
            )
    return firsts


def _checked_chances(cells: Cells, cell: Indices, chance: Floats) -> Floats:
    totals = np.bincount(cell, chance)[cell]
    if len(faulty := np.flatnonzero((np.abs(totals - 1) > 0.011) | (chance < 0))):
        raise DataError(
            f"{cells.place(int(faulty[0]))}: this arm's chances add up to {totals[faulty[0]]:.3g}. "
            "They must be from 0 to 1, and add up to 1."
        )
    return np.asarray(chance / totals)
