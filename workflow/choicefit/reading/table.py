"""A file's rows as text, under the header that was found for them."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from choicefit.reading.header import Wanted

Rows = Iterator[tuple[int, list[str]]]
"""Each with its line number."""
MISFIT = "a list of another length"
"""Fills a column that cannot be lined up with the others."""


@dataclass(frozen=True)
class Table:
    positions: dict[str, int]
    header: list[str]
    rows: Rows
    separator: str = ""
    """Empty for a file that is not text."""
    sheet: str = ""

    @classmethod
    def of(
        cls,
        header: list[str],
        rows: Iterator[tuple[int, Any]],
        wanted: Wanted,
        place: tuple[Path, int],
        separator: str = "",
        sheet: str = "",
    ) -> Self:
        if wide := wanted.unstacking(header):
            header, rows = wide.header, wide.rows(rows)
        positions = wanted.positions(header, *place)
        decimals = [positions[name] for name in wanted.decimals if name in positions]
        return cls(
            positions, header, rows if separator else _typed(rows, decimals), separator, sheet
        )

    @property
    def ignored(self) -> list[str]:
        used = self.positions.values()
        return [name for at, name in enumerate(self.header) if at not in used]


def numbered(width: int) -> list[str]:
    """The header of a table that has none."""
    return [str(at + 1) for at in range(width)]


def as_text(value: object) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _typed(rows: Iterable[tuple[int, Sequence[object]]], decimals: list[int]) -> Rows:
    for line, values in rows:
        row = list(map(as_text, values))
        for at in decimals:
            if isinstance(number := values[at], float) and "." in repr(number):
                row[at] = f"{number:.17e}"  # 1.250 could be taken for thousands
        yield line, row
