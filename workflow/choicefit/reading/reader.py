"""Stream every file's rows into compact columns, within the study's exclusions and limits."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from choicefit.errors import DataError
from choicefit.limits import MAX_PARTICIPANTS, MAX_TRIALS
from choicefit.reading.cells import Cells, Column
from choicefit.reading.derive import Derivation
from choicefit.reading.exclusions import LISTED, Exclusions
from choicefit.reading.formats import SAMPLED_ROWS, open_tables
from choicefit.reading.header import (
    MissingColumnsError,
    Wanted,
    header_key,
    is_only_consulted,
    named_headers,
)
from choicefit.reading.numbers import cell_parser
from choicefit.reading.problems import Problems, quoted
from choicefit.reading.sources import cells_from_file_name, cells_from_name
from choicefit.reading.table import Rows, Table, long_row
from choicefit.study.labels import BLANKS, plain_text
from choicefit.study.trial_files import Data

_NO_TRIALS = "has no trials"
_SAMPLED_CELLS = 1_000_000
_ABORTED = 20
_ANY_TABLE = Wanted({}, set())


class LimitError(DataError):
    """Ends the reading at once."""


def read_cells(
    files: list[Path],
    data: Data,
    problems: Problems,
    further: Mapping[str, str] | None = None,
    every_cell: bool = False,
) -> Cells:
    """Raises if any file is unreadable; faults of single rows go into `problems`."""
    reader, unreadable = _Reader(data, further or {}, problems, every_cell), False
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
    def __init__(
        self, data: Data, further: Mapping[str, str], problems: Problems, every_cell: bool
    ) -> None:
        self._data, self._problems, self._cells = data, problems, Cells()
        self._wanted = replace(Wanted.by(data, further), every_cell=every_cell)
        self._headers = named_headers(data, further)
        self._exclusions = Exclusions(data)
        self._trials_of = Counter[str]()
        self._long_but_unread: dict[str, MissingColumnsError] = {}
        self._aborted: list[MissingColumnsError] = []
        self._id = cache(plain_text)

    def read(self, path: Path) -> None:
        data, pattern = self._data, self._data.participant_from_file_name
        named = cells_from_file_name(path, pattern) if pattern else {}
        try:
            tables = open_tables(path, self._wanted, data.encoding, data.sheet)
        except MissingColumnsError as error:
            self._leave_out(path, named.get("participant"), error)
            return
        self._cells.files.append(path)
        for table in tables:
            self._read(path, table, named | cells_from_name(table.sheet, data.sheet or ""))

    def _read(self, path: Path, table: Table, named: dict[str, str]) -> None:
        """What a name gives is put after each row's own cells, and what is derived after that."""
        cells, width = self._cells, len(table.header)
        parse = cell_parser(self._data.decimal, table.separator)
        derivation = Derivation(self._data.derive, table.positions, width + len(named), parse)
        positions = table.positions | {name: width + at for at, name in enumerate(named)}
        for ours, theirs in self._headers.items():
            if header_key(theirs) in derivation.places:
                positions[ours] = derivation.places[header_key(theirs)]
        stored, id_at = self._columns_for(positions, path), positions["participant"]
        cells.separators.add(table.separator)
        cells.ignored_columns.update(dict.fromkeys(filter(None, table.ignored)))
        if "participant" in named:
            cells.excluded.setdefault(named["participant"], _NO_TRIALS)
        cells.places.append(
            f'{path}, sheet "{table.sheet}"' if "{id}" in (self._data.sheet or "") else str(path)
        )
        sampled = np.inf if self._wanted.every_cell else min(SAMPLED_ROWS, _SAMPLED_CELLS / width)
        added = [*named, *self._data.derive] if self._wanted.every_cell else []
        header = [*table.header, *added]
        for line, row in full_rows(table, self._wanted, path, self._problems):
            row += named.values()
            derivation.extend(row)
            who = row[id_at] = self._id(row[id_at])
            reason = self._exclusions.reason(who, row, positions, parse)
            if reason or _is_no_trial(row, positions):
                cells.excluded[who] = reason or _NO_TRIALS
                continue
            self._count(who, path, line)
            for at, column in stored:
                column.append(row[at])
            if len(cells.sample) == len(cells.lines) < sampled:
                cells.sample.append((header, row))
            cells.file_of_row.append(len(cells.places) - 1)
            cells.lines.append(line)

    def _leave_out(self, path: Path, who: str | None, error: MissingColumnsError) -> None:
        """A session that was ended early leaves a file without the trials' columns."""
        data, ids = self._data, [who] if who else []
        wanted = Wanted({"participant": data.columns.participant}, set(), "participant")
        rows = 0
        with suppress(MissingColumnsError):
            table, *_ = open_tables(path, _ANY_TABLE if who else wanted, data.encoding, data.sheet)
            at = table.positions.get("participant", 0)
            found = [self._id(row[at]) for _, row in table.rows if len(row) > at]
            rows, ids = len(found), ids or list(filter(None, dict.fromkeys(found)))
        is_unknown = not ids and path.stat().st_size
        if ids and all(map(self._exclusions.names, ids)):
            reason = LISTED
        elif rows < (data.min_trials or 0) and not is_unknown:
            reason = f"{path} has no trials"
            if rows >= _ABORTED:
                self._long_but_unread |= dict.fromkeys(ids, error)
        elif rows < _ABORTED and not is_unknown:
            raise DataError(
                f"{error} If the session was ended early, set data.min_trials above "
                f"{max(rows, 2)} to leave it out."
            )
        else:
            raise error
        self._cells.excluded.update(dict.fromkeys(ids or [path.name], reason))
        self._aborted.append(error)

    def finish(self) -> Cells:
        if not self._cells.files:
            raise DataError(str(self._aborted[0]))
        for who, error in self._long_but_unread.items():
            if who in self._trials_of:  # who would stay in the study, less one of their runs
                raise error
        for message in self._exclusions.unused():
            self._problems.add("settings that match nothing", message)
        for who in (*self._trials_of, ""):
            self._cells.excluded.pop(who, None)
        return self._cells

    def _columns_for(self, positions: dict[str, int], path: Path) -> list[tuple[int, Column]]:
        names = [name for name in positions if not is_only_consulted(name)]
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
                problems.add("long rows", long_row(path, line, len(row), width))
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
