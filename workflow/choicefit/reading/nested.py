"""The tables inside a file of MATLAB, JSON, R or SPSS."""

import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import pandas as pd

from choicefit.errors import DataError
from choicefit.reading.header import Wanted
from choicefit.reading.table import MISFIT, numbered
from choicefit.words import listed

Grid = list[list[Any]]
_SHORTEST_COLUMN = 5
"""A shorter list inside a record is taken for one of its cells, such as the keys on offer."""


def loaded(path: Path, encoding: str) -> Any:
    """As dicts, lists and plain values."""
    with warnings.catch_warnings(action="ignore"):
        match path.suffix.lower():
            case ".json":
                value = orjson.loads(
                    path.read_text("utf-8-sig" if encoding == "utf-8" else encoding)
                )
            case ".mat":
                from scipy.io import loadmat

                value = loadmat(path, simplify_cells=True)
                value = {name: each for name, each in value.items() if not name.startswith("__")}
            case ".sav" | ".zsav":
                value = pd.read_spss(path, convert_categoricals=False)
            case suffix:
                import rdata

                value = rdata.read_rds(path) if suffix == ".rds" else rdata.read_rda(path)
    return _plain(value)


def _plain(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        return {str(name): _plain(value[name].array) for name in value}
    if isinstance(value, Mapping):
        return {str(name): _plain(each) for name, each in value.items()}
    if isinstance(value, np.ndarray) and value.dtype == np.float32:
        return value.astype(str).astype(float).tolist()  # or 0.1 would widen to 0.10000000149
    if isinstance(value, np.ndarray | np.generic | pd.api.extensions.ExtensionArray):
        value = value.tolist()
    if isinstance(value, list):
        return list(map(_plain, value)) if value else None
    return None if value is pd.NA else value


def grids_in(value: Any, wanted: Wanted, name: str = "") -> Iterator[tuple[str, Grid]]:
    """Each under its place in the file, with its header as its first row."""
    if isinstance(value, dict):
        by_length = _columns(value)
        for length, columns in by_length.items():
            named = f"{name} ({length} rows)" if len(by_length) > 1 else name
            yield named.strip() or "top level", _grid(_records(value, columns))
        for key, each in value.items():
            if not _is_column(each):
                yield from grids_in(each, wanted, f"{name}.{key}".removeprefix("."))
    elif isinstance(value, list) and all(isinstance(each, dict) for each in value):
        yield name or "top level", _grid(_trials(value, wanted))
    elif isinstance(value, list) and all(map(_is_column, value)):
        width = max(map(len, value))
        header = [] if all(isinstance(cell, str) for cell in value[0]) else [numbered(width)]
        yield (
            name or "top level",
            [*header, *([*row, *[None] * (width - len(row))] for row in value)],
        )
    elif isinstance(value, list):
        for at, each in enumerate(value, 1):
            yield from grids_in(each, wanted, f"{name}[{at}]")


def _is_column(value: Any) -> bool:
    return isinstance(value, list) and not any(isinstance(each, list | dict) for each in value)


def _columns(record: dict[str, Any]) -> dict[int, dict[str, list[Any]]]:
    """By length."""
    found: dict[int, dict[str, list[Any]]] = defaultdict(dict)
    for key, each in record.items():
        if _is_column(each) and len(each) > 1:
            found[len(each)][key] = each
    return found


def _main_columns(record: dict[str, Any]) -> dict[str, list[Any]]:
    """The most that share a length, if they can be trials."""
    columns = max(_columns(record).values(), key=len, default={})
    are_trials = len(columns) > 1 and len(next(iter(columns.values()))) >= _SHORTEST_COLUMN
    return columns if are_trials else {}


def _records(record: dict[str, Any], columns: dict[str, list[Any]]) -> list[dict[str, Any]]:
    """A single value beside the columns, such as an id, counts on every row."""
    unboxed = {
        key: each[0] if _is_column(each) and len(each) == 1 else each
        for key, each in record.items()
    }
    single = {key: each for key, each in unboxed.items() if not isinstance(each, list | dict)}
    if columns.keys() == _main_columns(record).keys():
        # A column of another length cannot be lined up, and must not pass for a blank one.
        single |= {
            key: MISFIT
            for key, each in record.items()
            if key not in columns and _is_column(each) and len(each) >= _SHORTEST_COLUMN
        }
    return [
        single | dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
    ]


def _trials(records: list[dict[str, Any]], wanted: Wanted) -> list[dict[str, Any]]:
    """The records are trials, whatever lists they hold, if one has every column as a cell."""
    if not _fewest_missing(records, wanted):
        return records
    return [row for record in records for row in _trials_of_person(record, wanted)]


def _trials_of_person(record: dict[str, Any], wanted: Wanted) -> list[dict[str, Any]]:
    """They are columns or records, beside which may be others, such as a questionnaire's."""
    columns = _main_columns(record)
    tables = {"": _records(record, columns)} if columns else {}
    if tables and not _fewest_missing(tables[""], wanted):
        return tables[""]
    if isinstance(record.get("trial_type"), str):  # jsPsych's trials can hold a mouse's path
        return [record]
    for key, each in record.items():
        if isinstance(each, list) and len(each) >= _SHORTEST_COLUMN and isinstance(each[0], dict):
            own = {name: value for name, value in record.items() if name != key}
            tables[key] = [own | row for row in each if isinstance(row, dict)]
    if len(tables) < 2:
        return next(iter(tables.values()), [record])
    lacking = {key: _fewest_missing(rows, wanted) for key, rows in tables.items()}
    if len(whole := [key for key, count in lacking.items() if not count]) > 1:
        raise DataError(f"in one person's record, trials are in each of {listed(whole)}. Keep one.")
    return tables[min(tables, key=lacking.__getitem__)]


def _fewest_missing(records: list[dict[str, Any]], wanted: Wanted) -> int:
    headers = {
        tuple(name for name, cell in _flattened(record) if not isinstance(cell, list | None))
        for record in records
    }
    return min(len(wanted.missing_from(header)) for header in headers)


def _grid(records: list[dict[str, Any]]) -> Grid:
    flat = [dict(_flattened(record)) for record in records]
    header = list({key: None for record in flat for key in record})
    return [header, *([record.get(key) for key in header] for record in flat)]


def _flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, each in record.items():
        if isinstance(each, dict):
            yield from _flattened(each, f"{prefix}{key}.")
        else:
            yield prefix + key, each
