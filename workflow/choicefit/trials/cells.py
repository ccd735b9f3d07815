"""Stream every file's rows into compact columns, within the study's exclusions and limits."""

from array import array
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from choicefit.errors import DataError
from choicefit.limits import MAX_PARTICIPANTS, MAX_TRIALS
from choicefit.study.labels import label_key, plain_text
from choicefit.study.schema import Data
from choicefit.trials.formats import Table, open_table
from choicefit.trials.header import Wanted, filter_key, header_key
from choicefit.trials.problems import Problems, quoted
from choicefit.trials.sources import id_from_file_name

Ints = NDArray[np.int32]


class Column:
    """Each distinct text is held, and later parsed, only once."""

    def __init__(self) -> None:
        self._code_of: dict[str, int] = defaultdict(count().__next__)
        self._codes = array("i")

    def append(self, text: str) -> None:
        self._codes.append(self._code_of[text])

    @property
    def texts(self) -> list[str]:
        return list(self._code_of)

    @property
    def codes(self) -> Ints:
        return np.frombuffer(self._codes, np.int32)


class LimitError(DataError):
    """Ends the reading at once."""


@dataclass
class Cells:
    """Every kept row of every file."""

    files: list[Path] = field(default_factory=list)
    file_of_row: "array[int]" = field(default_factory=lambda: array("i"))
    lines: "array[int]" = field(default_factory=lambda: array("i"))
    columns: dict[str, Column] = field(default_factory=dict)
    separators: set[str] = field(default_factory=set)
    excluded: dict[str, str] = field(default_factory=dict)
    """Participants with no kept row, and why."""

    def place(self, row: int) -> str:
        return f"{self.files[self.file_of_row[row]]}, line {self.lines[row]}"


def read_cells(files: list[Path], data: Data, problems: Problems) -> Cells:
    """Raises if any file is unreadable; faults of single rows go into `problems`."""
    reader, unreadable = _Reader(data, problems), False
    for path in files:
        try:
            reader.read(path)
        except LimitError:
            raise
        except DataError as error:
            problems.add("unreadable files", str(error))
            unreadable = True
    if unreadable:
        problems.raise_if_any()
    return reader.finish()


class _Reader:
    def __init__(self, data: Data, problems: Problems) -> None:
        self._data, self._problems = data, problems
        self._cells, self._wanted = Cells(), Wanted.by(data)
        self._trials_of = Counter[str]()
        self._unwanted_people = set(data.exclude_participants)
        self._unwanted_values = {
            filter_key(column): set(map(label_key, values))
            for column, values in data.exclude_rows.items()
        }
        self._matched_values: set[tuple[str, str]] = set()
        self._id, self._label = cache(plain_text), cache(label_key)

    def read(self, path: Path) -> None:
        pattern, cells = self._data.participant_from_file_name, self._cells
        who = id_from_file_name(path, pattern) if pattern else ""
        table = open_table(path, self._data, self._wanted)
        stored = self._columns_for(table, path)
        cells.files.append(path)
        cells.separators.add(table.separator)
        width, people = len(table.header), cells.columns["participant"]
        id_at, choice_at = table.positions.get("participant"), table.positions["choice"]
        choice_header, rows_before = table.header[choice_at], len(cells.lines) + len(cells.excluded)
        for line, row in table.rows:
            if len(row) != width and not self._fit_to_header(row, width, path, line):
                continue
            if row[choice_at] == choice_header and _same_headers(row, table.header):
                continue  # files pasted one below another
            if id_at is not None:
                who = self._id(row[id_at])
            if not any(row[at].strip() for at, _ in stored) and (id_at is None or not who):
                continue
            if self._is_excluded(who, row, table):
                continue
            self._count(who, path, line)
            people.append(who)
            for at, column in stored:
                column.append(row[at])
            cells.file_of_row.append(len(cells.files) - 1)
            cells.lines.append(line)
        if len(cells.lines) + len(cells.excluded) == rows_before and id_at is None:
            cells.excluded.setdefault(who, "their file has no trials")

    def finish(self) -> Cells:
        for who in sorted(self._unwanted_people - set(self._cells.excluded)):
            self._problems.add(
                "unknown ids",
                f"data.exclude_participants: nobody has the id {quoted(who)}. "
                "Correct or remove it.",
            )
        for key, values in self._unwanted_values.items():
            for value in sorted(
                value for value in values if (key, value) not in self._matched_values
            ):
                self._problems.add(
                    "unused values",
                    f"data.{key}: no row has {quoted(value)}. Correct or remove it.",
                )
        for who in (*self._trials_of, ""):
            self._cells.excluded.pop(who, None)
        return self._cells

    def _columns_for(self, table: Table, path: Path) -> list[tuple[int, Column]]:
        names = [name for name in table.positions if name != "participant" and "." not in name]
        columns = self._cells.columns
        if not columns:
            columns.update({name: Column() for name in ("participant", *names)})
        if differing := set(columns) ^ {"participant", *names}:
            name = min(differing)
            raise DataError(
                f"{path} and {self._cells.files[0]}: only one has a {name} column. Give it to "
                f"both, or set data.columns.{name} to null."
            )
        return [(table.positions[name], columns[name]) for name in names]

    def _fit_to_header(self, row: list[str], width: int, path: Path, line: int) -> bool:
        if any(cell.strip() for cell in row[width:]):
            self._problems.add(
                "long rows",
                f"{path}, line {line}: has {len(row)} cells, but the header has {width}. Put "
                "quotation marks around cells that hold the separator, such as decimal commas.",
            )
            return False
        row += [""] * (width - len(row))
        return True

    def _is_excluded(self, who: str, row: list[str], table: Table) -> bool:
        reason = ""
        for key, values in self._unwanted_values.items():
            if (value := self._label(row[table.positions[key]])) in values:
                self._matched_values.add((key, value))
                reason = "data.exclude_rows leaves out all their rows"
        if who in self._unwanted_people:
            reason = "listed in data.exclude_participants"
        if reason:
            self._cells.excluded[who] = reason
        return bool(reason)

    def _count(self, who: str, path: Path, line: int) -> None:
        self._trials_of[who] += 1
        if self._trials_of[who] > MAX_TRIALS:
            raise LimitError(
                f"{path}, line {line}: participant {quoted(who)} passes the limit of "
                f"{MAX_TRIALS:,} trials. Check the ids, or leave rows out with data.exclude_rows."
            )
        if len(self._trials_of) > MAX_PARTICIPANTS:
            raise LimitError(
                f"{path}, line {line}: the study passes the limit of {MAX_PARTICIPANTS:,} "
                "participants. Check the ids, or split the study."
            )


def _same_headers(row: list[str], header: list[str]) -> bool:
    # The first cell of a pasted file may start with its byte-order mark.
    return [header_key(cell.lstrip("\ufeff")) for cell in row] == list(map(header_key, header))
