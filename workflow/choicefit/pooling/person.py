"""One person's importance sample. Once scored, its points can be weighed under any group."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from choicefit.arrays import Floats
from choicefit.fitting.density import Density
from choicefit.fitting.peaks import Peak
from choicefit.fitting.proposal import Proposal, SobolReplicates
from choicefit.fitting.shape import Shape
from choicefit.fitting.weights import effective_size, moments
from choicefit.pooling.hierarchy import Groups
from choicefit.pooling.mixture import Parts, fitted_parts, with_share
from choicefit.stan.run import StanError

REPLICATES = 8
Singles = NDArray[np.float32]
_CELLS_AT_ONCE = 2**17  # of groups times points, to stay in the processor's cache
_PEAKS_SHARE = 0.06
_GROUP_SHARE = 0.1
_MOST_PEAKS = 4
_FLATTENING = 0.5
_MOST_FLATTENED = 15  # nats


@dataclass(frozen=True)
class Weights:
    """Of a person's points, under some groups."""

    by_point: Floats
    marginal_variance: float
    """The mean of 1 / ESS under single groups, which is the variance of log p(choices | group)."""

    @property
    def ess(self) -> float:
        return effective_size(self.by_point)


class Expectation(NamedTuple):
    """What a person's points say under the first of some groups."""

    log_marginal: float
    ess: float
    natural: Floats
    """Every group's natural parameters."""
    mean: Floats
    """Of the sufficient statistics, which those parameters multiply."""
    covariance: Floats


