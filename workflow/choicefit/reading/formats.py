"""Rows of text from a CSV, TSV, Excel or Parquet file."""

import csv
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from choicefit.errors import DataError
from choicefit.reading.header import ROWS_ABOVE_HEADER, Wanted
from choicefit.study.labels import label_key

Rows = Iterator[tuple[int, list[str]]]
"""Each with its line number."""

csv.field_size_limit(2**28)  # extra columns can hold whole pages or recordings


@dataclass(frozen=True)
class Table:
    positions: dict[str, int]
    header: list[str]
    rows: Rows
    separator: str = ""
    unread: Sequence[str] = ()
    """The file's columns that are not in `header`."""

    @property
    def ignored(self) -> list[str]:
        used = self.positions.values()
        return [*(name for at, name in enumerate(self.header) if at not in used), *self.unread]


def open_table(path: Path, wanted: Wanted, encoding: str, sheet: str | None) -> Table:
    suffix = path.suffix.lower()
    if suffix in (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"):
        return _workbook_table(path, sheet, wanted)
    if suffix in (".parquet", ".pq"):
        return _parquet_table(path, wanted)
    return _text_table(path, encoding, wanted)


def _text_table(path: Path, encoding: str, wanted: Wanted) -> Table:
    lines = _lines(path, encoding)
    top = list(islice(lines, ROWS_ABOVE_HEADER + 1))
    if not top:
        raise DataError(f"{path} is empty. Remove it from the study file.")
    (at, separator), _ = wanted.best_row(
        ((at, separator), next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
        for at, line in enumerate(top)
        for separator in ",;\t|"
    )
    reader = csv.reader(chain(top[at:], lines), delimiter=separator, skipinitialspace=True)
    header = next(reader)
    positions = wanted.positions(header, path, at + 1)

    numeric = next((positions[n] for n in ("trial", *wanted.decimals) if n in positions), 0)
    last = max(positions.values())

    def rows() -> Rows:
        line = at + reader.line_num + 1
        for row in reader:
            next_line = at + reader.line_num + 1
            if next_line > line + 1 and _holds_trials(
                separator.join(row), separator, numeric, last
            ):
                raise DataError(
                    f'{path}, line {line}: a quotation mark (") opens a cell that swallows the '
                    "rows below. Close it or remove it."
                )
            yield line, row
            line = next_line

    return Table(positions, header, rows(), separator)


def _lines(path: Path, encoding: str) -> Iterator[str]:
    with path.open(encoding="utf-8-sig" if encoding == "utf-8" else encoding, newline="") as file:
        try:
            yield from file
        except UnicodeError:
            raise DataError(
                f"{path} is not {encoding} text. Save it as UTF-8, or name its encoding in "
                "data.encoding, such as cp1252, shift_jis or utf-16."
            ) from None


def _holds_trials(text: str, separator: str, numeric: int, last: int) -> bool:
    """Whether a later line of a row that spans several looks like a trial of its own."""
    return any(
        len(cells) > last and label_key(cells[numeric]).lstrip("-")[:1].isdigit()
        for cells in (line.split(separator) for line in text.splitlines()[1:])
    )


def _workbook_table(path: Path, sheet_name: str | None, wanted: Wanted) -> Table:
    try:
        book = CalamineWorkbook.from_path(path)
        if sheet_name not in (None, *book.sheet_names):
            raise DataError(f"data.sheet: {path} has the sheets {', '.join(book.sheet_names)}.")
        sheets = {
            name: _sheet_rows(book, name, has_merges=path.suffix.lower() != ".ods")
            for name in ([sheet_name] if sheet_name else book.sheet_names)
        }
    except CalamineError as error:
        raise DataError(f"{path} cannot be read as a workbook ({error}). Save it again.") from None
    candidates = [
        ((name, at), [_text(cell) for cell in row])
        for name, rows in sheets.items()
        for at, row in enumerate(rows[: ROWS_ABOVE_HEADER + 1])
    ]
    fitting = {name: None for (name, _), row in candidates if not wanted.missing_from(row)}
    if len(fitting) > 1:
        raise DataError(f"{path} has trials in {', '.join(fitting)}. Name one in data.sheet.")
    (name, at), header = wanted.best_row(candidates)
    positions = wanted.positions(header, path, at + 1)
    return Table(
        positions, header, _typed_rows(iter(sheets[name][at + 1 :]), at + 2, positions, wanted)
    )


def _sheet_rows(book: CalamineWorkbook, name: str, has_merges: bool) -> list[list[Any]]:
    """A cell merged down a column, such as an id beside its trials, counts on each of its rows."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=has_merges)
    rows = sheet.to_python(skip_empty_area=False) or [[]]
    for (top, column), (bottom, _) in sheet.merged_cell_ranges if has_merges else []:
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    return rows


def _parquet_table(path: Path, wanted: Wanted) -> Table:
    from pyarrow import ArrowException, parquet  # slow to import

    def unreadable(error: Exception) -> DataError:
        return DataError(f"{path} cannot be read as Parquet ({error}). Save it again.")

    try:
        file = parquet.ParquetFile(path)
    except ArrowException as error:
        raise unreadable(error) from None
    names = file.schema_arrow.names
    in_file = wanted.positions(names, path, 1)
    header = list(dict.fromkeys(names[at] for at in in_file.values()))
    positions = {ours: header.index(names[at]) for ours, at in in_file.items()}

    def as_list(column: Any) -> Any:
        if column.type == "float":  # a 32-bit 0.1 would otherwise widen to 0.10000000149
            column = column.cast("string").cast("double")
        return column.to_pylist()

    def values() -> Iterator[Sequence[object]]:
        try:
            for batch in file.iter_batches(columns=header):
                yield from zip(*(as_list(batch[name]) for name in header), strict=True)
        except ArrowException as error:
            raise unreadable(error) from None

    unread = [name for name in names if name not in header]
    return Table(positions, header, _typed_rows(values(), 2, positions, wanted), unread=unread)


def _typed_rows(
    rows: Iterator[Sequence[object]], first: int, positions: dict[str, int], wanted: Wanted
) -> Rows:
    decimals = [positions[name] for name in wanted.decimals if name in positions]
    for line, values in enumerate(rows, first):
        row = [_text(value) for value in values]
        for at in decimals:
            if isinstance(number := values[at], float) and "." in repr(number):
                row[at] = f"{number:.17e}"  # 1.250 could be taken for thousands
        yield line, row


def _text(value: object) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
