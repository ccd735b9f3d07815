"""The mode of the group's posterior, and the curvature there."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy import optimize

from choicefit.arrays import Floats
from choicefit.fitting.peaks import Peak
from choicefit.pooling.hierarchy import Groups, Hierarchy
from choicefit.pooling.person import PersonSample

_FLATTEST = 0.05
"""The least curvature that is believed, in units of the priors' widths."""
_STEP = 1e-4


def group_mode(hierarchy: Hierarchy, samples: Sequence[PersonSample], start: Floats) -> Peak:
    scale, stencil = hierarchy.scale, _Stencil(len(start))

    @lru_cache(1)
    def loss(scaled: tuple[float, ...]) -> tuple[float, Floats, Floats]:
        """Louis's identity: the curvature if people's values were known, less what is missing."""
        groups = Groups(hierarchy, scale * (stencil.offsets + scaled))
        expected = hierarchy.log_prior(groups.rows)
        value, missing = float(expected[0]), np.zeros((len(start), len(start)))
        for sample in samples:
            log_marginal, natural, mean, covariance = sample.sufficient_statistics(groups)
            slopes = stencil.gradient(natural)
            value, expected = value + log_marginal, expected + natural @ mean
            missing += slopes @ covariance @ slopes.T
        return -value, -stencil.gradient(expected), -stencil.hessian(expected) - missing

    found = optimize.minimize(
        lambda x: loss(tuple(x))[:2],
        start / scale,
        jac=True,
        hess=lambda x: loss(tuple(x))[2],
        method="trust-exact",
        options={"gtol": 0.02 * len(samples) ** 0.5, "max_trust_radius": 2, "maxiter": 40},
    )
    curvatures, axes = np.linalg.eigh(found.hess)
    covariance = (axes / np.maximum(np.abs(curvatures), _FLATTEST)) @ axes.T
    return Peak(scale * found.x, covariance * np.outer(scale, scale), -found.fun)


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
