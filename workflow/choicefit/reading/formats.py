"""The tables of a file, by its format."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from choicefit.errors import DataError
from choicefit.reading.header import ROWS_ABOVE_HEADER, Wanted
from choicefit.reading.sources import cells_from_name
from choicefit.reading.table import Table, as_text, numbered
from choicefit.reading.text_file import text_table
from choicefit.words import listed

SAMPLED_ROWS = 20_000
"""Of these, every column is kept, to ask about those that are not used."""
_FORMATS = {
    "text": (".csv", ".tsv", ".txt", ".dat", ".tab", ""),
    "a workbook": (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    "Parquet": (".parquet", ".pq"),
    "JSON": (".json",),
    "MATLAB": (".mat",),
    "R's data": (".rds", ".rdata", ".rda"),
    "SPSS": (".sav", ".zsav"),
}
_FORMAT_OF = {suffix: name for name, suffixes in _FORMATS.items() for suffix in suffixes}


def open_tables(path: Path, wanted: Wanted, encoding: str, sheet: str | None) -> list[Table]:
    """One, unless `sheet` is a pattern."""
    match _FORMAT_OF.get(path.suffix.lower()):
        case "text":
            return [text_table(path, encoding, wanted)]
        case None:
            return [_of_unknown_format(path, encoding, wanted)]
        case "Parquet":
            return [_parquet_table(path, wanted)]
        case "a workbook":
            from choicefit.reading import workbook

            with _named(path):
                grids = workbook.sheets(path)
        case _:
            from choicefit.reading import nested  # brings pandas

            with _named(path):
                grids = dict(nested.grids_in(value := nested.loaded(path, encoding), wanted))
            if not grids:
                held = listed(list(value), 20) if isinstance(value, dict) else "a single value"
                raise DataError(f"{path} holds no table, only: {held}. Save its trials as CSV.")
    has_titles = _FORMAT_OF[path.suffix.lower()] == "a workbook"
    return [
        _grid_table(path, name, grids[name], wanted, has_titles)
        for name in _chosen(path, grids, sheet, wanted)
    ]


def _of_unknown_format(path: Path, encoding: str, wanted: Wanted) -> Table:
    """Programs give their text files many endings."""
    try:
        return text_table(path, encoding, wanted)
    except DataError as error:
        known = ", ".join(filter(None, _FORMAT_OF))
        as_text = "" if "data.encoding" in str(error) else f" Taken as text: {error}"
        raise DataError(
            f"{path}: the format {path.suffix} is unknown. Save it as one of {known}.{as_text}"
        ) from None


@contextmanager
def _named(path: Path) -> Iterator[None]:
    """These libraries have no one family of errors for a damaged file."""
    try:
        yield
    except MemoryError:
        raise
    except DataError as error:
        raise DataError(f"{path}, {error}") from None
    except Exception as error:
        name = _FORMAT_OF[path.suffix.lower()]
        advice = "Save it with -v7, as arrays or structs" if name == "MATLAB" else "Save it again"
        raise DataError(f"{path} cannot be read as {name} ({error}). {advice}.") from None


def _top(grid: list[list[Any]]) -> list[list[str]]:
    return [list(map(as_text, row)) for row in grid[: ROWS_ABOVE_HEADER + 1]] or [[]]


def _chosen(
    path: Path, grids: dict[str, list[list[Any]]], sheet: str | None, wanted: Wanted
) -> list[str]:
    if sheet and "{id}" in sheet:
        names = [
            name
            for name in grids
            if cells_from_name(name, sheet) and any(map(any, _top(grids[name])))
        ]
    elif sheet:
        names = [name for name in grids if name == sheet]
    elif len(filled := [name for name in grids if any(map(any, _top(grids[name])))]) <= 1:
        return filled or list(grids)[:1]
    else:
        names = [
            name
            for name in filled
            if not wanted.has_header or not all(map(wanted.missing_from, _top(grids[name])))
        ]
        if len(names) > 1:
            raise DataError(
                f"{path} has trials in {listed(names, 20)}. Name one in data.sheet or, if each is "
                'a person\'s, set that to "{id}".'
            )
    if not names:
        held = [
            f"{name} (with "
            f"{listed(list(filter(None, wanted.best_row(enumerate(_top(grid)))[1])), 12)})"
            for name, grid in grids.items()
        ]
        fault = f'"{sheet}" is not' if sheet else "the columns are not"
        raise DataError(f"data.sheet: {fault} among the tables of {path}: {listed(held, 20)}.")
    return names


def _grid_table(
    path: Path, name: str, grid: list[list[Any]], wanted: Wanted, has_titles: bool
) -> Table:
    at, header = wanted.best_row(enumerate(_top(grid if has_titles else grid[:1])))
    if has_titles and not wanted.has_header:
        at, header = -1, numbered(len(header))
    rows = enumerate(grid[at + 1 :], at + 2 if has_titles else 1)
    return Table.of(header, rows, wanted, (path, at + 1), sheet=name)


def _parquet_table(path: Path, wanted: Wanted) -> Table:
    from pyarrow import parquet  # slow to import

    with _named(path):
        names = (file := parquet.ParquetFile(path)).schema_arrow.names

    def as_list(column: Any) -> Any:
        if column.type == "float":  # a 32-bit 0.1 would otherwise widen to 0.10000000149
            column = column.cast("string").cast("double")
        return column.to_pylist()

    def values() -> Iterator[Sequence[object]]:
        used = set(
            range(len(names))
            if wanted.every_cell or wanted.unstacking(names)
            else table.positions.values()
        )
        with _named(path):
            for number, batch in enumerate(file.iter_batches(SAMPLED_ROWS)):
                columns = [
                    as_list(column) if at in used or not number else [None] * len(batch)
                    for at, column in enumerate(batch.columns)
                ]
                yield from zip(*columns, strict=True)

    table = Table.of(names, enumerate(values(), 2), wanted, (path, 1))
    return table
