"""Between a parameter's own scale and the unbounded one, u, on which the numerics work."""

import math
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from scipy import special, stats

from choicefit.arrays import Floats
from choicefit.study import priors
from choicefit.study.priors import AnyPrior

_AT_BOUND = 800.0  # exp(-800) is exactly 0, yet a log density written in u stays finite


def constrained(prior: AnyPrior, u: Floats) -> Floats:
    """As `constrained` in stan/functions/priors.stan."""
    lower, upper = prior.support
    if math.isinf(lower):
        return u
    if math.isinf(upper):
        return np.exp(np.minimum(u, 700))
    return np.asarray(lower * special.expit(-u) + upper * special.expit(u))


def constrained_by_name(named: Mapping[str, AnyPrior], points: Floats) -> dict[str, Floats]:
    """The last axis of `points` is the parameter."""
    return {
        name: constrained(prior, points[..., at]) for at, (name, prior) in enumerate(named.items())
    }


def unbounded_log_density(prior: AnyPrior, u: Floats) -> Floats:
    """The prior's, with the Jacobian. Minus infinity where the parameter rounds to a bound."""
    lower, upper = prior.support
    if math.isinf(lower):
        log_slope = np.zeros_like(u)
    elif math.isinf(upper):
        log_slope = u
    else:
        log_slope = special.log_expit(u) + special.log_expit(-u) + math.log(upper - lower)
    with np.errstate(all="ignore"):
        log_density = distribution(prior).logpdf(constrained(prior, u)) + log_slope
    return np.asarray(np.where(np.isfinite(log_density), log_density, -np.inf))


def reachable_bounds(prior: AnyPrior) -> list[float]:
    """The values of u that stand for the bounds at which the prior's density is not 0."""
    ends = zip((-_AT_BOUND, _AT_BOUND), prior.has_density_at_ends, strict=True)
    return [u for u, has_density in ends if has_density]


@cache
def unbounded_quantiles(prior: AnyPrior, probabilities: tuple[float, ...]) -> Floats:
    return unbounded(prior, quantiles(prior, np.array(probabilities)))


def unbounded(prior: AnyPrior, theta: Floats) -> Floats:
    lower, upper = prior.support
    if math.isinf(lower):
        return theta
    if math.isinf(upper):
        return np.log(np.clip(theta, 1e-100, 1e100))
    return np.asarray(special.logit(np.clip((theta - lower) / (upper - lower), 1e-15, 1 - 1e-15)))


def quantiles(prior: AnyPrior, probabilities: Floats) -> Floats:
    return np.asarray(distribution(prior).ppf(probabilities))


@cache
def distribution(prior: AnyPrior) -> Any:
    """SciPy's."""
    match prior:
        case priors.Beta():
            return stats.beta(prior.a, prior.b)
        case priors.Gamma():
            return stats.gamma(prior.shape, scale=1 / prior.rate)
        case priors.Normal():
            return stats.norm(prior.mean, prior.sd)
        case priors.HalfNormal():
            return stats.halfnorm(scale=prior.scale)
        case priors.HalfCauchy():
            return stats.halfcauchy(scale=prior.scale)
        case priors.LogNormal():
            return stats.lognorm(prior.sigma, scale=math.exp(prior.mu))
        case priors.Exponential():
            return stats.expon(scale=1 / prior.rate)
        case priors.Uniform():
            return stats.uniform(prior.lower, prior.upper - prior.lower)
