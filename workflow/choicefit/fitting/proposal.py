"""A mixture of shapes with Student-t tails, drawn from with quasi-random points."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special
from scipy.stats import qmc

from choicefit.arrays import Floats
from choicefit.fitting.shape import Shape

_BITS = 30  # of SciPy's Sobol points
_SLICES = 64  # shares are multiples of 1 / 64, so that every part gets its exact number of points


@dataclass(frozen=True)
class Proposal:
    shapes: list[Shape]
    shares: Floats

    @classmethod
    def mixing(cls, parts: list[tuple[Shape, float]]) -> Self:
        wanted = np.array([share for _, share in parts])
        slices = _SLICES * 2 ** (len(parts) // 16)
        counts = np.maximum(np.round(wanted / wanted.sum() * slices), 1)
        while counts.sum() != slices:
            counts[counts.argmax()] += np.sign(slices - counts.sum())
        return cls([shape for shape, _ in parts], counts / slices)

    @property
    def dimensions(self) -> int:
        return len(self.shapes[0].location)

    @property
    def _degrees_of_freedom(self) -> float:
        """Each heavy-tailed axis wastes some of the points, so many axes get lighter tails."""
        return max(4, self.dimensions // 2)

    def points(self, unit: Floats) -> Floats:
        """The first column of `unit` picks the part, and the others the place in it."""
        part = np.searchsorted(self.shares.cumsum()[:-1], unit[:, 0])
        points: Floats = special.stdtrit(self._degrees_of_freedom, unit[:, 1:])
        for index, shape in enumerate(self.shapes):
            points[part == index] = shape.from_standard(points[part == index])
        return points.round(9)  # Stan reads short numbers faster

    def log_density(self, points: Floats) -> Floats:
        terms = []
        for shape, share in zip(self.shapes, self.shares, strict=True):
            z, log_slope = shape.to_standard(points)
            terms.append(math.log(share) + _t_log_density(z, self._degrees_of_freedom) - log_slope)
        return np.asarray(np.logaddexp.reduce(terms))


class SobolReplicates:
    """Independent random shifts of one Sobol sequence. Their spread gives an honest error."""

    def __init__(self, dimensions: int, replicates: int, rng: np.random.Generator) -> None:
        self._sequence = qmc.Sobol(dimensions, bits=_BITS, rng=rng)
        self._shifts = rng.integers(2**_BITS, size=(replicates, dimensions))

    def take(self, count: int) -> Floats:
        """Each replicate's next points, inside the unit cube. The replicate varies fastest."""
        digits = (self._sequence.random(count) * 2**_BITS).astype(np.int64)
        shifted = (digits[:, None] ^ self._shifts).reshape(-1, digits.shape[1])
        return np.asarray((shifted + 0.5) / 2**_BITS)


def error_of_sum(terms: Floats, replicates: int) -> float:
    """Of terms at the points of SobolReplicates."""
    by_replicate = terms.reshape(-1, replicates).sum(axis=0)
    return float(by_replicate.std(ddof=1)) * math.sqrt(replicates)


def _t_log_density(z: Floats, df: float) -> Floats:
    """Of independent Student-t coordinates."""
    log_height = math.lgamma((df + 1) / 2) - math.lgamma(df / 2) - math.log(df * math.pi) / 2
    return np.asarray(z.shape[1] * log_height - (df + 1) / 2 * np.log1p(z**2 / df).sum(axis=1))
