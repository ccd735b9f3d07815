"""The people who stand apart from a group, and so may decide which of its modes is found."""

from collections.abc import Sequence

import numpy as np
from scipy import stats

from choicefit.fitting.weights import moments
from choicefit.pooling.group import GroupSample
from choicefit.pooling.hierarchy import Groups
from choicefit.pooling.person import PersonSample

_FAR = 5  # sds
_MOST_AT_ONCE = 4


def far_from_the_rest(group: Groups, samples: Sequence[PersonSample]) -> list[int]:
    """By a robust sd, as the group's own has widened to hold them."""
    residuals, variances = [], []
    for sample in samples:
        mean, covariance = moments(sample.points.astype(float), sample.weights(group).by_point)
        by_visit = (len(sample.terms), -1)
        residuals.append((mean - group.means(sample.terms)[0]).reshape(by_visit))
        variances.append(covariance.diagonal().reshape(by_visit))
    centre = np.median(everyone := np.vstack(residuals), axis=0)
    spread = stats.median_abs_deviation(everyone, scale="normal")
    sd = np.sqrt(spread**2 + np.median(np.vstack(variances), axis=0))
    return [at for at, own in enumerate(residuals) if (np.abs(own - centre) > _FAR * sd).any()]


def most_influential(group: GroupSample) -> list[int]:
    """Those whose absence alone moves the group out of its sample's reach."""
    fewest = min(group.ess / 20, np.median(group.ess_without) / 10)
    worst = group.ess_without.argsort()[:_MOST_AT_ONCE].tolist()
    return [at for at in worst if group.ess_without[at] < fewest]
