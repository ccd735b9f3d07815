"""Learn each peak's mass and shape from pilot points, and build a proposal from them."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from choicefit.arrays import Floats
from choicefit.fitting.density import Density, Scores
from choicefit.fitting.partition import Partition
from choicefit.fitting.peaks import Peak
from choicefit.fitting.proposal import Proposal, SobolReplicates
from choicefit.fitting.scale import unbounded_quantiles
from choicefit.fitting.shape import QUANTILE_LEVELS, Shape
from choicefit.fitting.weights import effective_size, moments, truncated, weighted_quantiles

_PARTS_PER_PEAK = 3
_PRIOR_SHARE = 1 / 8  # covers the plateau where choices look random: light, but far from the mean
_PATCH_SHARE = 0.1
_FLANK_SHARE = 0.35
_MOST_ROUNDS = 8
_FEWEST_EFFECTIVE = 60
_NEGLIGIBLE_SHIFT = 1e-3  # nats by which leaving a peak out would move the mean log-likelihood


@dataclass(frozen=True)
class Approximation:
    """To the density at one power: the peaks that matter, and a proposal that covers them."""

    power: float
    partition: Partition
    shapes: list[Shape]
    """One for each peak."""
    proposal: Proposal


def approximate_peaks(
    density: Density, power: float, peaks: list[Peak], pilot: int, rng: np.random.Generator
) -> Approximation:
    """Each round draws `pilot` points, a power of 2, and reweights all the rounds' together."""
    quantiles = [unbounded_quantiles(prior, QUANTILE_LEVELS) for prior in density.priors]
    prior = Shape.with_quantiles(np.transpose(quantiles))
    partition = _by_curvature(peaks)
    proposals = [
        _defensive_mixture(
            [(Shape.normal(p.centre, 1.5 * p.covariance), 1.0) for p in peaks], prior
        )
    ]
    pilot *= 2 ** min(len(peaks) - 1, 2)
    rounds: list[Scores] = []
    while True:
        unit = SobolReplicates(density.dimensions + 1, 1, rng).take(pilot)
        rounds.append(density.score(proposals[-1].points(unit), is_rough=True))
        pool = Scores.joined(rounds)
        log_proposal = np.logaddexp.reduce([each.log_density(pool.points) for each in proposals])
        weights = special.softmax(pool.log_density(power) - log_proposal)
        pool, weights = pool.subset(weights > 0), weights[weights > 0]
        if len(partition.centre) > 1:
            partition = partition.refitted(pool.points, weights, steps=2)
            if len(rounds) > 1:
                partition = partition.subset(_peaks_that_matter(partition, pool, weights))
        by_peak = weights * partition.shares(pool.points) + 1e-300
        shapes = [Shape.fitted(pool.points, truncated(row, _FEWEST_EFFECTIVE)) for row in by_peak]
        parts = _parts(shapes, pool, by_peak)
        patch = _patch(_defensive_mixture(parts, prior), shapes, pool, by_peak, power)
        proposals.append(_defensive_mixture([*parts, (patch, _PATCH_SHARE)], prior))
        settled = min(effective_size(row) for row in by_peak) > 3 * _FEWEST_EFFECTIVE
        if len(rounds) == _MOST_ROUNDS or (settled and len(rounds) > 1):
            return Approximation(power, partition, shapes, proposals[-1])


def approximate_lone_peak(wider: Approximation, peak: Peak) -> Approximation:
    """A lone peak at power 1, without pilot points: the tempered proposal covers its flanks."""
    shape = Shape.normal(peak.centre, peak.covariance)
    flanks = zip(wider.proposal.shapes, wider.proposal.shares * _FLANK_SHARE, strict=True)
    proposal = Proposal.mixing([(shape, 1 - _FLANK_SHARE), *flanks])
    return Approximation(1, _by_curvature([peak]), [shape], proposal)


def _by_curvature(peaks: list[Peak]) -> Partition:
    return Partition(
        np.array([peak.log_mass for peak in peaks]),
        np.array([peak.centre for peak in peaks]),
        np.array([peak.covariance for peak in peaks]),
    )


def _defensive_mixture(parts: list[tuple[Shape, float]], prior: Shape) -> Proposal:
    total = sum(share for _, share in parts)
    return Proposal.mixing([*parts, (prior, total * _PRIOR_SHARE / (1 - _PRIOR_SHARE))])


def _peaks_that_matter(partition: Partition, pool: Scores, weights: Floats) -> list[int]:
    distance = np.abs(pool.log_lik - weights @ pool.log_lik)
    shift = partition.shares(pool.points) @ (weights * (1 + distance))
    return [peak for peak in range(len(shift)) if shift[peak] > _NEGLIGIBLE_SHIFT]


def _parts(shapes: list[Shape], pool: Scores, by_peak: Floats) -> list[tuple[Shape, float]]:
    """Points far from the mean log-likelihood decide its error, so they get extra weight."""
    weights = by_peak.sum(axis=0)
    squared = (pool.log_lik - weights @ pool.log_lik) ** 2
    influence = by_peak * np.sqrt(squared + weights @ squared + 1e-12)
    peak_shares = np.maximum(influence.sum(axis=1) / influence.sum(), 0.1)
    return [
        (part, peak_share * share)
        for shape, row, peak_share in zip(shapes, influence, peak_shares, strict=True)
        for part, share in _split(shape, pool, truncated(row, _FEWEST_EFFECTIVE))
    ]


def _split(shape: Shape, pool: Scores, weights: Floats) -> list[tuple[Shape, float]]:
    """A few normals for one peak, started from equal bands of the log-likelihood."""
    x, order = shape.unskewed(pool.points), pool.log_lik.argsort()
    band = np.empty(len(x), int)
    band[order] = np.minimum(weights[order].cumsum() * _PARTS_PER_PEAK, _PARTS_PER_PEAK - 1)
    in_band = band == np.arange(_PARTS_PER_PEAK)[:, None]
    parts = Partition.of_groups(x, weights * in_band, moments(x, weights)[1])
    parts = parts.refitted(x, weights, steps=6)
    return [
        (shape.with_moments(centre, covariance), float(np.exp(log_mass)))
        for log_mass, centre, covariance in zip(
            parts.log_mass, parts.centre, parts.covariance, strict=True
        )
    ]


def _patch(
    proposal: Proposal, shapes: list[Shape], pool: Scores, by_peak: Floats, power: float
) -> Shape:
    """One more part, where the proposal is thinnest for the density: usually along a ridge."""
    log_ratio = pool.log_density(power) - proposal.log_density(pool.points)
    (high,) = weighted_quantiles(log_ratio, by_peak.sum(axis=0), [0.95])
    excess = by_peak * np.expm1(np.clip(log_ratio - high, 0, 3))
    peak = excess.sum(axis=1).argmax()
    shape: Shape = shapes[peak]
    covariance = shape.x_cholesky @ shape.x_cholesky.T
    part = Partition.of_groups(shape.unskewed(pool.points), excess[[peak]], covariance)
    return shape.with_moments(part.centre[0], part.covariance[0])
