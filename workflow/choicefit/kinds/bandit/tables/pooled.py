"""The tables of the pooled fits."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import pandas as pd

from choicefit.pooling.records import Interval, PooledFit

_INTERVAL = list(Interval.model_fields)
_SCORES = ["held_out", "held_out_mcse", "ess", "pareto_k"]


@dataclass(frozen=True)
class NamedFit:
    """A stored fit holds no names."""

    fit: PooledFit
    model: str
    parameters: Sequence[str]
    people: Sequence[str]
    condition: str = ""


@dataclass(frozen=True)
class PooledTables:
    group: pd.DataFrame
    people: pd.DataFrame
    scores: pd.DataFrame
    failures: list[str]
    """Why each failed fit cannot be trusted."""

    @classmethod
    def of(cls, fits: Iterable[NamedFit], order: Iterable[str]) -> Self:
        """One fit at a time, as each holds draws for all of its people. Rows follow `order`."""
        group, people, scores, failures = [], [], [], []
        for each in fits:
            model, whole = each.model, each.fit.group
            if whole.status == "failed":
                where = f" in {each.condition}" if each.condition else ""
                failures.append(f"the pooled fit of {model}{where} failed ({whole.reason})")
            group += [
                [
                    each.condition,
                    model,
                    name,
                    term,
                    *_numbers(own.get(name)),
                    whole.status,
                    whole.reason,
                ]
                for name in each.parameters
                for term, own in {"typical": whole.typical, "sd": whole.sd}.items()
            ]
            for who, person in zip(each.people, each.fit.people, strict=True):
                numbers = [getattr(person, name) for name in _SCORES]
                scores.append([who, model, *numbers, person.status, person.reason])
                people += [
                    [who, model, name, *_numbers(person.parameters.get(name))]
                    for name in each.parameters
                ]
        places = {who: place for place, who in enumerate(order)}

        def by_person(table: pd.DataFrame) -> pd.DataFrame:
            return table.sort_values(
                "participant", key=lambda who: who.map(places), kind="stable", ignore_index=True
            )

        groups = _table(
            group, ["condition", "model", "parameter", "term"], _INTERVAL, ["status", "note"]
        )
        return cls(
            groups if any(groups["condition"]) else groups.drop(columns="condition"),
            by_person(_table(people, ["participant", "model", "parameter"], _INTERVAL, [])),
            by_person(_table(scores, ["participant", "model"], _SCORES, ["status", "note"])),
            failures,
        )

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {
            "pooled_group": self.group,
            "pooled_people": self.people,
            "pooled_scores": self.scores,
        }


def _numbers(interval: Interval | None) -> list[float | None]:
    return [getattr(interval, name, None) for name in _INTERVAL]


def _table(
    rows: Sequence[Sequence[object]], labels: list[str], numbers: list[str], words: list[str]
) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=[*labels, *numbers, *words])
    return table.astype(dict.fromkeys(numbers, float) | dict.fromkeys(labels + words, "str"))
