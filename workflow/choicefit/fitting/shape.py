"""A smooth map from a standard normal z to one peak: correlate the axes, then skew each.

Shapes are the coordinates for NUTS and the parts of a proposal for importance sampling.
A poor shape costs time in both, and biases neither.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import special

from choicefit.arrays import Floats
from choicefit.fitting.weights import moments, weighted_quantiles

_KNEE = 2.25  # where the skew turns, squared; as in from_standard in stan/functions/peaks.stan
_SCORES = np.linspace(-2.4, 2.4, 13)
_MAX_SKEW = 0.85  # the map folds over at 1
QUANTILE_LEVELS = tuple(special.ndtr(_SCORES))


@dataclass(frozen=True)
class Shape:
    """x = mean + cholesky z, and then u = location + scale (x + skew sqrt(x^2 + knee))."""

    x_mean: Floats
    x_cholesky: Floats
    location: Floats
    scale: Floats
    skew: Floats

    @classmethod
    def normal(cls, centre: Floats, covariance: Floats) -> Self:
        zeros = np.zeros_like(centre)
        return cls(zeros, np.linalg.cholesky(covariance), centre, zeros + 1, zeros)

    @classmethod
    def with_quantiles(cls, quantiles: Floats) -> Self:
        """Independent axes, each a column of quantiles at QUANTILE_LEVELS."""
        arm = np.sqrt(_SCORES**2 + _KNEE)
        scale = np.polyfit(_SCORES, quantiles, 1)[0]  # apart from the skew, by symmetry
        skew = np.clip(np.polyfit(arm, quantiles, 1)[0] / scale, -_MAX_SKEW, _MAX_SKEW)
        location = quantiles.mean(axis=0) - scale * skew * arm.mean()
        return cls(np.zeros_like(scale), np.eye(len(scale)), location, scale, skew)

    @classmethod
    def fitted(cls, points: Floats, weights: Floats) -> Self:
        margins = cls.with_quantiles(weighted_quantiles(points, weights, QUANTILE_LEVELS))
        return margins.with_moments(*moments(margins.unskewed(points), weights))

    def with_moments(self, mean: Floats, covariance: Floats) -> Self:
        return replace(self, x_mean=mean, x_cholesky=np.linalg.cholesky(covariance))

    def from_standard(self, z: Floats) -> Floats:
        x = self.x_mean + z @ self.x_cholesky.T
        return np.asarray(self.location + self.scale * (x + self.skew * np.sqrt(x**2 + _KNEE)))

    def unskewed(self, points: Floats) -> Floats:
        y, flatness = (points - self.location) / self.scale, 1 - self.skew**2
        return np.asarray((y - self.skew * np.sqrt(y**2 + _KNEE * flatness)) / flatness)

    def to_standard(self, points: Floats) -> tuple[Floats, Floats]:
        """Each point's z, and the log of |du / dz| there."""
        x = self.unskewed(points)
        slopes = (
            self.scale * self.x_cholesky.diagonal() * (1 + self.skew * x / np.sqrt(x**2 + _KNEE))
        )
        return (x - self.x_mean) @ np.linalg.inv(self.x_cholesky).T, np.log(slopes).sum(axis=1)
