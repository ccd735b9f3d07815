"""Make the columns of data.derive, a row at a time."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial

from choicefit.errors import DataError
from choicefit.reading.header import header_key, source_key
from choicefit.reading.problems import quoted
from choicefit.study.derived import Derived
from choicefit.study.labels import BLANKS, label_key, plain_text


class Derivation:
    def __init__(
        self,
        derive: Mapping[str, Derived],
        positions: Mapping[str, int],
        width: int,
        parse: Callable[[str], float],
    ) -> None:
        """The new cells go after the `width` that a row has."""
        self.places: dict[str, int] = {}
        """By header_key."""
        self._steps: list[tuple[Callable[..., str], list[int]]] = []
        for name, rule in derive.items():
            sources = [
                self.places.get(header_key(each), positions.get(source_key(name, each), -1))
                for each in rule.sources
            ]
            self._steps.append((lru_cache(2**16)(partial(_cell, name, rule, parse)), sources))
            self.places[header_key(name)] = width + len(self._steps) - 1

    def extend(self, row: list[str]) -> None:
        for cell, sources in self._steps:
            row.append(cell(*[row[at] for at in sources]))


def _cell(name: str, rule: Derived, parse: Callable[[str], float], *cells: str) -> str:
    keys = list(map(label_key, cells))
    if rule.values:
        return _mapped(name, rule.values, cells[0])
    if rule.columns:
        labels = list(map(label_key, rule.columns))
        if keys[0] in labels:
            return cells[1 + labels.index(keys[0])]
        # A code for a missed trial passes, but must not be taken for one of the others' labels.
        return f"{rule.column} {cells[0]}" if keys[0] in set(keys[1:]) - BLANKS else cells[0]
    if rule.join:
        return "" if BLANKS.intersection(keys) else " ".join(map(plain_text, cells))
    is_blank = BLANKS.issuperset(keys) if rule.sum else BLANKS.intersection(keys)
    return "" if is_blank else _arithmetic(rule, cells, parse)


def _mapped(name: str, values: Mapping[str, str], cell: str) -> str:
    by_key = {label_key(label): value for label, value in values.items()}
    key = label_key(cell)
    if (found := by_key.get(key, by_key.get("") if key in BLANKS else None)) is not None:
        return found
    if key not in BLANKS and key in {label_key(each) for label, each in by_key.items() if label}:
        raise DataError(
            f"data.derive.{name}.values: {quoted(cell)} is in the column, and is also what another "
            "label becomes. List it too."
        )
    return cell


def _arithmetic(rule: Derived, cells: Sequence[str], parse: Callable[[str], float]) -> str:
    """A cell that is no number leaves the sum as text, to be refused only if it is needed."""
    try:
        numbers = list(map(parse, cells))
    except ValueError:
        return (" + " if rule.sum else " x ").join(cell.strip() or "(blank)" for cell in cells)
    signs = [-1 if name.startswith("-") else 1 for name in rule.sum or ()]
    result = math.sumprod(signs, numbers) if rule.sum else math.prod(numbers)
    return f"{result:.0f}" if result == round(result) else f"{result:.14e}"
