"""Find every peak of a density, at WBIC's power and at power 1.

Someone who stays on a poorly paying arm can have a narrow peak far into the priors' tails.
Chains and importance sampling that start elsewhere miss it with every check passing.
"""

import math
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np
from scipy.stats import qmc

from choicefit.arrays import Floats, moved
from choicefit.files import to_json
from choicefit.fitting.density import Density, Scores
from choicefit.fitting.records import StoredLandscape
from choicefit.fitting.scale import unbounded_quantiles
from choicefit.stan.run import StanError
from choicefit.study.priors import AnyPrior

_STARTS_BY_DENSITY = 3
_STARTS_BY_LIKELIHOOD = 5
_STARTS_IF_IN_CONFLICT = 16
_BULK = (1e-3, 1 - 1e-3)
_STEP = 1e-3
_NEGLIGIBLE = 20.0  # nats of mass below the best peak; Laplace's estimate is off by a few


@dataclass(frozen=True)
class Peak:
    """A local maximum, with the normal that has its curvature."""

    centre: Floats
    covariance: Floats
    log_density: float

    @property
    def log_mass(self) -> float:
        return self.log_density + float(np.linalg.slogdet(2 * math.pi * self.covariance)[1]) / 2

    def holds(self, point: Floats) -> bool:
        offset = point - self.centre
        return bool(offset @ np.linalg.solve(self.covariance, offset) < 0.25)


@dataclass(frozen=True)
class Landscape:
    tempered: list[Peak]
    """Those with any mass to speak of, heaviest first."""
    posterior: list[Peak]
    summits: list[Floats]
    """Every local maximum at power 1."""

    @classmethod
    def of(cls, stored: StoredLandscape) -> Self:
        tempered, posterior = (
            [
                Peak(np.array(each.centre), np.array(each.covariance), each.log_density)
                for each in own
            ]
            for own in (stored.tempered, stored.posterior)
        )
        return cls(tempered, posterior, list(map(np.array, stored.summits)))

    @property
    def stored(self) -> StoredLandscape:
        return StoredLandscape.model_validate_json(to_json(self))


def find_peaks(density: Density, power: float, rng: np.random.Generator) -> Landscape:
    survey = density.score(_survey_points(density.priors, rng), is_rough=True)
    starts = [
        *_best_apart(survey, survey.log_density(1), _STARTS_BY_DENSITY),
        *_best_apart(survey, survey.log_lik, _STARTS_BY_LIKELIHOOD),
    ]
    summits = _summits(density, 1, starts)
    starts = _best_apart(survey, survey.log_density(power), _STARTS_BY_DENSITY)
    tempered = _summits(density, power, [*summits, *starts])
    summits = _summits(density, 1, tempered, known=summits)
    if _conflicts_with_priors(density.priors, tempered, summits):
        starts = _further_starts(density.priors, survey, power, tempered)
        tempered = _summits(density, power, starts, known=tempered)
        starts = _further_starts(density.priors, survey, 1, summits)
        summits = _summits(density, 1, [*tempered, *starts], known=summits)
    return _landscape(density, power, tempered, summits)


def lone_peak(density: Density, power: float) -> Landscape:
    """For a log-concave density under normal priors, which needs no search."""
    start = np.zeros(density.dimensions)
    tempered, summit = (density.climb(start, each, unbounded=False)[0] for each in (power, 1))
    return _landscape(density, power, [tempered], [summit])


def _landscape(
    density: Density, power: float, tempered: list[Floats], summits: list[Floats]
) -> Landscape:
    around = density.score(np.vstack([at + _stencil(len(at)) for at in tempered + summits]))
    hot, cold = (
        around.log_density(each).reshape(len(tempered + summits), -1) for each in (power, 1)
    )
    return Landscape(
        _peaks(density, tempered, hot[: len(tempered)]),
        _peaks(density, summits, cold[len(tempered) :]),
        summits,
    )


def _survey_points(priors: list[AnyPrior], rng: np.random.Generator) -> Floats:
    """Half lie evenly over the priors' bulk, and half reach far beyond it."""
    unit = qmc.Sobol(len(priors), rng=rng).random_base2(_survey_power(len(priors)))
    boxes = zip((_box(priors, 0), _box(priors, 1)), np.split(unit, 2), strict=True)
    return np.vstack([lower + half * (upper - lower) for (lower, upper), half in boxes])


