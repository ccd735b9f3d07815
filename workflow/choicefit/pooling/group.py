"""The group's posterior, by importance sampling, given each person's scored points."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special

from choicefit.arrays import Floats
from choicefit.fitting.proposal import Proposal, SobolReplicates
from choicefit.fitting.weights import effective_size, weighted_quantiles
from choicefit.pooling.hierarchy import Groups, Hierarchy
from choicefit.pooling.mixture import Parts
from choicefit.pooling.person import REPLICATES, PersonSample, Singles
from choicefit.pooling.records import LEVELS, Interval


@dataclass(frozen=True)
class GroupSample:
    groups: Groups
    log_ratio: Floats
    """Of the prior to the proposal."""
    log_marginals: Singles
    """By person and group, less `log_scales`."""
    log_scales: Floats
    jackknife: Floats
    """By group and replicate: how everyone's summed log marginal changes without that replicate."""

    @classmethod
    def drawn(
        cls,
        hierarchy: Hierarchy,
        samples: Sequence[PersonSample],
        parts: Parts,
        size: int,
        rng: np.random.Generator,
    ) -> "GroupSample":
        proposal = Proposal.mixing(parts)
        rows = proposal.points(SobolReplicates(len(hierarchy.widest) + 1, 1, rng).take(size))
        rows = rows[hierarchy.is_possible(rows)]
        log_ratio = hierarchy.log_prior(rows) - proposal.log_density(rows)
        has_density = np.isfinite(log_ratio)
        groups, log_ratio = Groups(hierarchy, rows[has_density]), log_ratio[has_density]
        shape = (len(samples), len(groups))
        nobody = cls(
            groups,
            log_ratio,
            np.zeros(shape, np.float32),
            np.zeros(len(samples)),
            np.zeros((len(groups), REPLICATES)),
        )
        return nobody.with_people({at: (None, sample) for at, sample in enumerate(samples)})

    def with_people(
        self, changes: Mapping[int, tuple[PersonSample | None, PersonSample]]
    ) -> "GroupSample":
        """From each one's old sample to their new one. It takes over this one's arrays."""
        jackknife = self.jackknife
        for at, (old, new) in changes.items():
            if old:
                jackknife -= _jackknife(old.log_marginals(self.groups))
            own = new.log_marginals(self.groups)
            jackknife += _jackknife(own)
            self.log_scales[at] = own[:, 0].max()
            self.log_marginals[at] = own[:, 0] - self.log_scales[at]
        return replace(self)

    @cached_property
    def log_weights(self) -> Floats:
        return np.asarray(
            special.log_softmax(self.log_ratio + self.log_marginals.sum(axis=0, dtype=float))
        )

    @cached_property
    def weights(self) -> Floats:
        return np.exp(self.log_weights)

    @property
    def ess(self) -> float:
        return effective_size(self.weights)

    def without(self, person: int) -> tuple[float, Floats]:
        """Minus their log predictive density, and the posterior's weights given everyone else."""
        log_weights = self.log_weights - self.log_marginals[person]
        weights = np.exp(log_weights - (highest := log_weights.max()))
        total = weights.sum()
        return float(highest + np.log(total) - self.log_scales[person]), weights / total

    def error_of_moving_to(self, weights: Floats, ignored: PersonSample | None = None) -> float:
        """Of a log normaliser under other weights: from the groups drawn, and people's points."""
        change, jackknife = weights - self.weights, self.jackknife
        if ignored:
            jackknife = jackknife - _jackknife(ignored.log_marginals(self.groups))
        return math.sqrt(change @ change + (REPLICATES - 1) * (change @ jackknife).var())

    def interval(self, values: Floats) -> Interval:
        """Of a quantity by group."""
        quantiles = weighted_quantiles(values, self.weights, LEVELS)
        return Interval.of(quantiles, math.hypot(*self._errors_of_median(values)))

    @cached_property
    def median_errors(self) -> Floats:
        """In posterior sds, by reported quantity: from the groups drawn, and people's points."""
        shares = [self._errors_of_median(values) for values in self.groups.quantities.values()]
        return np.asarray(np.array(shares) * math.sqrt(2 * math.pi))  # as for a normal posterior

    def _errors_of_median(self, values: Floats) -> tuple[float, float]:
        """As shares of the posterior's mass."""
        sides = (values < weighted_quantiles(values, self.weights, [0.5])) - 0.5
        of_points = (REPLICATES - 1) * (sides @ self._weights_by_replicate).var()
        return float(np.linalg.norm(self.weights * sides)), math.sqrt(of_points)

    @cached_property
    def _weights_by_replicate(self) -> Floats:
        return np.asarray(special.softmax(self.log_weights[:, None] + self.jackknife, axis=0))

    @cached_property
    def ess_without(self) -> Floats:
        return np.array([effective_size(self.without(at)[1]) for at in range(len(self.log_scales))])

    def to_cover(self, person: int | None = None) -> Floats:
        """The posterior, mixed with those that leave someone out, the worst covered the most.

        A person's own points play no part in the one that leaves them out.
        """
        needs = enumerate(special.softmax(-2 * np.log(self.ess_without)))
        others = sum(need * self.without(at)[1] for at, need in needs if at != person)
        return np.asarray(0.6 * self.weights + 0.4 * others)


def _jackknife(log_marginals: Floats) -> Floats:
    return log_marginals[:, 1:] - log_marginals[:, :1]
