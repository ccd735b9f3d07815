"""Each parameter's posterior in a few numbers."""

import math

import numpy as np

from choicefit.arrays import Floats
from choicefit.fitting.density import Density
from choicefit.fitting.diagnostics import pareto_k
from choicefit.fitting.exploration import Exploration
from choicefit.fitting.partition import resampled, weighted_quantiles
from choicefit.fitting.records import FEW_DRAWS, Summary
from choicefit.fitting.scale import constrained

_MAX_PARETO_K = 0.7  # beyond it, a mean of draws does not settle; the squares' k is twice theirs


def summarise(density: Density, exploration: Exploration, axis: int) -> Summary:
    prior, peaks = density.priors[axis], exploration.chains
    by_peak = [constrained(prior, peak.points[..., axis].ravel()) for peak in peaks]
    masses = exploration.sample.peak_masses
    draws = np.concatenate(by_peak)
    weights = np.concatenate(
        [np.full(len(d), mass / len(d)) for d, mass in zip(by_peak, masses, strict=True)]
    )
    lower, median, upper = weighted_quantiles(draws, weights, [0.025, 0.5, 0.975])
    tail = 0.0 if math.isfinite(prior.support[1]) else max(pareto_k(peak) for peak in by_peak)
    if prior.dist == "half_cauchy" and _levels_off(density, peaks[0].points[:, -1], axis):
        tail = 1
    mean = np.average(draws, weights=weights)
    sd = np.sqrt(np.average((draws - mean) ** 2, weights=weights))
    return Summary(
        median=median,
        lower=lower,
        upper=upper,
        mean=mean if tail < _MAX_PARETO_K else None,
        sd=sd if 2 * tail < _MAX_PARETO_K else None,
    )


def few_draws(exploration: Exploration, rng: np.random.Generator) -> Floats:
    """Evenly spaced along the chains, then shuffled."""
    by_peak = [peak.points.reshape(-1, peak.points.shape[-1]) for peak in exploration.chains]
    masses = zip(by_peak, exploration.sample.peak_masses, strict=True)
    weights = np.concatenate([np.full(len(points), mass / len(points)) for points, mass in masses])
    return np.concatenate(by_peak)[rng.permutation(resampled(weights, FEW_DRAWS, rng))]


def _levels_off(density: Density, points: Floats, axis: int) -> bool:
    """Whether the likelihood stays up as the parameter grows, leaving the prior's own tail."""
    far, farther = points.copy(), points.copy()
    far[:, axis], farther[:, axis] = 15, 17
    return bool((density.score(farther).log_lik > density.score(far).log_lik - 1).any())