@dataclass(frozen=True)
class PersonSample:
    terms: Floats
    """Their rows of the design."""
    points: Singles
    """The values at all of their visits. The replicate varies fastest."""
    log_ratio: Singles
    """Of the likelihood to the proposal, less `log_scale`."""
    log_scale: float
    log_lik: Singles
    """Less the highest."""

    def log_marginals(self, groups: Groups) -> Floats:
        """log p(choices | group) by group: from all the points, and then less each replicate."""
        in_replicate = np.tile(
            np.eye(REPLICATES, dtype=np.float32), (len(self.points) // REPLICATES, 1)
        )
        parts = [(terms @ in_replicate, factor) for terms, factor in self._terms(groups)]
        sums, log_factor = (np.concatenate(each, dtype=float) for each in zip(*parts, strict=True))
        total = sums.sum(axis=1, keepdims=True)
        without = np.maximum(total - sums, 1e-9 * total) * REPLICATES / (REPLICATES - 1)
        return np.asarray(
            np.log(np.hstack([total, without])) + log_factor[:, None] + self.log_scale
        )

    def weights(self, groups: Groups) -> Weights:
        """Given draws from the group's posterior."""
        by_point, marginal_variance = np.zeros(len(self.points)), 0.0
        for terms, _ in self._terms(groups):
            terms /= terms.sum(axis=1, keepdims=True)
            by_point += terms.sum(axis=0)
            marginal_variance += float(np.vdot(terms, terms))
        return Weights(by_point / by_point.sum(), marginal_variance / len(groups))

    def variances(self, groups: Groups) -> Floats:
        """Of their posterior under each group, by visit and value."""
        x = self.points - np.median(self.points[::REPLICATES], axis=0)
        powers = np.hstack([x, x**2])
        moments = [terms @ powers / terms.sum(axis=1)[:, None] for terms, _ in self._terms(groups)]
        first, second = np.split(np.vstack(moments, dtype=float), 2, axis=1)
        return np.asarray(second - first**2).reshape(len(groups), len(self.terms), -1)

    def expectation(self, groups: Groups) -> Expectation:
        origin, natural = groups.natural_parameters(self.terms)
        features = self._features(groups, origin)[:-1].astype(float)
        log_terms = natural[0] @ features + self.log_ratio
        weights = np.exp(log_terms - (highest := log_terms.max()))
        counts = weights > 1e-6
        return Expectation(
            highest + math.log(weights.sum()) + self.log_scale,
            effective_size(weights),
            natural,
            *moments(features.T[counts], weights[counts]),
        )

    def _features(self, groups: Groups, origin: Floats) -> Singles:
        x = np.ascontiguousarray(self.points.T) - origin.astype(np.float32)[:, None]
        first, second = groups.hierarchy.products(len(self.terms))
        return np.vstack([x, x[first] * x[second], np.ones_like(self.log_ratio), self.log_ratio])

    def _terms(self, groups: Groups) -> Iterator[tuple[Singles, Singles]]:
        """A few groups at a time: each point's term of p(choices | group), and a log factor.

        This is most of a pooled fit's arithmetic, so it is one product in single precision. Near
        the groups' own mean, the squares are small enough for that.
        """
        origin, natural = groups.natural_parameters(self.terms)
        features = self._features(groups, origin)
        factors = np.column_stack([natural, np.ones(len(groups))]).astype(np.float32)
        size = max(_CELLS_AT_ONCE // len(self.points), 16)
        for start in range(0, len(groups), size):
            terms = factors[start : start + size] @ features
            terms -= (highest := terms.max(axis=1, keepdims=True))
            np.exp(np.maximum(terms, -60, out=terms), out=terms)  # denormal numbers are slow
            yield terms, highest[:, 0]


class Likelihood(NamedTuple):
    """Of one visit."""

    density: Density
    peaks: list[Peak]
    """Under the stated priors."""


@dataclass(frozen=True)
class PersonSampler:
    visits: list[Likelihood]
    terms: Floats
    rng: np.random.Generator

    def first_sample(self, widest: Groups, size: int) -> PersonSample:
        wide = widest.people_like(self.terms)
        return self._sample([*with_share(self._at_peaks(2), 0.75), (wide, 0.25)], size)

    def next_sample(
        self, last: PersonSample, weights: Floats, groups: Groups, size: int
    ) -> PersonSample:
        """New points alone, as those that shaped the proposal would be weighed too low by it."""
        # Aimed at a flatter likelihood, which reaches further along ridges. A ridge's far end holds
        # little of one person's mass, but it pulls the same way for everyone.
        below_mean = np.minimum(weights @ last.log_lik - last.log_lik, _MOST_FLATTENED)
        flatter = weights * np.exp(_FLATTENING * below_mean)
        fitted = fitted_parts(last.points.astype(float), flatter, self.rng)
        people = groups.people_like(self.terms)
        defences = [*with_share(self._at_peaks(1), _PEAKS_SHARE), (people, _GROUP_SHARE)]
        return self._sample([*with_share(fitted, 1 - _PEAKS_SHARE - _GROUP_SHARE), *defences], size)

    def _at_peaks(self, widening: float) -> Parts:
        """Each visit's highest peak, and then each lesser one beside the others' highest."""
        highest = [visit.peaks[0] for visit in self.visits]
        lesser = [
            [*highest[:at], peak, *highest[at + 1 :]]
            for at, visit in enumerate(self.visits)
            for peak in visit.peaks[1:_MOST_PEAKS]
        ]
        return [
            (
                Shape.normal(
                    np.concatenate([peak.centre for peak in peaks]),
                    widening * linalg.block_diag(*(peak.covariance for peak in peaks)),
                ),
                1,
            )
            for peaks in [highest, *lesser]
        ]

    def _sample(self, parts: Parts, size: int) -> PersonSample:
        proposal = Proposal.mixing(parts)
        sobol = SobolReplicates(proposal.dimensions + 1, REPLICATES, self.rng)
        points = proposal.points(sobol.take(size // REPLICATES))
        by_visit = zip(self.visits, np.split(points.round(6), len(self.visits), 1), strict=True)
        log_lik = np.sum(
            [visit.density.score(own, is_rough=True).log_lik for visit, own in by_visit], axis=0
        )
        log_ratio = log_lik - proposal.log_density(points)
        if not np.isfinite(highest := log_ratio.max()):
            raise StanError("the likelihood is 0 at every point")
        return PersonSample(
            self.terms,
            points.astype(np.float32),
            np.maximum(log_ratio - highest, -1e30).astype(np.float32),
            highest - math.log(size),
            np.maximum(log_lik - log_lik.max(), -1e4).astype(np.float32),
        )
