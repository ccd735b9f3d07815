"""The rows and people that the study file leaves out."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

from choicefit.errors import DataError
from choicefit.reading.problems import quoted
from choicefit.study.covariates import Covariates
from choicefit.study.derived import Bounds
from choicefit.study.labels import BLANKS, label_key
from choicefit.study.trial_files import Data

LISTED = "listed in data.exclude_participants"


@dataclass(frozen=True)
class RowRule:
    key: str
    """In the study file, under `data`."""
    column: str
    values: frozenset[str]
    bounds: Bounds | None
    keeps: bool
    """Whether a row that matches stays."""

    def matches(self, cell: str, key: str, parse: Callable[[str], float]) -> bool:
        """`key` is the cell's label_key, in which 1.000 is 1. A blank is within no bounds."""
        if not self.bounds or key in BLANKS:
            return key in self.values
        try:
            return self.bounds.holds(parse(cell))
        except ValueError:
            raise DataError(
                f"{self.key}: {quoted(cell)} is not a number that can be compared. Correct it "
                "or, if its decimal mark is unclear, set data.decimal."
            ) from None


def row_rules(data: Data | Covariates) -> list[RowRule]:
    return [
        RowRule(
            f"{key}.{column}",
            column,
            frozenset(() if isinstance(rule, Bounds) else map(label_key, rule)),
            rule if isinstance(rule, Bounds) else None,
            keeps=key == "include_rows",
        )
        for key, rules in (("include_rows", data.include_rows), ("exclude_rows", data.exclude_rows))
        for column, rule in rules.items()
    ]


class Exclusions:
    """Remembers what matched: a setting that matches nothing is usually a typing slip."""

    def __init__(self, data: Data) -> None:
        self._rules, self._people = row_rules(data), set(data.exclude_participants)
        self._matched: set[tuple[str, str]] = set()
        self._label = cache(label_key)

    def reason(
        self, who: str, row: list[str], positions: dict[str, int], parse: Callable[[str], float]
    ) -> str:
        """Why this person would be out if all their rows were like this one. Empty if it stays."""
        reason = LISTED if self.names(who) else ""
        for rule in self._rules:
            cell = row[positions[rule.key]]
            if (value := self._label(cell)) in rule.values:
                self._matched.add((rule.key, value))
            if rule.matches(cell, value, parse) != rule.keeps:
                reason = reason or "data.include_rows or data.exclude_rows leaves them no trials"
        return reason

    def names(self, who: str) -> bool:
        if who in self._people:
            self._matched.add(("exclude_participants", who))
        return who in self._people

    def unused(self) -> Iterator[str]:
        asked = {(rule.key, value) for rule in self._rules for value in rule.values}
        asked |= {("exclude_participants", who) for who in self._people}
        for key, value in sorted(asked - self._matched):
            yield f"data.{key}: no row has {quoted(value)}. Correct or remove it."
