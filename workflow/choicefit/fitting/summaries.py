"""Each parameter's posterior in a few numbers."""

import math

import numpy as np

from choicefit.arrays import Floats
from choicefit.fitting.density import Density
from choicefit.fitting.diagnostics import MAX_PARETO_K, pareto_k
from choicefit.fitting.exploration import Exploration
from choicefit.fitting.records import FEW_DRAWS, Summary
from choicefit.fitting.scale import constrained
from choicefit.fitting.weights import resampled, weighted_quantiles


def summarise(density: Density, exploration: Exploration, axis: int) -> Summary:
    prior, peaks = density.priors[axis], exploration.chains
    by_peak = [constrained(prior, peak.points[..., axis].ravel()) for peak in peaks]
    draws = np.concatenate(by_peak)
    _, weights = exploration.draws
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
        mean=mean if tail < MAX_PARETO_K else None,
        sd=sd if 2 * tail < MAX_PARETO_K else None,
    )


def few_draws(exploration: Exploration, rng: np.random.Generator) -> Floats:
    """Evenly spaced along the chains, then shuffled."""
    points, weights = exploration.draws
    return points[rng.permutation(resampled(weights, FEW_DRAWS, rng))]


def _levels_off(density: Density, points: Floats, axis: int) -> bool:
    """Whether the likelihood stays up as the parameter grows, leaving the prior's own tail."""
    far, farther = points.copy(), points.copy()
    far[:, axis], farther[:, axis] = 15, 17
    return bool((density.score(farther).log_lik > density.score(far).log_lik - 1).any())
