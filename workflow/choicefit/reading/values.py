"""Turn each column's text into numbers, noting every cell that cannot be."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from choicefit.arrays import Floats, Ints, Mask
from choicefit.reading.cells import Cells, Column
from choicefit.reading.numbers import (
    MARKS,
    AmbiguousNumberError,
    WrongMarkError,
    decimal_mark,
    parse_number,
)
from choicefit.reading.problems import Problems, quoted
from choicefit.reading.table import MISFIT
from choicefit.study.labels import BLANKS, label_key
from choicefit.study.trial_files import Arms, Data


@dataclass(frozen=True)
class Values:
    """One entry a row. NaN marks a cell that is blank or was refused."""

    choice: Floats
    """From 1, or 0 on a missed trial."""
    reward: Floats
    forced: Mask
    trial: Floats
    block: Ints
    """Equal for equal labels."""
    block_number: Floats
    """NaN for a label that is text."""
    offered: Ints
    """As in Trials."""


class CellError(Exception):
    """What is wrong with a cell, and what to do, in words that follow its column and value."""


def parse_values(
    cells: Cells, data: Data, task: Arms, problems: Problems, is_own: Mask | bool = True
) -> Values:
    """A row that is not the participant's own, as they only watched, counts as missed."""

    def parsed(name: str, parse: Callable[[str], float], needed: Mask | bool) -> Floats:
        if name not in cells.columns:
            return np.zeros(len(cells.lines))
        return parse_column(cells, name, parse, needed, problems)

    choice = np.where(is_own, parsed("choice", choice_parser(cells, data, task), is_own), 0)
    played = choice != 0
    parsed("participant", _id_check, played)
    trial = parsed("trial", whole_number_parser, played)
    parsed("block", label_check, played)
    parsed("condition", label_check, played)
    offered = _offered(cells, task, choice, problems)
    is_sole_offer = np.count_nonzero(offered, axis=1) == 1
    has_reward = played & ~cells.blanks("reward") if data.blank_reward == "no_feedback" else played
    block, block_number = _blocks(cells.columns.get("block"), len(choice))
    return Values(
        choice=choice,
        reward=parsed("reward", number_parser(cells, "reward", data.decimal), has_reward),
        forced=(parsed("forced", _truth, played) == 1) | is_sole_offer,
        trial=trial if "trial" in cells.columns else np.arange(len(choice), dtype=float),
        block=block,
        block_number=block_number,
        offered=offered,
    )


def parse_column(
    cells: Cells, name: str, parse: Callable[[str], float], needed: Mask | bool, problems: Problems
) -> Floats:
    """Each faulty value is reported once, at its first line."""
    column = cells.columns[name]
    texts, faults = column.texts, {}
    by_code = np.full(len(texts), math.nan)
    for code, text in enumerate(texts):
        try:
            by_code[code] = parse(text)
        except CellError as fault:
            faults[code] = str(fault)
    values: Floats = by_code[column.codes]
    rows = np.flatnonzero(np.isnan(values) & needed)
    codes, firsts, counts = np.unique(column.codes[rows], return_index=True, return_counts=True)
    for code, row, count in zip(codes.tolist(), rows[firsts].tolist(), counts, strict=True):
        also = f" (and {count - 1:,} more like it)" if count > 1 else ""
        message = f"{cells.place(row)}{also}: {name} {quoted(texts[code])} {faults[code]}"
        problems.add(f"faulty {name} values", message)
    return values


def choice_parser(cells: Cells, data: Data, task: Arms) -> Callable[[str], float]:
    number_of = dict.fromkeys(BLANKS | set(map(label_key, data.missed)), 0)
    number_of |= {label_key(arm): number for number, arm in enumerate(task.arms, 1)}
    last_is_chosen = label_key(task.arms[-1]) in map(label_key, cells.columns["choice"].texts)

    def parse(text: str) -> float:
        _refuse_error(text)
        if (number := number_of.get(label_key(text))) is None:
            remedy = (
                "Correct it, list the arms' labels in task.arms or, if it marks a missed trial, "
                "add it to data.missed."
            )
            if label_key(text) == "0" and task.arms[0] == "1" and not last_is_chosen:
                remedy = (
                    "The arms seem to count from 0: list their labels in task.arms, as in [0, 1]."
                )
            raise CellError(f"is not one of the arms {task.arms_in_brief}. {remedy}")
        return number

    return parse


