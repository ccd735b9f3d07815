"""Share every point among a few weighted normals."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from choicefit.arrays import Floats
from choicefit.fitting.weights import effective_size, moments

_PRIOR_POINTS = 5  # how firmly a normal with few points keeps its fallback


@dataclass(frozen=True)
class Partition:
    log_mass: Floats
    centre: Floats
    covariance: Floats

    @property
    def whitening(self) -> Floats:
        return np.ascontiguousarray(np.linalg.inv(np.linalg.cholesky(self.covariance)), float)

    @property
    def log_height(self) -> Floats:
        return np.asarray(self.log_mass - np.linalg.slogdet(self.covariance)[1] / 2)

    def shares(self, points: Floats) -> Floats:
        """By normal and point. As log_share in stan/functions/peaks.stan."""
        z = self.whitening @ (points.T - self.centre[:, :, None])
        return np.asarray(
            special.softmax(self.log_height[:, None] - (z**2).sum(axis=1) / 2, axis=0)
        )

    def refitted(self, points: Floats, weights: Floats, steps: int) -> Self:
        """By expectation-maximisation."""
        partition = self
        for _ in range(steps):
            partition = self.of_groups(points, weights * partition.shares(points), self.covariance)
        return partition

    @classmethod
    def of_groups(cls, points: Floats, group_weights: Floats, fallback: Floats) -> Self:
        """One normal for each row of weights."""
        group_weights = group_weights + 1e-300
        centres, covariances = zip(*(moments(points, row) for row in group_weights), strict=True)
        counts = np.array([effective_size(row) for row in group_weights])[:, None, None]
        blend = (counts * covariances + _PRIOR_POINTS * fallback) / (counts + _PRIOR_POINTS)
        return cls(np.log(group_weights.sum(axis=1)), np.array(centres), blend)

    def subset(self, kept: list[int]) -> Self:
        return type(self)(self.log_mass[kept], self.centre[kept], self.covariance[kept])
