"""Find each participant's rows in a table of people, or in the trial files."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from choicefit.errors import DataError
from choicefit.reading.cells import Cells
from choicefit.reading.exclusions import RowRule, row_rules
from choicefit.reading.header import Wanted
from choicefit.reading.numbers import cell_parser
from choicefit.reading.plain_table import read_plain_table
from choicefit.reading.problems import Problems, quoted
from choicefit.reading.reader import read_cells
from choicefit.reading.sources import trial_files
from choicefit.study.covariates import Covariates
from choicefit.study.labels import BLANKS, label_key, plain_text
from choicefit.study.trial_files import Data
from choicefit.words import listed


def column_of(name: str) -> str:
    """A covariate's key among the cells."""
    return f"covariate {name}"


@dataclass
class People:
    cells: Cells
    rows: dict[str, dict[str, int]] = field(default_factory=dict)
    """By covariate, and participant who stays: the row that has their value."""
    left_out: dict[str, str] = field(default_factory=dict)
    """Each with the reason."""
    strangers: list[str] = field(default_factory=list)
    """The table's ids that are no participant's."""


def read_people(keys: Covariates, data: Data, ids: Collection[str], problems: Problems) -> People:
    cells, rules = _cells(keys, data, problems), row_rules(keys)
    rows_of, strangers = _rows_by_participant(cells, ids)
    people = People(cells, {name: {} for name in keys.columns}, strangers=strangers)
    for rule in rules:
        present = set(map(label_key, cells.columns[column_of(rule.column)].texts))
        for value in sorted(rule.values - present):
            words = f"covariates.{rule.key}: no row has {quoted(value)}. Correct or remove it."
            problems.add("settings that match nothing", words)
    names = list(dict.fromkeys([*keys.columns, *(rule.column for rule in rules)]))
    values = {name: _Values(cells, name, problems) for name in names}
    parse = cell_parser(keys.decimal, min(cells.separators))
    for who in ids:
        own = {name: values[name].of(who, rows_of.get(who, [])) for name in names}
        blank = [name for name in keys.columns if own[name][0] in BLANKS]
        if who not in rows_of:
            people.left_out[who] = "has no row in the table of covariates"
        elif not all(
            _passes(rule, values[rule.column].text(own[rule.column][1]), parse) for rule in rules
        ):
            people.left_out[who] = "left out by covariates.include_rows or exclude_rows"
        elif blank:
            people.left_out[who] = f"has a blank for {listed(blank)}"
            if keys.blank == "error":
                where = f"{cells.place(rows_of[who][0])}: participant {quoted(who)}"
                problems.add("blanks", f"{where} {people.left_out[who]}. Fill it in, or {_LEAVE}.")
        else:
            for name in keys.columns:
                people.rows[name][who] = own[name][1]
    if (absent := [who for who in ids if who not in rows_of]) and keys.blank == "error":
        others = f" Its ids that match nobody are {_few(strangers)}." if strangers else ""
        words = f"{cells.files[0]} has no row for {_few(absent)}.{others}"
        problems.add("absent people", f"{words} Correct the ids, add the rows, or {_LEAVE}.")
    return people


_LEAVE = "set covariates.blank to leave_out"


def _passes(rule: RowRule, cell: str, parse: Callable[[str], float]) -> bool:
    return rule.matches(cell, label_key(cell), parse) == rule.keeps


def _few(ids: list[str]) -> str:
    return listed(list(map(quoted, ids)), 10)


def _cells(keys: Covariates, data: Data, problems: Problems) -> Cells:
    names = [*keys.columns, *(rule.column for rule in row_rules(keys))]
    headers = {column_of(name): name for name in names}
    if not keys.path:
        return read_cells(trial_files(data), data, Problems(), headers)
    with under_covariates():
        path, *others = trial_files(keys)
        if others:
            raise DataError(f"data.path: names {1 + len(others)} files. Merge them into one.")
        headers["participant"] = keys.participant or data.columns.participant
        wanted = Wanted(headers, set(), "participant", decimals=tuple(map(column_of, names)))
        return read_plain_table(path, wanted, problems, keys.encoding, keys.sheet)


@contextmanager
def under_covariates() -> Iterator[None]:
    """A reader's advice names the keys of `data`, which `covariates` has too."""
    try:
        yield
    except DataError as error:
        words = re.sub(
            r"\bdata\.(?:columns\.)?(?=(path|sha256|encoding|sheet|decimal|participant)\b)",
            "covariates.",
            str(error),
        )
        raise DataError(words.replace(", or set data.participant_from_file_name", "")) from None


def _rows_by_participant(
    cells: Cells, ids: Collection[str]
) -> tuple[dict[str, list[int]], list[str]]:
    """A spreadsheet turns 007 into 7, so an id also matches the only one that is alike."""
    column, by_id, alike = cells.columns["participant"], defaultdict(list), defaultdict(list)
    texts = list(map(plain_text, column.texts))
    for row, code in enumerate(column.codes.tolist()):
        by_id[texts[code]].append(row)
    found = {who: by_id.pop(who) for who in ids if who in by_id}
    unmatched = [who for who in ids if who not in found]
    for who in (*unmatched, *by_id):
        alike[label_key(who)].append(who)
    for who in unmatched:
        if len(pair := alike[label_key(who)]) == 2 and pair[1] in by_id:
            found[who] = by_id.pop(pair[1])
    return found, list(filter(None, by_id))


class _Values:
    """One column. A person may have several rows, which must agree or be blank."""

    def __init__(self, cells: Cells, name: str, problems: Problems) -> None:
        self._cells, self._name, self._problems = cells, name, problems
        column = cells.columns[column_of(name)]
        self._codes, self._texts = column.codes, column.texts
        self._keys = list(map(label_key, self._texts))

    def text(self, row: int) -> str:
        return self._texts[int(self._codes[row])]

    def of(self, who: str, rows: list[int]) -> tuple[str, int]:
        """Their value's label_key, and its row."""
        codes, firsts = np.unique(self._codes[rows], return_index=True)
        row_of = {self._keys[code]: rows[at] for code, at in zip(codes, firsts, strict=True)}
        filled = [(key, row) for key, row in row_of.items() if key not in BLANKS]
        if len(filled) > 1:
            self._problems.add(
                "people with two values",
                f"{self._cells.place(filled[1][1])}: participant {quoted(who)} has another "
                f"{self._name} than at {self._cells.place(filled[0][1])}. A covariate has one "
                "value for each person. For visits, see data.columns.condition.",
            )
        return next(iter(filled or row_of.items()), ("", -1))
