"""One person's importance sample. Once scored, its points can be weighed under any group."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from choicefit.arrays import Floats
from choicefit.fitting.density import Density
from choicefit.fitting.partition import effective_size
from choicefit.fitting.peaks import Peak
from choicefit.fitting.proposal import Proposal, SobolReplicates
from choicefit.fitting.shape import Shape
from choicefit.pooling.hierarchy import Hierarchy, natural_parameters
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
    thinness: float
    """The mean of 1 / ESS under single groups, which is the variance of log p(choices | group)."""

    @property
    def ess(self) -> float:
        return effective_size(self.by_point)


@dataclass(frozen=True)
class PersonSample:
    points: Singles
    """In the hierarchy's coordinates. The replicate varies fastest."""
    log_ratio: Singles
    """Of the likelihood to the proposal, less `log_scale`."""
    log_scale: float
    log_lik: Singles
    """Less the highest."""

    def log_marginals(self, groups: Floats) -> Floats:
        """log p(choices | group) by group: from all the points, and then less each replicate."""
        in_replicate = np.tile(
            np.eye(REPLICATES, dtype=np.float32), (len(self.points) // REPLICATES, 1)
        )
        rows = []
        for terms, log_factor in self._terms(groups):
            sums = (terms @ in_replicate).astype(float)
            total = sums.sum(axis=1, keepdims=True)
            without = np.maximum(total - sums, 1e-9 * total) * REPLICATES / (REPLICATES - 1)
            rows.append(np.log(np.hstack([total, without])) + log_factor[:, None])
        return np.vstack(rows)

    def weights(self, groups: Floats) -> Weights:
        """Given draws from the group's posterior."""
        by_point, thinness = np.zeros(len(self.points)), 0.0
        for terms, _ in self._terms(groups):
            terms /= terms.sum(axis=1, keepdims=True)
            by_point += terms.sum(axis=0)
            thinness += float(np.vdot(terms, terms))
        return Weights(by_point / by_point.sum(), thinness / len(groups))

    def derivatives(self, group: Floats) -> tuple[float, Floats, Floats]:
        """log p(choices | group), with its gradient and its Hessian by Louis's identity."""
        mean, log_sd = np.split(group, 2)
        sd = np.exp(log_sd)
        z = (self.points - mean).T / sd[:, None]
        log_terms = self.log_ratio - (z**2).sum(axis=0) / 2
        weights = np.exp(log_terms - (highest := log_terms.max()))
        weights /= (total := weights.sum())
        scores = np.vstack([z / sd[:, None], z**2 - 1])
        gradient = scores @ weights
        hessian = (scores * weights) @ scores.T - np.outer(gradient, gradient)
        means, sds = np.arange(len(sd)), np.arange(len(sd), 2 * len(sd))
        hessian[means, means] -= 1 / sd**2
        hessian[sds, sds] -= 2 * (gradient[sds] + 1)
        hessian[means, sds] -= 2 * gradient[means]
        hessian[sds, means] -= 2 * gradient[means]
        return highest + math.log(total) - log_sd.sum(), gradient, hessian

    def _terms(self, groups: Floats) -> Iterator[tuple[Singles, Floats]]:
        """A few groups at a time: each point's term of p(choices | group), and a log factor.

        This is most of a pooled fit's arithmetic, so it is one product in single precision. Near
        the groups' own mean, the squares are small enough for that.
        """
        origin = np.median(groups[:, : self.points.shape[1]], axis=0)
        x = self.points.T - origin.astype(np.float32)[:, None]
        features = np.vstack([x, x**2, np.ones_like(self.log_ratio), self.log_ratio])
        natural = np.column_stack([natural_parameters(groups, origin), np.ones(len(groups))])
        size = max(_CELLS_AT_ONCE // len(self.points), 1)
        for start in range(0, len(groups), size):
            terms = natural[start : start + size].astype(np.float32) @ features
            terms -= (highest := terms.max(axis=1, keepdims=True))
            np.exp(np.maximum(terms, -60, out=terms), out=terms)  # denormal numbers are slow
            yield terms, highest[:, 0].astype(float) + self.log_scale


@dataclass(frozen=True)
class PersonSampler:
    """A likelihood, and its peaks under the stated priors."""

    density: Density
    peaks: list[Peak]
    hierarchy: Hierarchy
    rng: np.random.Generator

    def first_sample(self, size: int) -> PersonSample:
        wide = Shape.normal(self.hierarchy.centre, np.diag(self.hierarchy.width**2))
        return self._sample([*with_share(self._at_peaks(2), 0.75), (wide, 0.25)], size)

    def next_sample(
        self, last: PersonSample, weights: Floats, people: Shape, size: int
    ) -> PersonSample:
        """New points alone, as those that shaped the proposal would be weighed too low by it."""
        # Aimed at a flatter likelihood, which reaches further along ridges. A ridge's far end holds
        # little of one person's mass, but it pulls the same way for everyone.
        below_mean = np.minimum(weights @ last.log_lik - last.log_lik, _MOST_FLATTENED)
        flatter = weights * np.exp(_FLATTENING * below_mean)
        fitted = fitted_parts(last.points.astype(float), flatter, self.rng)
        guards = [*with_share(self._at_peaks(1), _PEAKS_SHARE), (people, _GROUP_SHARE)]
        return self._sample([*with_share(fitted, 1 - _PEAKS_SHARE - _GROUP_SHARE), *guards], size)

    def _at_peaks(self, widening: float) -> Parts:
        rotation = self.hierarchy.rotation
        return [
            (
                Shape.normal(
                    rotation @ peak.centre, widening * rotation @ peak.covariance @ rotation.T
                ),
                1,
            )
            for peak in self.peaks[:_MOST_PEAKS]
        ]

    def _sample(self, parts: Parts, size: int) -> PersonSample:
        proposal = Proposal.mixing(parts)
        unit = SobolReplicates(self.hierarchy.dimensions + 1, REPLICATES, self.rng).take(
            size // REPLICATES
        )
        points = proposal.points(unit)
        log_lik = self.density.score(
            (points @ self.hierarchy.rotation).round(6), is_rough=True
        ).log_lik
        log_ratio = log_lik - proposal.log_density(points)
        if not np.isfinite(highest := log_ratio.max()):
            raise StanError("the likelihood is 0 at every point")
        relative = np.maximum(log_ratio - highest, -1e30).astype(np.float32)
        return PersonSample(
            points.astype(np.float32),
            relative,
            highest - math.log(size),
            np.maximum(log_lik - log_lik.max(), -1e4).astype(np.float32),
        )
