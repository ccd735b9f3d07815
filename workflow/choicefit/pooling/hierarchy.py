"""The group's model: people are normal on the unbounded scale, around a typical person.

A group is a row of numbers: a mean for each coordinate, and then the log of an sd for each.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import linalg

from choicefit.arrays import Floats
from choicefit.fitting.scale import unbounded_log_density, unbounded_quantiles
from choicefit.study.priors import AnyPrior

_STEP = 1e-3


@dataclass(frozen=True)
class Hierarchy:
    priors: list[AnyPrior]
    """Of the typical person."""
    rotation: Floats
    """From parameters to the coordinates in which people vary independently. It is the identity,
    but one parameter's values under several labels become their mean and their contrasts."""
    centre: Floats
    """The priors' medians, in those coordinates."""
    width: Floats
    """Half the distance between each prior's 16th and 84th centiles."""

    @classmethod
    def of(cls, priors: Mapping[str, AnyPrior], values_each: Sequence[int]) -> Self:
        """`values_each` says how many neighbours in `priors` stand for each parameter."""
        rotation = linalg.block_diag(*(linalg.helmert(count, full=True) for count in values_each))
        low, median, high = np.transpose(
            [unbounded_quantiles(p, (0.16, 0.5, 0.84)) for p in priors.values()]
        )
        return cls(list(priors.values()), rotation, rotation @ median, (high - low) / 2)

    @property
    def dimensions(self) -> int:
        return len(self.priors)

    @property
    def widest(self) -> Floats:
        """A group as wide as the priors, to start from."""
        return np.concatenate([self.centre, np.log(self.width)])

    def typical(self, groups: Floats) -> Floats:
        """By group and parameter, on the unbounded scale. So is the next."""
        return np.asarray(groups[:, : self.dimensions] @ self.rotation)

    def sd(self, groups: Floats) -> Floats:
        return np.asarray(np.sqrt(np.exp(2 * groups[:, self.dimensions :]) @ self.rotation**2))

    def log_prior(self, groups: Floats) -> Floats:
        """Up to a constant."""
        typical = zip(self.priors, self.typical(groups).T, strict=True)
        log_sd = groups[:, self.dimensions :] - np.log(self.width / 2)
        return np.asarray(
            sum(unbounded_log_density(*each) for each in typical) - (log_sd**2).sum(axis=1) / 2
        )

    def prior_derivatives(self, group: Floats) -> tuple[Floats, Floats]:
        """The gradient and the Hessian of log_prior."""
        typical = zip(self.priors, self.typical(group[None])[0], strict=True)
        steps = np.array([-_STEP, 0, _STEP])
        below, at, above = np.transpose([unbounded_log_density(p, u + steps) for p, u in typical])
        slope, curvature = (above - below) / (2 * _STEP), (above - 2 * at + below) / _STEP**2
        log_sd = group[self.dimensions :] - np.log(self.width / 2)
        of_means = (self.rotation * curvature) @ self.rotation.T
        return (
            np.concatenate([self.rotation @ slope, -log_sd]),
            linalg.block_diag(of_means, -np.eye(self.dimensions)),
        )


def natural_parameters(groups: Floats, origin: Floats) -> Floats:
    """By group: the coefficients of x, x^2 and 1 in the log density, where x is less `origin`."""
    mean, log_sd = np.split(groups, 2, axis=1)
    offset, precision = mean - origin, np.exp(-2 * log_sd)
    constant = -(offset**2 * precision / 2 + log_sd + math.log(2 * math.pi) / 2).sum(axis=1)
    return np.column_stack([offset * precision, -precision / 2, constant])
