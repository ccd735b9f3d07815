"""The mean log-likelihood, the evidence and each peak's mass, by importance sampling."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import special

from choicefit.arrays import Floats
from choicefit.fitting.approximation import Approximation
from choicefit.fitting.density import Density, Scores
from choicefit.fitting.diagnostics import MAX_PARETO_K, Estimate, pareto_k
from choicefit.fitting.proposal import SobolReplicates, error_of_sum
from choicefit.fitting.weights import effective_size

_REPLICATES = 16
_MOST_POINTS = 2**17
_MOST_POINTS_IF_UNRELIABLE = 2**13  # then a better proposal is the cure, not more points
_FEWEST_EFFECTIVE = 400


@dataclass(frozen=True)
class ImportanceSample:
    """What the weighted points estimate, and how far they can be trusted."""

    mean_log_lik: Estimate
    log_marginal_likelihood: Estimate
    """Of the tempered likelihood. At power 1, this is the log evidence."""
    peak_masses: Floats
    pareto_k: float
    ess: float

    @property
    def is_reliable(self) -> bool:
        return self.pareto_k < MAX_PARETO_K and self.ess >= _FEWEST_EFFECTIVE


def importance_sample(
    density: Density,
    approximation: Approximation,
    points: int,
    is_precise: Callable[[ImportanceSample], bool],
    rng: np.random.Generator,
) -> ImportanceSample:
    """Start with `points`, a power of 2, and double them until the answer will do."""
    for count, sample in _doublings(density, approximation, points, rng):
        most = _MOST_POINTS if sample.is_reliable else _MOST_POINTS_IF_UNRELIABLE
        if count >= most or (sample.is_reliable and is_precise(sample)):
            break
    return sample


def importance_sample_once(
    density: Density, approximation: Approximation, points: int, rng: np.random.Generator
) -> ImportanceSample:
    return next(_doublings(density, approximation, points, rng))[1]


def _doublings(
    density: Density, approximation: Approximation, points: int, rng: np.random.Generator
) -> Iterator[tuple[int, ImportanceSample]]:
    sobol = SobolReplicates(density.dimensions + 1, _REPLICATES, rng)
    parts: list[Scores] = []
    log_weights = np.empty(0)
    while True:
        unit = sobol.take((len(log_weights) or points) // _REPLICATES)
        parts.append(new := density.score(approximation.proposal.points(unit), is_rough=True))
        new_log_weights = new.log_density(approximation.power) - approximation.proposal.log_density(
            new.points
        )
        log_weights = np.concatenate([log_weights, new_log_weights])
        yield len(log_weights), _weighted(approximation, Scores.joined(parts), log_weights)


def _weighted(
    approximation: Approximation, scores: Scores, log_weights: Floats
) -> ImportanceSample:
    weights = special.softmax(log_weights)
    log_lik = np.where(weights > 0, scores.log_lik, 0)
    mean = float(weights @ log_lik)
    log_mass = float(special.logsumexp(log_weights)) - math.log(len(weights))
    return ImportanceSample(
        mean_log_lik=Estimate(mean, error_of_sum(weights * (log_lik - mean), _REPLICATES)),
        log_marginal_likelihood=Estimate(log_mass, error_of_sum(weights, _REPLICATES)),
        peak_masses=approximation.partition.shares(scores.points) @ weights,
        pareto_k=pareto_k(weights),
        ess=effective_size(weights),
    )