def arm_parser(task: Arms, may_be_blank: bool = False) -> Callable[[str], float]:
    number_of = dict.fromkeys(BLANKS if may_be_blank else (), 0)
    number_of |= {label_key(arm): number for number, arm in enumerate(task.arms, 1)}

    def parse(text: str) -> float:
        if (number := number_of.get(label_key(text))) is None:
            raise CellError(
                f"is not one of the arms {task.arms_in_brief}. Correct it, or task.arms."
            )
        return number

    return parse


def _offered(cells: Cells, task: Arms, choice: Floats, problems: Problems) -> Ints:
    names = [name for name in cells.columns if name.startswith("offered[")]
    if not names:
        return np.empty((len(choice), 0), np.int32)
    parse = arm_parser(task, may_be_blank=True)
    arms = np.column_stack([parse_column(cells, n, parse, choice != 0, problems) for n in names])
    is_absent = (choice > 0) & (arms != choice[:, None]).all(axis=1) & ~np.isnan(arms).any(axis=1)
    for row in np.flatnonzero(is_absent).tolist():
        problems.add(
            "choices that were not on offer",
            f"{cells.place(row)}: the chosen arm is in none of data.columns.offered. The choice "
            "must name the arm itself. For a side of the screen, see data.derive.",
        )
    arms = -np.sort(-np.nan_to_num(arms), axis=1)
    arms[:, 1:][np.diff(arms, axis=1) == 0] = 0  # an arm that is shown twice
    return np.asarray(-np.sort(-arms, axis=1), np.int32)


def number_parser(cells: Cells, name: str, decimal: str | None) -> Callable[[str], float]:
    stated = MARKS[decimal]
    mark = stated or decimal_mark(cells.columns[name].texts, cells.separators)

    def parse(text: str) -> float:
        try:
            return parse_number(text, mark, mark_is_stated=bool(stated))
        except AmbiguousNumberError:
            raise CellError(
                "could be a decimal or be in thousands. Set data.decimal to point or comma."
            ) from None
        except WrongMarkError:
            raise CellError("has another decimal mark than data.decimal. Correct one.") from None
        except ValueError:
            if name == "reward" and label_key(text) in BLANKS:
                raise CellError(
                    "leaves a choice without a reward. Fill it in, or blank the choice to make "
                    "the trial a missed one. If no feedback was shown, set data.blank_reward to "
                    "no_feedback."
                ) from None
            raise CellError(
                "is not a number. Correct it. For trials, data.derive can say what it stands for."
            ) from None

    return parse


def _refuse_error(text: str) -> None:
    if text == MISFIT:
        raise CellError("stands for this column in the file. Give it one value for each trial.")
    if re.fullmatch(r"#[A-Z/0 ]+[!?]", text.strip()):
        raise CellError(
            "is a spreadsheet's error, or a formula that was never calculated. Mend it."
        )


def _id_check(text: str) -> float:
    if not text:
        raise CellError("is blank. Give every row its participant's id.")
    _refuse_error(text)
    return 0


def label_check(text: str) -> float:
    if label_key(text) in BLANKS:
        raise CellError("is blank. Fill it in, or leave the row out with data.exclude_rows.")
    _refuse_error(text)
    return 0


def whole_number_parser(text: str) -> float:
    if math.isnan(number := _whole_number(text)):
        raise CellError("is not a whole number. Correct it, or change data.columns.")
    return number


def _truth(text: str) -> float:
    key = label_key(text)
    if key not in BLANKS | {"0", "1", "no", "yes"}:
        raise CellError("is neither true nor false. Write 1 or TRUE on forced trials.")
    return key in ("1", "yes")


def _blocks(column: Column | None, rows: int) -> tuple[Ints, Floats]:
    if column is None:
        return np.zeros(rows, np.int32), np.zeros(rows)
    first_code: dict[str, int] = {}
    same = [first_code.setdefault(label_key(text), at) for at, text in enumerate(column.texts)]
    numbers = np.array([_whole_number(text) for text in column.texts])
    return np.array(same, np.int32)[column.codes], numbers[column.codes]


def _whole_number(text: str) -> float:
    key = label_key(text)
    if re.fullmatch(r"[1-9]\d?,\d{3}", key):  # a spreadsheet's 1,000
        key = key.replace(",", "")
    return float(key) if re.fullmatch(r"-?\d{1,15}", key) else math.nan
