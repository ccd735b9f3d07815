"""The MAP: the highest point of likelihood times prior on the parameters' own scale."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from choicefit.arrays import Floats, moved
from choicefit.fitting.density import Density, Scores
from choicefit.fitting.scale import reachable_bounds, unbounded_quantiles
from choicefit.stan.run import StanError

_NEAR_BOUND = 12.0
_SCAN = np.arange(-20.0, 20.1)
_NO_GAIN = 1e-7  # nats
_MOST_ROUNDS = 12
_MOST_TOPS = 4
_BULK = (0.025, 0.1, 0.3, 0.5, 0.7, 0.9, 0.975)
_FLAT = 0.5  # nats


@dataclass(frozen=True)
class Mode:
    point: Floats
    """On the unbounded scale."""
    log_density: float
    flat_axes: tuple[int, ...] = ()
    """Those along which the likelihood hardly changes over the bulk of the prior."""


def find_mode(density: Density, summits: list[Floats]) -> Mode | None:
    """None if the search does not settle.

    A bound lies at infinity on the unbounded scale, where an optimiser sees no slope. So
    the best point is tried against the bounds, and against a scan along each axis.
    """
    ends = [(at, end) for at, prior in enumerate(density.priors) for end in reachable_bounds(prior)]
    near_ends = [(axis, math.copysign(_NEAR_BOUND, end)) for axis, end in ends]
    starts = summits + [moved(top, *end) for top in _tops(density, summits) for end in near_ends]
    best = _highest(density, starts, Mode(summits[0], -math.inf))
    scan = [(axis, u) for axis in range(density.dimensions) for u in _SCAN]
    bulk = [unbounded_quantiles(prior, _BULK) for prior in density.priors]
    scan += [(axis, u) for axis, quantiles in enumerate(bulk) for u in quantiles]
    for _ in range(_MOST_ROUNDS):
        to_ends = [(axis, end) for axis, end in ends if abs(best.point[axis]) != abs(end)]
        points = np.array([moved(best.point, *move) for move in to_ends + scan])
        scores = _scores_where_defined(density, points)
        heights = scores.log_density(1)
        # A bound wins a tie, so that a mode at tau = 0 is reported as 0 and not as 1e-9.
        gains = (
            heights - best.log_density + np.repeat([_NO_GAIN, -_NO_GAIN], [len(to_ends), len(scan)])
        )
        at = gains.argmax()
        if gains[at] <= 0:
            across = scores.log_lik[-len(bulk) * len(_BULK) :].reshape(len(bulk), -1)
            is_flat = across.min(axis=1) > across.max(axis=1) - _FLAT
            return replace(best, flat_axes=tuple(np.flatnonzero(is_flat).tolist()))
        best = _highest(density, [points[at]], Mode(points[at], heights[at]))
    return None


def max_log_lik(likelihood: Density, peaks: list[Floats]) -> float | None:
    """Within the priors' supports. It climbs from the posterior's peaks, and from the priors'
    ends."""
    ends = np.transpose([unbounded_quantiles(prior, (0.05, 0.95)) for prior in likelihood.priors])
    crossed = [np.where(np.arange(len(ends[0])) % 2, *pair) for pair in (ends, ends[::-1])]
    summits = likelihood.summits(
        [*np.clip(peaks, -_NEAR_BOUND / 2, _NEAR_BOUND / 2), *ends, *crossed], 1
    )
    highest = _scores_where_defined(likelihood, np.array([*peaks, *summits])).log_lik.max()
    return float(highest) if np.isfinite(highest) else None


def _tops(density: Density, summits: list[Floats]) -> list[Floats]:
    """Climbs stall all along a kink in the likelihood, so one hill can give dozens of summits."""
    if len(summits) <= _MOST_TOPS:
        return summits
    heights = _scores_where_defined(density, np.array(summits)).log_density(1)
    return [summits[at] for at in np.argsort(-heights)[:_MOST_TOPS]]


def _highest(density: Density, starts: list[Floats], best: Mode) -> Mode:
    for start in starts:
        with suppress(StanError):
            mode = Mode(*density.climb(start, 1, unbounded=False))
            if mode.log_density > best.log_density:
                best = mode
    return best


def _scores_where_defined(density: Density, points: Floats) -> Scores:
    """A learner may throw at a bound, such as an sd of 0. That point is then not the mode."""
    try:
        return density.score(points, unbounded=False)
    except StanError:
        if len(points) == 1:
            return Scores(points, np.array([-np.inf]), np.array([-np.inf]))
        halves = np.array_split(points, 2)
        return Scores.joined([_scores_where_defined(density, half) for half in halves])
