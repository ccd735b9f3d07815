"""Between a parameter's own scale and the unbounded one, u, on which the numerics work."""

import math
from functools import cache

import numpy as np
from scipy import special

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
        return np.exp(u)
    return np.asarray(lower * special.expit(-u) + upper * special.expit(u))


def reachable_bounds(prior: AnyPrior) -> list[float]:
    """The values of u that stand for the bounds at which the prior's density is not 0."""
    ends = zip((-_AT_BOUND, _AT_BOUND), prior.has_density_at_ends, strict=True)
    return [u for u, has_density in ends if has_density]


@cache
def unbounded_quantiles(prior: AnyPrior, probabilities: tuple[float, ...]) -> Floats:
    lower, upper = prior.support
    theta = quantiles(prior, np.array(probabilities))
    if math.isinf(lower):
        return theta
    if math.isinf(upper):
        return np.log(np.clip(theta, 1e-100, 1e100))
    return np.asarray(special.logit(np.clip((theta - lower) / (upper - lower), 1e-15, 1 - 1e-15)))


def quantiles(prior: AnyPrior, probabilities: Floats) -> Floats:
    """Without scipy.stats, whose import would be a fifth of the time of a report."""
    match prior:
        case priors.Beta():
            theta = special.betaincinv(prior.a, prior.b, probabilities)
        case priors.Gamma():
            theta = special.gammaincinv(prior.shape, probabilities) / prior.rate
        case priors.Normal():
            theta = special.ndtri(probabilities) * prior.sd + prior.mean
        case priors.HalfNormal():
            theta = special.ndtri((1 + probabilities) / 2) * prior.scale
        case priors.HalfCauchy():
            theta = np.tan(np.pi / 2 * probabilities) * prior.scale
        case priors.LogNormal():
            theta = np.exp(special.ndtri(probabilities) * prior.sigma + prior.mu)
        case priors.Exponential():
            theta = -np.log1p(-probabilities) / prior.rate
        case priors.Uniform():
            theta = prior.lower + probabilities * (prior.upper - prior.lower)
    return np.asarray(theta)
