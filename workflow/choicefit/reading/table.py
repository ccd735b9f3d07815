"""A file's rows as text, under the header that was found for them."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from choicefit.errors import DataError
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
            header, rows = wide.header, wide.rows(_none_longer(rows, len(header), place[0]))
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


def long_row(path: Path, line: int, cells: int, width: int) -> str:
    return (
        f"{path}, line {line}: has {cells} cells, but the header has {width}. Put quotation marks "
        "around cells that hold the separator, such as decimal commas."
    )


def _none_longer(rows: Iterator[tuple[int, Any]], width: int, path: Path) -> Rows:
    """Once a wide row is unstacked, nothing shows that its cells had shifted."""
    for line, row in rows:
        if any(as_text(cell).strip() for cell in row[width:]):
            raise DataError(long_row(path, line, len(row), width))
        yield line, row


def _typed(rows: Iterable[tuple[int, Sequence[object]]], decimals: list[int]) -> Rows:
    for line, values in rows:
        row = list(map(as_text, values))
        for at in decimals:
            if (
                isinstance(number := values[at], float)
                and not number.is_integer()
                and math.isfinite(number)
            ):
                row[at] = f"{number:.17e}"  # 1.250 could be taken for thousands
        yield line, row
