"""What the group's posterior says of covariates, conditions and correlations."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from choicefit.arrays import Floats
from choicefit.fitting.scale import constrained
from choicefit.pooling.design import Covariate, Step, name_of
from choicefit.pooling.group import GroupSample
from choicefit.pooling.records import Correlation, Effect, Level

_VALUE = ""
"""Beside the covariates: which of the hierarchy's values is meant."""


@dataclass(frozen=True)
class Effects:
    sample: GroupSample

    def of_terms(self) -> Iterator[Effect]:
        """A parameter that varies has them for each label, and for the labels' differences."""
        hierarchy = self.sample.groups.hierarchy
        terms = hierarchy.design.terms
        for parameter, first in zip(hierarchy.parameters, hierarchy.means.tolist(), strict=True):
            for (at, name), term in product(enumerate(parameter.values, first), terms[1:]):
                yield self._effect(name, at, term)
            if parameter.labels:
                for step in Covariate.of_labels(parameter.column, parameter.labels).steps:
                    step = step._replace(covariate=_VALUE, start=first, end=first + step.end)
                    yield from (self._effect(parameter.name, first, (*t, step)) for t in terms)

    def of_condition_pairs(self) -> Iterator[Effect]:
        hierarchy = self.sample.groups.hierarchy
        if condition := hierarchy.design.condition:
            for at, name in enumerate(hierarchy.priors):
                for first, second in combinations(range(len(condition.labels)), 2):
                    yield self._effect(name, at, [condition.step(second, first)])

    def levels(self) -> Iterator[Level]:
        hierarchy = self.sample.groups.hierarchy
        for at, (name, prior) in enumerate(hierarchy.priors.items()):
            for factor in hierarchy.design.factors:
                for level in factor.levels:
                    typical = constrained(prior, self._typical({_VALUE: at, factor.name: level}))
                    yield Level(
                        parameter=name,
                        covariate=factor.name,
                        value=factor.shown(level),
                        typical=self.sample.interval(typical),
                    )

    def correlations(self) -> Iterator[Correlation]:
        for (first, second), values in self.correlation_draws().items():
            estimate, positive = self.sample.interval(values), self._mass_above_zero(values)
            yield Correlation(first=first, second=second, estimate=estimate, p_positive=positive)

    def correlation_draws(self) -> dict[tuple[str, str], Floats]:
        groups, found = self.sample.groups, {}
        hierarchy, names = groups.hierarchy, list(groups.hierarchy.priors)
        if hierarchy.design.visits:
            between_visits = groups.covariance(2).diagonal(len(names), 1, 2) / groups.sd**2
            found = {(name, name): between_visits[:, at] for at, name in enumerate(names)}
        covariance = groups.covariance_of_means
        for a, b in np.argwhere(np.triu(hierarchy.is_linked, 1)):
            spread = np.sqrt(covariance[:, a, a] * covariance[:, b, b])
            found[names[a], names[b]] = covariance[:, a, b] / spread
        return found

    def _effect(self, name: str, at: int, steps: Sequence[Step]) -> Effect:
        """With several steps, how the first changes the effect of the others."""
        sample, (first, *others) = self.sample, steps
        prior = list(sample.groups.hierarchy.priors.values())[at]
        unbounded, own = np.zeros((2, 2, len(sample.groups)))
        for side, *ends in product((0, 1), repeat=len(steps)):
            place = {
                step.covariate: step.end if is_end else step.start
                for step, is_end in zip((first, *others), (side, *ends), strict=True)
            }
            u, sign = self._typical({_VALUE: at} | place), math.pow(-1, ends.count(0))
            unbounded[side] += sign * u
            own[side] += sign * constrained(prior, u)
        effect = unbounded[1] - unbounded[0]
        return Effect(
            parameter=name,
            term=name_of(steps),
            step=", on the change ".join(step.in_words for step in steps),
            unbounded=sample.interval(effect),
            p_positive=self._mass_above_zero(effect),
            in_sds=sample.interval(effect / sample.groups.sd[:, at]),
            start=sample.interval(own[0]).median,
            end=sample.interval(own[1]).median,
            change=sample.interval(own[1] - own[0]),
        )

    def _typical(self, place: Mapping[str, float]) -> Floats:
        groups = self.sample.groups
        coefficients = groups.coefficients[:, :, int(place[_VALUE])]
        return np.asarray(coefficients @ groups.hierarchy.design.row(place))

    def _mass_above_zero(self, values: Floats) -> float:
        return min(float(self.sample.weights @ (values > 0)), 1)
