"""Between a parameter's own scale and the unbounded one, u, on which the numerics work."""

import math
from typing import Any

import numpy as np
from scipy import special, stats

from choicefit.stan.run import Floats
from choicefit.study.priors import AnyPrior

_AT_BOUND = 800.0  # exp(-800) is exactly 0, yet a log density written in u stays finite


def constrained(prior: AnyPrior, u: Floats) -> Floats:
    """As `constrained` in stan/functions/priors.stan."""
    lower, upper = prior.support
    if math.isinf(lower):
        return u
    if math.isinf(upper):
        return np.exp(u)
    return np.asarray(lower * special.expit(-u) + upper * special.expit(u))


def reachable_bounds(prior: AnyPrior) -> list[float]:
    """The values of u that stand for the bounds at which the prior's density is not 0."""
    ends = zip((-_AT_BOUND, _AT_BOUND), prior.has_density_at_ends, strict=True)
    return [u for u, has_density in ends if has_density]


def unbounded_quantiles(prior: AnyPrior, probabilities: Floats) -> Floats:
    lower, upper = prior.support
    theta = _quantiles(prior, probabilities)
    if math.isinf(lower):
        return theta
    if math.isinf(upper):
        return np.log(np.clip(theta, 1e-100, 1e100))
    return np.asarray(special.logit(np.clip((theta - lower) / (upper - lower), 1e-15, 1 - 1e-15)))


def _quantiles(prior: AnyPrior, probabilities: Floats) -> Floats:
    a, b = [*prior.arguments, 1.0][:2]
    family: Any
    family, shapes, location, scale = {
        "beta": lambda: (stats.beta, (a, b), 0, 1),
        "gamma": lambda: (stats.gamma, (a,), 0, 1 / b),
        "normal": lambda: (stats.norm, (), a, b),
        "half_normal": lambda: (stats.halfnorm, (), 0, a),
        "half_cauchy": lambda: (stats.halfcauchy, (), 0, a),
        "log_normal": lambda: (stats.lognorm, (b,), 0, math.exp(a)),
        "exponential": lambda: (stats.expon, (), 0, 1 / a),
        "uniform": lambda: (stats.uniform, (), a, b - a),
    }[prior.dist]()
    return np.asarray(family.ppf(probabilities, *shapes, loc=location, scale=scale))
