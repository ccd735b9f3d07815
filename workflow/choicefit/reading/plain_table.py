"""A table that is not of trials, read with the same tolerance as one that is."""

from pathlib import Path

from choicefit.errors import DataError
from choicefit.reading.cells import Cells, Column
from choicefit.reading.formats import open_tables
from choicefit.reading.header import Wanted
from choicefit.reading.problems import Problems
from choicefit.reading.reader import full_rows


def read_plain_table(
    path: Path,
    wanted: Wanted,
    problems: Problems,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> Cells:
    table, *others = open_tables(path, wanted, encoding, sheet)
    if others:
        raise DataError(f"data.sheet: matches {1 + len(others)} sheets of {path}. Name one.")
    cells = Cells([path], [str(path)], separators={table.separator})
    cells.columns = {name: Column() for name in table.positions}
    stored = [(at, cells.columns[name]) for name, at in table.positions.items()]
    for line, row in full_rows(table, wanted, path, problems):
        for at, column in stored:
            column.append(row[at])
        cells.file_of_row.append(0)
        cells.lines.append(line)
    if not cells.lines:
        raise DataError(f"{path} has a header and no rows.")
    return cells
