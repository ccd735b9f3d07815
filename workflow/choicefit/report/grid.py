"""A table as it is shown, in the terminal and on the page: headings to cells of text."""

import pandas as pd

Grid = dict[str, list[str]]


def cells(values: pd.Series, spec: str = "") -> list[str]:
    return ["" if pd.isna(value) else format(value, spec) for value in values]


def grid(table: pd.DataFrame, columns: dict[str, str]) -> Grid:
    """Each heading maps to "column:format", or to "lower to upper:format" for an interval."""
    shown = {}
    for heading, recipe in columns.items():
        names, _, spec = recipe.partition(":")
        if all(name in table for name in names.split(" to ")):
            ends = [cells(table[name], spec) for name in names.split(" to ")]
            shown[heading] = [
                " to ".join(row) if all(row) else "" for row in zip(*ends, strict=True)
            ]
    return shown
