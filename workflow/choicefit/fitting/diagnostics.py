"""Whether draws can be trusted. The statistics are arviz's."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from arviz_stats.base.array import array_stats

from choicefit.arrays import Floats
from choicefit.fitting.records import Status

_MAX_DIVERGENT_SHARE = 0.01
MAX_PARETO_K = 0.7
"""Beyond it, a mean of draws does not settle. The k of their squares is twice theirs."""


@dataclass(frozen=True)
class Estimate:
    value: float
    mcse: float

    def disagrees_with(self, other: Self) -> bool:
        """By over four combined errors. The small term allows for rounding where both are 0."""
        return abs(self.value - other.value) > 4 * math.hypot(self.mcse, other.mcse) + 1e-9


@dataclass(frozen=True)
class Convergence:
    """NaN stands for a statistic that could not be had, and passes no check."""

    rhat_max: float
    ess_min: float
    divergences: int
    divergent_share: float

    @classmethod
    def of(cls, parameters: Floats, log_lik: Floats, divergent: Floats) -> Self:
        """Arrays are by chain and draw, and `parameters` then by parameter."""
        series = np.array([*np.moveaxis(parameters, -1, 0), log_lik])
        rhat = ess = math.nan
        # arviz takes an infinite draw for a large one, and gives a constant chain a full ESS.
        if np.isfinite(series).all() and np.ptp(parameters, axis=1).all():
            if np.ptp(log_lik) < 1e-9:  # no parameter affects these choices
                series = series[:-1]
            rhat = float(np.max(array_stats.rhat(series)))
            tail = array_stats.ess(series, method="tail", prob=(0.05, 0.95))
            ess = float(np.min([array_stats.ess(series, method="bulk"), tail]))
        return cls(rhat, ess, int(divergent.sum()), float(divergent.mean()))

    @classmethod
    def worst(cls, peaks: list[Self]) -> Self:
        return cls(
            float(np.max([peak.rhat_max for peak in peaks])),
            float(np.min([peak.ess_min for peak in peaks])),
            sum(peak.divergences for peak in peaks),
            max(peak.divergent_share for peak in peaks),
        )

    @property
    def status(self) -> Status:
        if (
            self.rhat_max < 1.01
            and self.ess_min >= 400
            and self.divergent_share < _MAX_DIVERGENT_SHARE
        ):
            return "ok"
        if self.rhat_max < 1.1 and self.ess_min >= 100:
            return "marginal"
        return "failed"

    @property
    def needs_only_more_draws(self) -> bool:
        return self.status != "failed" and self.divergent_share < _MAX_DIVERGENT_SHARE

    def __str__(self) -> str:
        return f"R-hat {self.rhat_max:.3f}, ESS {self.ess_min:.0f}, {self.divergences} divergences"


def rhat(draws: Floats) -> float:
    """Infinite where it cannot be had."""
    has_one = np.isfinite(draws).all() and np.ptp(draws, axis=1).all()
    return float(array_stats.rhat(draws)) if has_one else math.inf


def chain_mean(draws: Floats) -> Estimate:
    if not np.isfinite(draws).all():
        return Estimate(math.nan, math.nan)
    return Estimate(float(draws.mean()), float(array_stats.mcse(draws, method="mean")))


def pareto_k(values: Floats) -> float:
    """The weight of the right tail. Moments of order 1 / k and above do not exist."""
    return float(array_stats.pareto_khat(values.reshape(1, -1), r_eff=1.0, tail="right"))
