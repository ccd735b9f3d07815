"""Save a table so that a spreadsheet takes its text for text, and read it back as it was."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from choicefit.files import write_whole

_LABELS = (
    *(
        "participant",
        "individual",
        "condition",
        "block",
        "pair",
        "structure",
        "study",
        "game",
        "arm",
    ),
    *("model", "best_model", "true_model", "winner", "learner", "first", "second", "parameter"),
    *("note", "reason", "caveat", "picture", "x", "line", "term", "covariate", "level"),
)
"""Columns whose text can look like numbers."""


def as_inert(table: pd.DataFrame) -> pd.DataFrame:
    """An apostrophe is marked too, so that taking one off always gives the original."""
    safe, runs = table.infer_objects(), r"^([=+\-@'\t\r])"
    for column in safe:
        if isinstance(safe[column].dtype, pd.StringDtype):
            safe[column] = safe[column].str.replace(runs, r"'\1", regex=True)
    return safe.rename(columns=lambda name: re.sub(runs, r"'\1", str(name)))


def write_table(path: Path, table: pd.DataFrame) -> None:
    write_whole(path, as_inert(table).to_csv(index=False, float_format="%.10g").encode())


def read_table(path: Path | BinaryIO) -> pd.DataFrame:
    try:
        labels = dict.fromkeys(_LABELS, "str")
        table = pd.read_csv(
            path, dtype=labels, keep_default_na=False, na_values=[""], low_memory=False
        )
    except pd.errors.EmptyDataError:
        return pd.DataFrame()
    for column in table.select_dtypes(include="str"):
        table[column] = table[column].str.removeprefix("'")
    return table.fillna({"note": ""})


def write_tables(folder: Path, tables: Mapping[str, pd.DataFrame]) -> None:
    for name, table in tables.items():
        write_table(folder / f"{name}.csv", table)
