"""Who is pooled, and what is known of them: their covariates, and the visits that they made."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from choicefit.arrays import Floats
from choicefit.fitting.records import Record
from choicefit.study.labels import in_order_of_conditions
from choicefit.study.priors import AnyPrior

CONDITION = "condition"
_POINTS_OF_A_BAND = 9


@dataclass(frozen=True)
class FreeParameter:
    name: str
    prior: AnyPrior
    """Of the typical person."""
    column: str = ""
    labels: Sequence[str] = ()
    """Of the column by which it varies."""

    @property
    def values(self) -> list[str]:
        return [f"{self.name}[{label}]" for label in self.labels] or [self.name]


class Step(NamedTuple):
    """The change in a covariate that one effect stands for."""

    covariate: str
    term: str
    start: float
    end: float
    in_words: str


class Covariate(Record):
    name: str
    values: dict[str, float]
    """By person: a number, or a place among `labels`, from 0."""
    labels: list[str] = []  # noqa: RUF012

    @classmethod
    def of_labels(cls, name: str, labels: Sequence[str]) -> Self:
        """For what varies within people, where every label counts equally."""
        return cls(name=name, values={each: at for at, each in enumerate(labels)}, labels=[*labels])

    @cached_property
    def steps(self) -> list[Step]:
        if self.labels:
            return [self.step(0, at) for at in range(1, len(self.labels))]
        start, end = self._all.min(), self._all.max()
        if len(np.unique(self._all)) > 2:
            start, end = self._all.mean(), self._all.mean() + self._all.std(ddof=1)
        return [Step(self.name, self.name, start, end, f"from {start:.4g} to {end:.4g}")]

    def step(self, start: int, end: int) -> Step:
        """Between two labels."""
        words = f"from {self.labels[start]} to {self.labels[end]}"
        return Step(self.name, f"{self.name}[{self.labels[end]}]", start, end, words)

    @property
    def levels(self) -> list[float]:
        """Each label, or numbers across the range."""
        if self.labels:
            return list(range(len(self.labels)))
        count = 2 if len(np.unique(self._all)) == 2 else _POINTS_OF_A_BAND
        return np.linspace(self._all.min(), self._all.max(), count).tolist()

    def shown(self, value: float) -> str:
        return self.labels[int(value)] if self.labels else f"{value:.10g}"

    def coded(self, value: float | None) -> Floats:
        """In steps from the average person, who is None."""
        if value is None:
            return np.zeros(len(self.steps))
        return np.asarray(self._in_steps(np.array([value]))[0] - self._centre)

    def among(self, people: Sequence[str]) -> "Covariate":
        values = {who: self.values[who] for who in people}
        return Covariate(name=self.name, values=values, labels=self.labels)

    @property
    def _all(self) -> Floats:
        return np.array(list(self.values.values()))

    @cached_property
    def _centre(self) -> list[float]:
        return list(self._in_steps(self._all).mean(axis=0))

    def _in_steps(self, values: Floats) -> Floats:
        if self.labels:
            return np.asarray(values[:, None] == np.arange(1, len(self.labels)), float)
        return values[:, None] / (self.steps[0].end - self.steps[0].start)


@dataclass(frozen=True)
class Design:
    """The terms are 1 and each covariate's steps, and all of those again for each later visit."""

    people: Mapping[str, Mapping[int, str]]
    """By id and visit: the key of those trials."""
    covariates: Sequence[Covariate] = ()
    visits: Covariate | None = None
    correlations: bool = False

    @classmethod
    def of(
        cls,
        identities: Mapping[str, tuple[str, str]],
        covariates: Sequence[Covariate] = (),
        correlations: bool = False,
    ) -> Self:
        """From each key's id and condition. They are visits if anybody has two."""
        conditions = in_order_of_conditions({condition for _, condition in identities.values()})
        people: dict[str, dict[int, str]] = {}
        for key, (who, condition) in identities.items():
            people.setdefault(who, {})[conditions.index(condition)] = key
        people = {who: dict(sorted(own.items())) for who, own in people.items()}
        if len(people) < len(identities):
            visits = Covariate.of_labels(CONDITION, conditions)
            return cls(people, covariates, visits, correlations)
        if len(conditions) > 1:
            values = {who: float(min(own)) for who, own in people.items()}
            covariates = [
                Covariate(name=CONDITION, values=values, labels=conditions),
                *covariates,
            ]
        people = {who: dict(enumerate(own.values())) for who, own in people.items()}
        return cls(people, covariates, None, correlations)

    @classmethod
    def plain(cls, ids: Iterable[str]) -> Self:
        return cls({who: {0: who} for who in ids})

    def in_order(self, people: Sequence[str]) -> Self:
        covariates = [each.among(people) for each in self.covariates]
        return replace(
            self, people={who: self.people[who] for who in people}, covariates=covariates
        )

    @property
    def keys(self) -> list[str]:
        return [key for own in self.people.values() for key in own.values()]

    @property
    def n_visits(self) -> int:
        return len(self.visits.labels) if self.visits else 1

    @property
    def factors(self) -> list[Covariate]:
        return [*self.covariates, self.visits] if self.visits else list(self.covariates)

    @property
    def condition(self) -> Covariate | None:
        return next((each for each in self.factors if each.name == CONDITION), None)

    @cached_property
    def terms(self) -> list[tuple[Step, ...]]:
        """An interaction has two steps, and the typical person none."""
        between = [(), *((step,) for each in self.covariates for step in each.steps)]
        within = [(), *((step,) for step in (self.visits.steps if self.visits else ()))]
        return [(*own, *visit) for visit in within for own in between]

    def row(self, values: Mapping[str, float]) -> Floats:
        """By term, for someone who is average but for these values of the covariates."""
        between = np.concatenate([[1], *(c.coded(values.get(c.name)) for c in self.covariates)])
        if not self.visits:
            return np.asarray(between, float)
        return np.outer([1, *self.visits.coded(values.get(CONDITION))], between).ravel()

    def rows_of(self, who: str) -> Floats:
        """By their visits and the terms."""
        own = {each.name: each.values[who] for each in self.covariates}
        return np.array([self.row({CONDITION: visit} | own) for visit in self.people[who]])

    def collinear_terms(self, tolerance: float) -> list[str]:
        """Those in a combination that is constant, or that has under this share of their spread."""
        rows = np.vstack([self.rows_of(who) for who in self.people])
        rows /= np.maximum(np.linalg.norm(rows, axis=0), 1e-300)
        spreads, combinations = np.linalg.eigh(rows.T @ rows)
        involved = np.abs(combinations[:, 0]) > 0.1 if spreads[0] < tolerance else []
        return [name_of(self.terms[at]) for at in np.flatnonzero(involved) if at]


def name_of(term: Sequence[Step]) -> str:
    return ":".join(step.term for step in term)