def _box(priors: list[AnyPrior], share_of_reach: float) -> Floats:
    """The lower and upper corners of the priors' bulk, widened."""
    bulk = np.array([unbounded_quantiles(prior, _BULK) for prior in priors])
    reach = np.array([_reach(prior) for prior in priors])
    return np.asarray((bulk + share_of_reach * reach * [-1, 1]).T)


def _survey_power(dimensions: int) -> int:
    return min(7 + dimensions, 11 if dimensions <= 5 else 12)


def _reach(prior: AnyPrior) -> tuple[float, float]:
    """How far beyond the bulk to look: a prior falls slowly in u towards a bound."""
    if prior.dist == "normal":
        return 10 * prior.sd, 10 * prior.sd
    return 5, 5 if math.isfinite(prior.support[1]) else 2.5


def _conflicts_with_priors(
    priors: list[AnyPrior], tempered: list[Floats], summits: list[Floats]
) -> bool:
    """Choices that pull against the priors can often be explained in several ways."""
    lower, upper = _box(priors, 0)
    found = np.array(tempered + summits)
    return len(found) > 2 or bool(((found < lower) | (found > upper)).any())


def _further_starts(
    priors: list[AnyPrior], survey: Scores, power: float, summits: list[Floats]
) -> list[Floats]:
    """Deeper into the survey, the priors' middle, and summits with one parameter at an extreme."""
    extremes = [end for corner in _box(priors, 0.5) for end in enumerate(corner)]
    return [
        *_best_apart(survey, survey.log_density(power), _STARTS_IF_IN_CONFLICT),
        *_best_apart(survey, survey.log_lik, _STARTS_IF_IN_CONFLICT),
        _box(priors, 0).mean(axis=0),
        *(moved(summit, *end) for summit in summits[:3] for end in extremes),
    ]


def _best_apart(survey: Scores, merit: Floats, count: int) -> list[Floats]:
    """The best points, none of them near a better one."""
    points = survey.points / survey.points.std(axis=0)
    radius = 0.6 * math.sqrt(points.shape[1])
    merit, best = merit.copy(), list[Floats]()
    while len(best) < count and np.isfinite(merit[at := merit.argmax()]):
        best.append(survey.points[at])
        merit[np.linalg.norm(points - points[at], axis=1) < radius] = -np.inf
    return best


def _summits(
    density: Density, power: float, starts: list[Floats], known: list[Floats] | None = None
) -> list[Floats]:
    summits = list(known or [])
    for summit in density.summits(starts, power):
        if not any(np.abs(summit - other).max() < 0.02 for other in summits):
            summits.append(summit)
    if not summits:
        raise StanError("the density is not finite at any starting point")
    return summits


def _stencil(dimensions: int) -> Floats:
    """No step, then steps up and then down each axis and each pair of axes."""
    axes = np.eye(dimensions)
    directions = np.array([*axes, *(first + second for first, second in combinations(axes, 2))])
    return _STEP * np.vstack([0 * axes[0], directions, -directions])


def _peaks(density: Density, summits: list[Floats], on_stencil: Floats) -> list[Peak]:
    """Each summit's curvature, by central differences."""
    n_axes, found = density.dimensions, []
    pairs = list(combinations(range(n_axes), 2))
    for summit, values in zip(summits, on_stencil, strict=True):
        if not np.isfinite(values).all():
            continue
        along = (2 * values[0] - values[1:].reshape(2, -1).sum(axis=0)) / _STEP**2
        precision = np.diag(along[:n_axes])
        for (i, j), both in zip(pairs, along[n_axes:], strict=True):
            precision[i, j] = precision[j, i] = (both - along[i] - along[j]) / 2
        found.append(Peak(summit, _covariance(precision, density.priors), float(values[0])))
    peaks: list[Peak] = []
    for peak in sorted(found, key=lambda peak: -peak.log_density):
        if not any(other.holds(peak.centre) for other in peaks):
            peaks.append(peak)
    if not peaks:
        raise StanError("the density is not finite around any peak")
    peaks.sort(key=lambda peak: -peak.log_mass)
    return [peak for peak in peaks if peak.log_mass > peaks[0].log_mass - _NEGLIGIBLE]


def _covariance(precision: Floats, priors: list[AnyPrior]) -> Floats:
    """A flat direction is given a finite width, which adaptation then corrects."""
    widest = np.array([2 * prior.sd if prior.dist == "normal" else 3.0 for prior in priors])
    values, vectors = np.linalg.eigh(precision * np.outer(widest, widest))
    return np.asarray((vectors / np.maximum(values, 1)) @ vectors.T * np.outer(widest, widest))
