"""The sheets of an Excel or OpenDocument workbook."""

import warnings
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import Any

from python_calamine import CalamineWorkbook, CellError

from choicefit.errors import DataError

Grid = list[list[Any]]
_UNCALCULATED = "#NOT CALCULATED!"
_SPARSE = 1_000_000
"""Empty cells that a sheet may span beyond twenty for each filled one."""


def sheets(path: Path) -> dict[str, Grid]:
    suffix = path.suffix.lower()
    formulas = _surveyed(path) if suffix in (".xlsx", ".xlsm") else {}
    book = CalamineWorkbook.from_path(path)
    return {
        name: _grid(book, name, formulas.get(name, []), has_merges=suffix != ".ods")
        for name in book.sheet_names
    }


def _grid(
    book: CalamineWorkbook, name: str, formulas: list[tuple[int, int]], has_merges: bool
) -> Grid:
    """A cell merged down a column, such as an id beside its trials, counts on each of its rows."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=has_merges)
    rows: Grid = [
        [cell.value if isinstance(cell, CellError) else cell for cell in row]
        for row in sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
    ]
    height, width = (
        max(each) + 1
        for each in zip(
            (len(rows) - 1, len(rows[0]) - 1) if rows else (0, 0), *formulas, strict=True
        )
    )
    rows = [[*row, *[None] * (width - len(row))] for row in [*rows, *[[]] * (height - len(rows))]]
    for row, column in formulas:
        if rows[row][column] is None:
            rows[row][column] = _UNCALCULATED
    for (top, column), (bottom, _) in sheet.merged_cell_ranges if has_merges else []:
        for cells in rows[top + 1 : bottom + 1]:
            cells[column : column + 1] = rows[top][column : column + 1]
    return rows


def _surveyed(path: Path) -> dict[str, list[tuple[int, int]]]:
    """Where each sheet has formulas, which calamine does not say. It would also lay out every
    empty cell up to a stray one, so a sheet with one is refused here."""
    import openpyxl  # slow to import
    from openpyxl.utils import get_column_letter

    formulas = defaultdict[str, list[tuple[int, int]]](list)
    with (
        warnings.catch_warnings(action="ignore"),
        closing(openpyxl.load_workbook(path, read_only=True)) as book,
    ):
        for sheet in book.worksheets:
            sheet.reset_dimensions()
            filled, width, farthest = 0, 0, ""
            for row, cells in enumerate(sheet.iter_rows(values_only=True)):
                places = [at for at, cell in enumerate(cells) if cell is not None]
                formulas[sheet.title] += [(row, at) for at in places if str(cells[at])[:1] == "="]
                filled += len(places)
                if places and (places[-1] >= width or row > 20 * filled):
                    width = max(width, places[-1] + 1)
                    farthest = f"{get_column_letter(places[-1] + 1)}{row + 1}"
                if places and (row + 1) * width > 20 * filled + _SPARSE:
                    raise DataError(
                        f'sheet "{sheet.title}": the stray cell {farthest} is far from all '
                        "the others. Delete it."
                    )
    return formulas
