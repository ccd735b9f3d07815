"""Stream every file's rows into compact columns, within the study's exclusions and limits."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from pathlib import Path

import numpy as np

from choicefit.arrays import Ints, Mask
from choicefit.errors import DataError
from choicefit.limits import MAX_PARTICIPANTS, MAX_TRIALS
from choicefit.reading.exclusions import Exclusions, is_row_rule
from choicefit.reading.formats import Rows, Table, open_table
from choicefit.reading.header import Wanted, header_key
from choicefit.reading.problems import Problems, quoted
from choicefit.reading.sources import cells_from_file_name
from choicefit.study.labels import BLANKS, label_key, plain_text
from choicefit.study.trial_files import Data

_NO_TRIALS = "has no trials"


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
    ignored_columns: dict[str, None] = field(default_factory=dict)
    excluded: dict[str, str] = field(default_factory=dict)
    """Participants with no kept row, and why."""

    def blanks(self, name: str) -> Mask:
        column = self.columns[name]
        return np.array([label_key(text) in BLANKS for text in column.texts])[column.codes]

    def place(self, row: int) -> str:
        return f"{self.files[self.file_of_row[row]]}, line {self.lines[row]}"


def read_cells(
    files: list[Path], data: Data, problems: Problems, further: Mapping[str, str] | None = None
) -> Cells:
    """Raises if any file is unreadable; faults of single rows go into `problems`."""
    reader, unreadable = _Reader(data, Wanted.by(data, further or {}), problems), False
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
    def __init__(self, data: Data, wanted: Wanted, problems: Problems) -> None:
        self._data, self._problems = data, problems
        self._cells, self._wanted = Cells(), wanted
        self._exclusions = Exclusions(data)
        self._trials_of = Counter[str]()
        self._id = cache(plain_text)

    def read(self, path: Path) -> None:
        pattern, cells = self._data.participant_from_file_name, self._cells
        named = cells_from_file_name(path, pattern) if pattern else {}
        table = open_table(path, self._wanted, self._data.encoding, self._data.sheet)
        # What the file's name gives is put after each row's own cells.
        positions = table.positions | {
            name: len(table.header) + at for at, name in enumerate(named)
        }
        stored, id_at = self._columns_for(positions, path), positions["participant"]
        cells.files.append(path)
        cells.separators.add(table.separator)
        cells.ignored_columns.update(dict.fromkeys(filter(None, table.ignored)))
        if named:
            cells.excluded.setdefault(named["participant"], _NO_TRIALS)
        for line, row in full_rows(table, self._wanted, path, self._problems):
            row += named.values()
            who = row[id_at] = self._id(row[id_at])
            reason = self._exclusions.reason(who, row, positions)
            if reason or _is_no_trial(row, positions):
                cells.excluded[who] = reason or _NO_TRIALS
                continue
            self._count(who, path, line)
            for at, column in stored:
                column.append(row[at])
            cells.file_of_row.append(len(cells.files) - 1)
            cells.lines.append(line)

    def finish(self) -> Cells:
        for message in self._exclusions.unused():
            self._problems.add("settings that match nothing", message)
        for who in (*self._trials_of, ""):
            self._cells.excluded.pop(who, None)
        return self._cells

    def _columns_for(self, positions: dict[str, int], path: Path) -> list[tuple[int, Column]]:
        names = [name for name in positions if not is_row_rule(name)]
        columns = self._cells.columns
        if not columns:
            columns.update({name: Column() for name in names})
        if differing := set(columns) ^ set(names):
            name = min(differing)
            raise DataError(
                f"{path} and {self._cells.files[0]}: only one has a {name} column. Give it to "
                f"both, or set data.columns.{name} to null."
            )
        return [(positions[name], columns[name]) for name in names]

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


def full_rows(table: Table, wanted: Wanted, path: Path, problems: Problems) -> Rows:
    """As wide as the header, and neither empty nor the header again."""
    width, anchor_at = len(table.header), table.positions[wanted.anchor]
    trial_at = table.positions.get("trial", 0)
    for line, row in table.rows:
        if len(row) != width:
            if any(cell.strip() for cell in row[width:]):
                problems.add(
                    "long rows",
                    f"{path}, line {line}: has {len(row)} cells, but the header has {width}. "
                    "Put quotation marks around cells that hold the separator, such as "
                    "decimal commas.",
                )
                continue
            if trial_at < len(row) <= anchor_at and row[trial_at].strip():
                problems.add(
                    "short rows",
                    f"{path}, line {line}: ends before its {wanted.anchor}. Check that the file is "
                    "whole and its quotation marks are closed, and complete the row.",
                )
            row = (row + [""] * width)[:width]
        is_header = row[anchor_at] == table.header[anchor_at] and _same_headers(row, table.header)
        if any(map(str.strip, row)) and not is_header:
            yield line, row


def _same_headers(row: list[str], header: list[str]) -> bool:
    # The first cell of a pasted file may start with its byte-order mark.
    return [header_key(cell.lstrip("\ufeff")) for cell in row] == list(map(header_key, header))


def _is_no_trial(row: list[str], positions: dict[str, int]) -> bool:
    """Such as an instruction screen or a footer. A missed trial still has its number."""
    return "trial" in positions and all(
        row[positions[name]].strip().lower() in BLANKS for name in ("trial", "choice", "reward")
    )
