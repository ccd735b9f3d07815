"""Read what a trial has beside its choice and its reward: see Trials.columns."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from choicefit.arrays import Floats, Mask
from choicefit.errors import DataError
from choicefit.kinds.bandit.study.schema import BanditData, Task
from choicefit.kinds.bandit.study.submodel import SubModel
from choicefit.kinds.bandit.trials.trials import CUE, FORGONE, columns_seen
from choicefit.limits import MAX_CUES
from choicefit.reading.cells import Cells, Column
from choicefit.reading.problems import Problems
from choicefit.reading.values import Values, label_check, number_parser, parse_column
from choicefit.study.labels import in_natural_order, label_key, spellings


@dataclass(frozen=True)
class FurtherColumns:
    values: dict[str, Floats]
    """An entry for each row."""
    labels: dict[str, list[str]]
    """By the column's name, in the order of their numbers."""


def column_keys(
    data: BanditData, models: Collection[SubModel], grouping: Collection[str]
) -> list[str]:
    keys = [key for key in (CUE, FORGONE) if name_of(key) in data.columns.wanted]
    keys += [key for model in models for key in columns_seen(model)]
    return list(dict.fromkeys([*keys, *(f"label {name}" for name in grouping)]))


def name_of(key: str) -> str:
    return key.partition(" ")[2]


def parse_further(
    keys: list[str], cells: Cells, values: Values, data: BanditData, task: Task, problems: Problems
) -> FurtherColumns:
    played, has_feedback = values.choice != 0, (values.choice != 0) & ~cells.blanks("reward")
    parsed, labels = {}, {}
    for key in keys:
        role, _, name = key.partition(" ")
        if role == "label":
            parse_column(cells, name, label_check, played, problems)
            labels[name], parsed[key] = _numbered_labels(cells.columns[name], played)
            continue
        needed = played if role == "number" else has_feedback
        if key == FORGONE:
            needed = played & ~cells.blanks(name)
        numbers = parse_column(
            cells, name, number_parser(cells, name, data.decimal), needed, problems
        )
        unit = task.reward_unit if role == "outcome" else 1
        parsed[key] = np.where(needed, numbers / unit + 0.0, np.nan)  # adding 0 makes -0 plain 0
    if FORGONE in parsed:
        _check_forgone(parsed[FORGONE] * task.reward_unit, cells, values, task, problems)
    if CUE in parsed and len(labels["cue"]) > MAX_CUES:
        raise DataError(
            f"data.columns.cue: has {len(labels['cue']):,} values, and the limit is {MAX_CUES:,}. "
            "Check that it names the right column."
        )
    return FurtherColumns(parsed, labels)


def _numbered_labels(column: Column, played: Mask) -> tuple[list[str], Floats]:
    """One label for "Left" and "left"."""
    texts = column.texts
    spelling = in_natural_order(spellings(texts[code] for code in np.unique(column.codes[played])))
    number_of = {key: number for number, key in enumerate(spelling, 1)}
    by_code = np.array([number_of.get(label_key(text), 0) for text in texts], float)
    return list(spelling.values()), by_code[column.codes]


def _check_forgone(
    forgone: Floats, cells: Cells, values: Values, task: Task, problems: Problems
) -> None:
    n_offered = np.count_nonzero(values.offered, axis=1) if values.offered.size else len(task.arms)
    largest = np.nanmax(np.abs(values.reward), initial=0)
    faults = {
        "needs exactly two arms on offer, to say whose it is. See data.columns.offered": n_offered
        != 2,
        "stands beside a blank reward. Fill in both, or neither": cells.blanks("reward"),
        "is far larger than any reward. If it is a code for none, blank it": np.abs(forgone)
        > 20 * largest,
    }
    for fault, is_faulty in faults.items():
        if len(rows := np.flatnonzero(is_faulty & ~np.isnan(forgone))):
            also = f" (and {len(rows) - 1:,} more like it)" if len(rows) > 1 else ""
            problems.add(fault, f"{cells.place(int(rows[0]))}{also}: the forgone outcome {fault}.")
