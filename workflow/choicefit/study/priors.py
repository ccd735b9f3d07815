"""The prior distributions that a study file can name. Their densities are in Stan."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from choicefit.study.section import Section

# The order is shared with log_prior_at in stan/functions/priors.stan.
FAMILIES = (
    "beta",
    "gamma",
    "normal",
    "half_normal",
    "half_cauchy",
    "log_normal",
    "exponential",
    "uniform",
)


class _Prior(Section):
    @property
    def support(self) -> tuple[float, float]:
        return 0.0, math.inf

    @property
    def has_density_at_ends(self) -> tuple[bool, bool]:
        return True, False

    @property
    def has_bounded_density(self) -> bool:
        return True

    @property
    def arguments(self) -> list[float]:
        return list(self.model_dump(exclude={"dist"}).values())

    def __str__(self) -> str:
        values = self.model_dump()
        family = values.pop("dist")
        return f"{family}({', '.join(f'{name} {value:.4g}' for name, value in values.items())})"


class Beta(_Prior):
    """Between 0 and 1, with mean a / (a + b)."""

    dist: Literal["beta"]
    a: PositiveFloat
    b: PositiveFloat

    @property
    def support(self) -> tuple[float, float]:
        return 0.0, 1.0

    @property
    def has_density_at_ends(self) -> tuple[bool, bool]:
        return self.a <= 1, self.b <= 1

    @property
    def has_bounded_density(self) -> bool:
        return min(self.a, self.b) >= 1


class Gamma(_Prior):
    """Above 0, with mean shape / rate."""

    dist: Literal["gamma"]
    shape: PositiveFloat
    rate: PositiveFloat

    @property
    def has_density_at_ends(self) -> tuple[bool, bool]:
        return self.shape <= 1, False

    @property
    def has_bounded_density(self) -> bool:
        return self.shape >= 1


class Normal(_Prior):
    """On the whole line, so only for a parameter that may be negative."""

    dist: Literal["normal"]
    mean: float
    sd: PositiveFloat

    @property
    def support(self) -> tuple[float, float]:
        return -math.inf, math.inf

    @property
    def has_density_at_ends(self) -> tuple[bool, bool]:
        return False, False


class HalfNormal(_Prior):
    """The positive half of a normal around 0 whose sd is `scale`."""

    dist: Literal["half_normal"]
    scale: PositiveFloat


class HalfCauchy(_Prior):
    """The positive half of a Cauchy around 0. Its median is `scale`, and it has no mean."""

    dist: Literal["half_cauchy"]
    scale: PositiveFloat


class LogNormal(_Prior):
    """Above 0. Its logarithm is normal, with mean `mu` and sd `sigma`."""

    dist: Literal["log_normal"]
    mu: float
    sigma: PositiveFloat

    @property
    def has_density_at_ends(self) -> tuple[bool, bool]:
        return False, False


class Exponential(_Prior):
    """Above 0, with mean 1 / rate."""

    dist: Literal["exponential"]
    rate: PositiveFloat


class Uniform(_Prior):
    """Flat between `lower` and `upper`."""

    dist: Literal["uniform"]
    lower: float
    upper: float

    @property
    def support(self) -> tuple[float, float]:
        return self.lower, self.upper

    @property
    def has_density_at_ends(self) -> tuple[bool, bool]:
        return True, True

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.lower >= self.upper:
            raise ValueError("lower must be below upper")
        return self


AnyPrior = Beta | Gamma | Normal | HalfNormal | HalfCauchy | LogNormal | Exponential | Uniform
Prior = Annotated[AnyPrior, Field(discriminator="dist")]


def scaled(prior: AnyPrior, factor: float, lower: float, upper: float) -> AnyPrior:
    """Wider for a factor above 1, and still between `lower` and `upper`."""
    match prior:
        case Uniform() if prior.support == (lower, upper) == (0, 1):
            return Beta(dist="beta", a=1 / factor, b=1 / factor)
        case Uniform():
            low, high = prior.support
            anchor = low if low == lower and high < upper else (low + high) / 2
            ends = [anchor + factor * (end - anchor) for end in prior.support]
            changes = {"lower": max(ends[0], lower), "upper": min(ends[1], upper)}
        case Beta():
            changes = {"a": prior.a / factor, "b": prior.b / factor}
        case Gamma():
            changes = {"shape": prior.shape / factor, "rate": prior.rate / factor}
        case Normal():
            changes = {"sd": prior.sd * factor}
        case LogNormal():
            changes = {"sigma": prior.sigma * factor}
        case HalfNormal() | HalfCauchy():
            changes = {"scale": prior.scale * factor}
        case Exponential():
            changes = {"rate": prior.rate / factor}
    return prior.model_copy(update=changes)
