"""Fit the parts of a person's proposal to their weighted points."""

import numpy as np
from scipy import special

from choicefit.arrays import Floats
from choicefit.fitting.partition import Partition
from choicefit.fitting.shape import Shape
from choicefit.fitting.weights import effective_size, moments, resampled, truncated

Parts = list[tuple[Shape, float]]
_KEPT = 512
_MOST_PARTS = 6
_STEPS = 5


def fitted_parts(points: Floats, weights: Floats, rng: np.random.Generator) -> Parts:
    """As many normals as the weights can support. Their shares sum to 1."""
    dimensions = points.shape[1]
    kept = max(_KEPT, 8 * dimensions**2)
    rows, counts = np.unique(
        resampled(truncated(weights, fewest_to_fit(dimensions)), kept, rng), return_counts=True
    )
    points, weights = points[rows], counts / kept
    covariance = moments(points, weights)[1]
    covariance += np.diag(1e-4 * covariance.diagonal() + 1e-12)
    count = int(np.clip(effective_size(weights) / (10 + dimensions**2 / 2), 1, _MOST_PARTS))
    # Parts start from slices across the points' longest axis, along which a ridge would bend.
    scale = np.sqrt(covariance.diagonal())
    longest = np.linalg.eigh(covariance / np.outer(scale, scale))[1][:, -1] / scale
    order, slices = (points @ longest).argsort(), np.empty(len(points), int)
    slices[order] = np.minimum(weights[order].cumsum() * count, count - 1)
    parts = Partition.of_groups(points, weights * (slices == np.arange(count)[:, None]), covariance)
    parts = parts.refitted(points, weights, _STEPS if count > 1 else 0)
    shares = special.softmax(parts.log_mass).tolist()
    return list(zip(map(Shape.normal, parts.centre, parts.covariance), shares, strict=True))


def fewest_to_fit(dimensions: int) -> int:
    """The effective number of points that a covariance needs."""
    return 20 + 8 * dimensions


def with_share(parts: Parts, share: float) -> Parts:
    total = sum(own for _, own in parts)
    return [(shape, share * own / total) for shape, own in parts]
