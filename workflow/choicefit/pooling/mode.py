"""The mode of the group's posterior, and a normal that covers it."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import optimize

from choicefit.arrays import Floats
from choicefit.fitting.peaks import Peak
from choicefit.pooling.hierarchy import Groups, Hierarchy
from choicefit.pooling.person import PersonSample

_FLATTEST = 0.05
"""The least curvature that is believed, in units of the priors' widths."""
_STEP = 1e-4
_FEWEST_EFFECTIVE = 10
_MOST_REFUSED_STEPS = 2
_SDS = 3
_REACHES = _SDS * 1.5 ** np.arange(1, 9)


class _Loss(NamedTuple):
    """Minus the log density of a group."""

    value: float
    gradient: Floats
    hessian: Floats
    ess: float
    """The median person's."""


def group_mode(hierarchy: Hierarchy, samples: Sequence[PersonSample], start: Floats) -> Peak:
    """Or as near to it as people's points reach.

    Where a few points carry each person, the estimated density has spikes. A climb would end on
    one, and take it for a narrow group.
    """
    scale, stencil, refused = hierarchy.scale, _Stencil(len(start)), list[Floats]()

    @lru_cache(1)
    def loss(scaled: tuple[float, ...]) -> _Loss:
        return _loss(Groups(hierarchy, scale * (stencil.offsets + scaled)), samples, stencil)

    fewest = min(_FEWEST_EFFECTIVE, loss(tuple(start / scale)).ess / 2)

    def loss_within_reach(scaled: Floats) -> tuple[float, Floats]:
        own = loss(tuple(scaled))
        if own.ess < fewest:
            refused.append(scaled)
            return np.inf, own.gradient
        return own.value, own.gradient

    def stop_at_the_edge(_: Floats) -> None:
        if len(refused) >= _MOST_REFUSED_STEPS:
            raise StopIteration

    found = optimize.minimize(
        loss_within_reach,
        start / scale,
        jac=True,
        hess=lambda scaled: loss(tuple(scaled)).hessian,
        method="trust-exact",
        callback=stop_at_the_edge,
        options={"gtol": 0.02 * len(samples) ** 0.5, "max_trust_radius": 2, "maxiter": 40},
    )
    curvatures, axes = np.linalg.eigh(found.hess)
    steps = scale * (axes / np.sqrt(np.maximum(np.abs(curvatures), _FLATTEST))).T
    steps *= _widening(hierarchy, samples, centre := scale * found.x, steps)[:, None]
    return Peak(centre, steps.T @ steps, -found.fun)


def _widening(
    hierarchy: Hierarchy, samples: Sequence[PersonSample], centre: Floats, steps: Floats
) -> Floats:
    """Of each axis, whose step is one sd: how much further than a normal the density stays up.

    Along a flat axis, the curvature is mostly that of the noise in people's points.
    """
    rows = (centre + _REACHES[:, None, None, None] * [steps, -steps]).reshape(-1, len(centre))
    is_possible = hierarchy.is_possible(rows)
    groups = Groups(hierarchy, np.vstack([centre, rows[is_possible]]))
    log_density = hierarchy.log_prior(groups.rows)
    log_density += sum(sample.log_marginals(groups)[:, 0] for sample in samples)
    stays_up = is_possible.copy()
    stays_up[is_possible] = log_density[1:] > log_density[0] - _SDS**2 / 2
    reaches = _REACHES[:, None, None] * stays_up.reshape(len(_REACHES), 2, -1)
    return np.asarray(np.maximum(reaches.max(axis=0), _SDS).mean(axis=0) / _SDS)


def _loss(groups: Groups, samples: Sequence[PersonSample], stencil: "_Stencil") -> _Loss:
    """Louis's identity: the curvature if people's values were known, less what is missing."""
    expected = groups.hierarchy.log_prior(groups.rows)
    value, missing, sizes = float(expected[0]), np.zeros(()), []
    for sample in samples:
        own = sample.expectation(groups)
        slopes = stencil.gradient(own.natural)
        value, expected = value + own.log_marginal, expected + own.natural @ own.mean
        missing = missing + slopes @ own.covariance @ slopes.T
        sizes.append(own.ess)
    hessian = stencil.hessian(expected) + missing
    return _Loss(-value, -stencil.gradient(expected), -hessian, float(np.median(sizes)))


class _Stencil:
    """Finite differences from one batch: the centre, a step each way, and each pair of steps."""

    def __init__(self, size: int) -> None:
        self._size, self._pairs = size, np.triu_indices(size, 1)
        steps = _STEP * np.eye(size)
        both = steps[self._pairs[0]] + steps[self._pairs[1]]
        self.offsets = np.vstack([np.zeros(size), steps, -steps, both])

    def gradient(self, values: Floats) -> Floats:
        size = self._size
        return (values[1 : 1 + size] - values[1 + size : 1 + 2 * size]) / (2 * _STEP)

    def hessian(self, values: Floats) -> Floats:
        up, down, both = np.split(values[1:] - values[0], [self._size, 2 * self._size])
        hessian, (first, second) = np.diag(up + down), self._pairs
        hessian[first, second] = hessian[second, first] = both - up[first] - up[second]
        return np.asarray(hessian / _STEP**2)
