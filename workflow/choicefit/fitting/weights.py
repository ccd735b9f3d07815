"""What importance weights say of the points that carry them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from choicefit.arrays import Floats


def effective_size(weights: Floats) -> float:
    """Kish's number of equally weighted points that would be as good."""
    shares = weights / weights.sum()
    return 1 / float(shares @ shares)


def truncated(weights: Floats, fewest: int) -> Floats:
    """A few huge weights would collapse a shape onto their points, so they are cut down."""
    if effective_size(weights) < fewest:
        weights = np.minimum(weights, np.sort(weights)[-fewest:][0]) + 1e-300
    return np.asarray(weights / weights.sum())


def resampled(weights: Floats, count: int, rng: np.random.Generator) -> NDArray[np.intp]:
    """Systematic resampling: rows in rising order, each about as often as its weight says."""
    levels = (np.arange(count) + rng.random()) / count
    return np.searchsorted(weights.cumsum()[:-1] / weights.sum(), levels)


def weighted_quantiles(values: Floats, weights: Floats, levels: Sequence[float]) -> Floats:
    return np.quantile(values, levels, axis=0, weights=weights, method="inverted_cdf")


def moments(points: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The weighted mean and covariance."""
    weights = weights / weights.sum()
    mean = weights @ points
    centred = points - mean
    return mean, (centred.T * weights) @ centred
