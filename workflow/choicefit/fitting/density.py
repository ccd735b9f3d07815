"""One likelihood and one prior, as Stan computes them."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from choicefit.arrays import Floats, Mask
from choicefit.stan.run import (
    FIXED_PARAMETERS,
    Output,
    StanError,
    Variables,
    climb_together,
    run_stan,
)
from choicefit.study.priors import FAMILIES, AnyPrior

_EMPTY_UNLESS_SAMPLING = (
    *("log_height", "centre", "whitening"),
    *("x_mean", "x_cholesky", "location", "scale", "skew"),
)
_POINTS_PER_RUN = 32_768  # bounds memory


def wbic_power(scored_trials: int) -> float:
    """The likelihood's exponent under which its mean log is WBIC (Watanabe 2013)."""
    return 1 / math.log(scored_trials)


class Observations(Protocol):
    def stan_data(self, model: Any) -> Variables:
        """As this model sees them."""


class Model(Protocol):
    @property
    def priors(self) -> Mapping[str, AnyPrior]: ...

    @property
    def theta_sources(self) -> Sequence[str | float]:
        """For each entry of Stan's theta: the free parameter that it equals, or its value."""


def model_data(model: Model) -> dict[str, object]:
    settings, priors = model.theta_sources, model.priors.values()
    return {
        "P": len(settings),
        "D": len(priors),
        "fixed": [0.0 if isinstance(each, str) else each + 0.0 for each in settings],
        "source": [
            list(model.priors).index(each) + 1 if isinstance(each, str) else 0 for each in settings
        ],
        "family": [FAMILIES.index(prior.dist) + 1 for prior in priors],
        "prior_a": [prior.arguments[0] for prior in priors],
        "prior_b": [prior.arguments[-1] for prior in priors],
    }


def program_data(observed: Observations, model: Model) -> dict[str, object]:
    """All that stan/fit.stan reads, with no points to score and no peak to sample."""
    return {
        **observed.stan_data(model),
        **model_data(model),
        **dict.fromkeys(("power", "with_prior", "unbounded", "sampled", "vectorise"), 1),
        **dict.fromkeys(("n_peaks", "peak", "n_points"), 0),
        **dict.fromkeys(("points", *_EMPTY_UNLESS_SAMPLING), ()),
    }


@dataclass(frozen=True)
class Scores:
    """Points on the unbounded scale, one a row, with the two parts of their density."""

    points: Floats
    log_lik: Floats
    log_prior: Floats

    def log_density(self, power: float) -> Floats:
        return power * self.log_lik + self.log_prior

    def subset(self, kept: Mask) -> "Scores":
        return Scores(self.points[kept], self.log_lik[kept], self.log_prior[kept])

    @staticmethod
    def joined(parts: "list[Scores]") -> "Scores":
        return Scores(
            np.concatenate([part.points for part in parts]),
            np.concatenate([part.log_lik for part in parts]),
            np.concatenate([part.log_prior for part in parts]),
        )


class Density:
    """`unbounded=False` leaves out the Jacobian, giving the density that the MAP maximises."""

    def __init__(
        self,
        program: Path,
        observed: Observations,
        model: Model,
        *,
        vectorise: bool = True,
        with_prior: bool = True,
    ) -> None:
        self.program = program
        self.priors = list(model.priors.values())
        self.dimensions = len(self.priors)
        self._data = program_data(observed, model) | {
            "vectorise": int(vectorise),
            "with_prior": int(with_prior),
        }

    def score(self, points: Floats, *, unbounded: bool = True, is_rough: bool = False) -> Scores:
        """A point whose parameters overflow has no density."""
        parts = []
        for start in range(0, len(points), _POINTS_PER_RUN):
            part = points[start : start + _POINTS_PER_RUN]
            data = {"n_points": len(part), "points": part.ravel(), "unbounded": int(unbounded)}
            output = run_stan(self.program, FIXED_PARAMETERS, self._data | data, is_rough=is_rough)
            log_prior = output["p"][0, 0] if self._data["with_prior"] else np.zeros(len(part))
            values = np.array([output["l"][0, 0], log_prior])
            parts.append(Scores(part, *np.where(np.isfinite(values), values, -np.inf)))
        return Scores.joined(parts)

    def climb(self, start: Floats, power: float, *, unbounded: bool = True) -> tuple[Floats, float]:
        """The local maximum that BFGS reaches, and its log density."""
        method = ["optimize", "algorithm=bfgs"]
        if not unbounded:  # this maximum is reported, the others only guide the search
            method += ["tol_rel_grad=10", "tol_rel_obj=10"]
        data = self._data | {"power": power, "unbounded": int(unbounded)}
        output = run_stan(self.program, method, data, starts=[{"z": start}])
        return output["u"][0, 0], float(output["lp__"][0, 0])

    def summits(self, starts: list[Floats], power: float) -> list[Floats]:
        """Where each climb ends, less those from a start so extreme that its gradient overflows."""
        data = self._data | {"power": power}
        if len(starts) > 1:
            with suppress(StanError):
                return climb_together(self.program, data, [{"z": start} for start in starts])
        summits = []
        for start in starts:  # one bad path ends the whole run
            with suppress(StanError):
                summits.append(self.climb(start, power)[0])
        return summits

    def sample(
        self, method: list[str], aim: Variables, seed: int, starts: Sequence[Variables] = ()
    ) -> Output:
        return run_stan(
            self.program, method, {**self._data, **aim}, seed=seed, starts=starts, is_rough=True
        )
