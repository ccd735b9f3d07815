"""The rows and people that the study file leaves out."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from choicefit.reading.problems import quoted
from choicefit.study.covariates import Covariates
from choicefit.study.labels import label_key
from choicefit.study.trial_files import Data


@dataclass(frozen=True)
class RowRule:
    key: str
    """In the study file, under `data`."""
    column: str
    values: frozenset[str]
    keeps: bool
    """Whether a row with one of the values stays."""


def is_row_rule(key: str) -> bool:
    return key.startswith(("include_rows.", "exclude_rows."))


def row_rules(data: Data | Covariates) -> list[RowRule]:
    return [
        RowRule(f"{key}.{column}", column, frozenset(map(label_key, values)), key == "include_rows")
        for key, rules in (("include_rows", data.include_rows), ("exclude_rows", data.exclude_rows))
        for column, values in rules.items()
    ]


class Exclusions:
    """Remembers what matched: a setting that matches nothing is usually a typing slip."""

    def __init__(self, data: Data) -> None:
        self._rules, self._people = row_rules(data), set(data.exclude_participants)
        self._matched: set[tuple[str, str]] = set()
        self._label = cache(label_key)

    def reason(self, who: str, row: list[str], positions: dict[str, int]) -> str:
        """Why this person would be out if all their rows were like this one. Empty if it stays."""
        reason = ""
        for rule in self._rules:
            matches = (value := self._label(row[positions[rule.key]])) in rule.values
            if matches:
                self._matched.add((rule.key, value))
            if matches != rule.keeps:
                reason = "data.include_rows or data.exclude_rows leaves them no trials"
        if who in self._people:
            self._matched.add(("exclude_participants", who))
            reason = "listed in data.exclude_participants"
        return reason

    def unused(self) -> Iterator[str]:
        asked = {(rule.key, value) for rule in self._rules for value in rule.values}
        asked |= {("exclude_participants", who) for who in self._people}
        for key, value in sorted(asked - self._matched):
            yield f"data.{key}: no row has {quoted(value)}. Correct or remove it."
