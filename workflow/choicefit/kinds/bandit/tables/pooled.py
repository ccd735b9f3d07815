"""The tables of the pooled fits: of people, and of the group."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import pandas as pd

from choicefit.kinds.bandit.tables import group
from choicefit.pooling.design import Design
from choicefit.pooling.records import PooledFit, PooledPerson

_SCORES = ["held_out", "held_out_mcse", "ess", "pareto_k"]
_COLUMNS = group.COLUMNS | {
    "pooled_people": (["participant", "model", "parameter"], group.INTERVAL, []),
    "pooled_scores": (["participant", "model"], _SCORES, ["status", "note"]),
}


@dataclass(frozen=True)
class NamedFit:
    """A stored fit holds no ids."""

    fit: PooledFit
    model: str
    parameters: Sequence[str]
    design: Design

    @property
    def people(self) -> dict[str, PooledPerson]:
        return dict(zip(self.design.keys, self.fit.people, strict=True))


@dataclass(frozen=True)
class PooledTables:
    tables: dict[str, pd.DataFrame]
    """In pooled_scores, someone with visits has their whole score under each of their keys."""
    failures: list[str]
    """Why each failed fit cannot be trusted."""

    @classmethod
    def of(cls, fits: Iterable[NamedFit], order: Iterable[str]) -> Self:
        """One fit at a time, as each holds draws for all of its people. Rows follow `order`."""
        rows, failures = defaultdict(list), []
        for each in fits:
            if (whole := each.fit.group).status == "failed":
                failures.append(f"the pooled fit of {each.model} failed ({whole.reason})")
            for name, row in group.rows(whole, each.parameters, each.design):
                rows[name].append([each.model, *row])
            for name, row in _people_rows(each):
                rows[name].append(row)
        places = {who: place for place, who in enumerate(order)}
        for name in ("pooled_people", "pooled_scores"):
            rows[name].sort(key=lambda row: places[str(row[0])])
        tables = {name: _table(rows[name], *columns) for name, columns in _COLUMNS.items()}
        return cls(tables, failures)

    @property
    def scores(self) -> pd.DataFrame:
        return self.tables["pooled_scores"]

    @property
    def people(self) -> pd.DataFrame:
        return self.tables["pooled_people"]


def mostly_prior(fits: Iterable[NamedFit]) -> set[tuple[str, str, str]]:
    """Each key, model and parameter of which the person's own choices say little."""
    return {
        (who, each.model, name)
        for each in fits
        for who, person in each.people.items()
        for name in person.mostly_prior
    }


def _people_rows(each: NamedFit) -> Iterator[tuple[str, list[object]]]:
    for who, person in each.people.items():
        numbers = [getattr(person, name) for name in _SCORES]
        yield "pooled_scores", [who, each.model, *numbers, person.status, person.reason]
        for name in each.parameters:
            interval = group.numbers(person.parameters.get(name))
            yield "pooled_people", [who, each.model, name, *interval]


def _table(
    rows: Sequence[Sequence[object]], labels: list[str], numbers: list[str], words: list[str]
) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=[*labels, *numbers, *words])
    return table.astype(dict.fromkeys(numbers, float) | dict.fromkeys(labels + words, "str"))
