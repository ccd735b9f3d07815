"""The mean log-likelihood, the evidence and each peak's mass, by importance sampling."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import special

from choicefit.arrays import Floats
from choicefit.fitting.adaptation import Chart
from choicefit.fitting.density import Density, Scores
from choicefit.fitting.diagnostics import Estimate, pareto_k
from choicefit.fitting.partition import effective_size
from choicefit.fitting.proposal import SobolReplicates

_REPLICATES = 16
_MOST_POINTS = 2**17
_MOST_POINTS_IF_UNRELIABLE = 2**13  # then a better proposal is the cure, not more points
_MAX_PARETO_K = 0.7
_FEWEST_EFFECTIVE = 400


@dataclass(frozen=True)
class Weighing:
    mean_log_lik: Estimate
    log_mass: Estimate
    """The log of the density's integral: at power 1, the log evidence."""
    peak_masses: Floats
    pareto_k: float
    ess: float

    @property
    def is_reliable(self) -> bool:
        return self.pareto_k < _MAX_PARETO_K and self.ess >= _FEWEST_EFFECTIVE


def weigh(
    density: Density,
    chart: Chart,
    points: int,
    is_precise: Callable[[Weighing], bool],
    rng: np.random.Generator,
) -> Weighing:
    """Start with `points`, a power of 2, and double them until the answer will do."""
    for count, weighing in _doublings(density, chart, points, rng):
        most = _MOST_POINTS if weighing.is_reliable else _MOST_POINTS_IF_UNRELIABLE
        if count >= most or (weighing.is_reliable and is_precise(weighing)):
            break
    return weighing


def weigh_once(density: Density, chart: Chart, points: int, rng: np.random.Generator) -> Weighing:
    return next(_doublings(density, chart, points, rng))[1]


def _doublings(
    density: Density, chart: Chart, points: int, rng: np.random.Generator
) -> Iterator[tuple[int, Weighing]]:
    sobol = SobolReplicates(density.dimensions + 1, _REPLICATES, rng)
    parts: list[Scores] = []
    log_weights = np.empty(0)
    while True:
        unit = sobol.take((len(log_weights) or points) // _REPLICATES)
        parts.append(new := density.score(chart.proposal.points(unit), is_rough=True))
        new_log_weights = new.log_density(chart.power) - chart.proposal.log_density(new.points)
        log_weights = np.concatenate([log_weights, new_log_weights])
        yield len(log_weights), _weighing(chart, Scores.joined(parts), log_weights)


def _weighing(chart: Chart, scores: Scores, log_weights: Floats) -> Weighing:
    weights = special.softmax(log_weights)
    log_lik = np.where(weights > 0, scores.log_lik, 0)
    mean = float(weights @ log_lik)
    log_mass = float(special.logsumexp(log_weights)) - math.log(len(weights))
    return Weighing(
        mean_log_lik=Estimate(mean, _error_of_sum(weights * (log_lik - mean))),
        log_mass=Estimate(log_mass, _error_of_sum(weights)),
        peak_masses=chart.partition.shares(scores.points) @ weights,
        pareto_k=pareto_k(weights),
        ess=effective_size(weights),
    )


def _error_of_sum(terms: Floats) -> float:
    by_replicate = terms.reshape(-1, _REPLICATES).sum(axis=0)
    return float(by_replicate.std(ddof=1)) * math.sqrt(_REPLICATES)
