"""A table of text, with whichever separator fits its header."""

import csv
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from choicefit.errors import DataError
from choicefit.reading.header import ROWS_ABOVE_HEADER, MissingColumnsError, Wanted
from choicefit.reading.table import Rows, Table, numbered
from choicefit.study.labels import label_key

csv.field_size_limit(2**28)  # extra columns can hold whole pages or recordings


def text_table(path: Path, encoding: str, wanted: Wanted) -> Table:
    lines = _lines(path, encoding)
    top = list(islice(lines, ROWS_ABOVE_HEADER + 1))
    if not top:
        raise MissingColumnsError(f"{path} is empty. Remove it from the study file.")
    (at, separator), first = wanted.best_row(
        ((at, separator), next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
        for at, line in enumerate(top)
        for separator in (",;\t|" if wanted.has_header else ";\t|, ")
    )
    reader = csv.reader(chain(top[at:], lines), delimiter=separator, skipinitialspace=True)
    header = next(reader) if wanted.has_header else numbered(len(first))
    if _has_row_names(top[at + 1 :], separator, len(header)):
        header.insert(0, "")

    def rows() -> Rows:
        line = at + reader.line_num + 1
        for row in reader:
            next_line = at + reader.line_num + 1
            if next_line > line + 1 and _swallows_rows(row, table):
                raise DataError(
                    f'{path}, line {line}: a quotation mark (") opens a cell that swallows the '
                    "rows below. Close it or remove it."
                )
            yield line, row
            line = next_line

    table = Table.of(header, rows(), wanted, (path, at + 1), separator)
    return table


def _lines(path: Path, encoding: str) -> Iterator[str]:
    with path.open(encoding="utf-8-sig" if encoding == "utf-8" else encoding, newline="") as file:
        try:
            yield from file
        except UnicodeError:
            raise DataError(
                f"{path} is not {encoding} text. Save it as UTF-8, or name its encoding in "
                "data.encoding, such as cp1252, shift_jis or utf-16."
            ) from None


def _has_row_names(lines: list[str], separator: str, width: int) -> bool:
    """R's write.table starts each row with its name, in quotes, and gives that no header."""
    rows = list(csv.reader(lines, delimiter=separator))
    return (
        len(rows) > 1
        and all(line.startswith('"') for line in lines)
        and all(len(row) == width + 1 for row in rows)
        and len({row[0] for row in rows}) == len(rows)
        and any(row[-1] for row in rows)
    )


def _swallows_rows(row: list[str], table: Table) -> bool:
    """Whether the line breaks in a quoted cell part trials, and not the lines of a text."""
    width, last = len(table.header), max(table.positions.values(), default=0)
    numeric = next((table.positions[n] for n in ("trial", "reward") if n in table.positions), 0)
    for at, cell in enumerate(row):
        first, *later = (line.split(table.separator) for line in cell.splitlines() or [""])
        closes_next_row = len(later) == 1 and (len(first), len(later[0])) == (width - at, at + 1)
        if closes_next_row or any(
            len(cells) > last and label_key(cells[numeric]).lstrip("-")[:1].isdigit()
            for cells in later
        ):
            return True
    return False
