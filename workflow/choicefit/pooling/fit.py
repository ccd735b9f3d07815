"""The pooled fit of one model: its estimates, their Monte Carlo errors, and its checks."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from scipy import special

from choicefit.arrays import Floats
from choicefit.fitting.density import Density
from choicefit.fitting.diagnostics import pareto_k
from choicefit.fitting.partition import resampled, weighted_quantiles
from choicefit.fitting.peaks import Peak
from choicefit.fitting.proposal import error_of_sum
from choicefit.fitting.records import FEW_DRAWS, Status
from choicefit.fitting.scale import constrained
from choicefit.pooling.group import GroupSample
from choicefit.pooling.hierarchy import Hierarchy
from choicefit.pooling.person import REPLICATES, PersonSampler, Weights
from choicefit.pooling.records import GROUP_FAILED, Interval, PooledFit, PooledGroup, PooledPerson
from choicefit.pooling.sampling import MARGINAL, Aims, Sampler
from choicefit.study.effort import Effort
from choicefit.study.priors import AnyPrior

_GROUPS_FOR_ESTIMATES = 256
_KEPT_DRAWS = 1000
_LEVELS = (0.5, 0.025, 0.975, 0.4, 0.6)
_MAX_PARETO_K = 0.7
_MOST_ERROR = 0.1
"""Of a group's median, in posterior sds."""
_SHARE_THAT_MAY_FAIL = 0.01

Draws = dict[str, Floats]


def fit_pooled(
    likelihoods: Sequence[tuple[Density, list[Peak]]],
    priors: Mapping[str, AnyPrior],
    values_each: Sequence[int],
    effort: Effort,
    seed: int,
    keeps_draws: bool = False,
) -> tuple[PooledFit, list[Draws]]:
    """Each person comes with their peaks under the stated priors.

    Any draws are the group's and then each person's. A failed fit has none.
    """
    hierarchy, rng = Hierarchy.of(priors, values_each), np.random.default_rng(seed)
    aims = Aims.of(effort, len(likelihoods), len(priors))
    sampler = Sampler([PersonSampler(*each, hierarchy, rng) for each in likelihoods], aims, rng)
    group = sampler.run()
    groups = group.groups[resampled(group.weights, _GROUPS_FOR_ESTIMATES, rng)]
    people, draws, thinness = [], [], 0.0
    (keeping,) = rng.spawn(1)  # so that keeping draws changes no estimate
    for at, sample in enumerate(sampler.samples):
        weights = sample.weights(groups)
        thinness += weights.thinness - 1 / weights.ess
        values = _own_scale(priors, sample.points @ hierarchy.rotation)
        people.append(_person(values, weights, group, at, aims, rng))
        if keeps_draws:
            draws.append(_draws(values, weights.by_point, _KEPT_DRAWS, keeping))
    typical = _own_scale(priors, hierarchy.typical(group.groups))
    sd = dict(zip(priors, hierarchy.sd(group.groups).T, strict=True))
    summary = _group(typical, sd, group, people, thinness, aims)
    if summary.status == "failed":
        return PooledFit(group=summary, people=list(map(_without_numbers, people))), []
    if keeps_draws:
        named = {f"{name}_typical": typical[name] for name in priors}
        named |= {f"{name}_sd": sd[name] for name in priors}
        draws.insert(0, _draws(named, group.weights, _KEPT_DRAWS, keeping))
    return PooledFit(group=summary, people=people), draws


def _without_numbers(person: PooledPerson) -> PooledPerson:
    reason = person.reason if person.status == "failed" else GROUP_FAILED
    return PooledPerson(status="failed", reason=reason, ess=person.ess, pareto_k=person.pareto_k)


def _person(
    values: Draws,
    weights: Weights,
    group: GroupSample,
    at: int,
    aims: Aims,
    rng: np.random.Generator,
) -> PooledPerson:
    by_point = weights.by_point
    held_out, others = group.without(at)
    own_error = error_of_sum(by_point, REPLICATES)
    k = pareto_k(by_point)
    status, reason = _verdict(
        {
            "their own points": (weights.ess, aims.person_ess, k),
            "the group without them": (group.ess_without[at], aims.held_out_ess, pareto_k(others)),
        }
    )
    if status == "failed":
        return PooledPerson(status=status, reason=reason, ess=weights.ess, pareto_k=k)
    # Only some groups were averaged over, which matters as far as they move this person.
    movement = np.clip(weights.thinness * weights.ess - 1, 0, 1)
    groups_error = 0.5 * math.sqrt(movement / min(group.ess, _GROUPS_FOR_ESTIMATES))
    parameters = {}
    for name, own in values.items():
        quantiles = weighted_quantiles(own, by_point, _LEVELS)
        error = error_of_sum(by_point * ((own < quantiles[0]) - 0.5), REPLICATES)
        parameters[name] = _interval(quantiles, math.hypot(error, groups_error))
    return PooledPerson(
        status=status,
        reason=reason,
        ess=weights.ess,
        pareto_k=k,
        # The log of a noisy sum is too low by half its variance, which would add up over people.
        held_out=held_out - own_error**2 / 2,
        held_out_mcse=math.hypot(own_error, group.error_of_moving_to(others)),
        parameters=parameters,
        draws={
            name: own.round(6).tolist()
            for name, own in _draws(values, by_point, FEW_DRAWS, rng).items()
        },
    )


def _group(
    typical: Draws,
    sd: Draws,
    group: GroupSample,
    people: list[PooledPerson],
    thinness: float,
    aims: Aims,
) -> PooledGroup:
    k = pareto_k(group.weights)
    status, reason = _verdict({"the group": (group.ess, aims.group_ess, k)})
    errors = [_error_of_median(values, group) for values in (*typical.values(), *sd.values())]
    error = max(errors) * math.sqrt(2 * math.pi)  # in sds, as for a normal posterior
    failed = sum(person.status == "failed" for person in people)
    marginal = sum(person.status == "marginal" for person in people)
    if failed > _SHARE_THAT_MAY_FAIL * len(people):
        status, reason = "failed", f"{failed:,} of {len(people):,} people could not be weighed"
    elif error > 2 * _MOST_ERROR or thinness > MARGINAL * max(aims.thinness * len(people), 1):
        status, reason = "failed", "people's points were too sparse for so narrow a group"
    elif status == "ok" and (error > _MOST_ERROR or failed or marginal > len(people) / 10):
        status, reason = "marginal", "some weights met only the looser check"
    if status == "failed":
        return PooledGroup(status=status, reason=reason, ess=group.ess, pareto_k=k)

    def intervals(draws: Draws) -> dict[str, Interval]:
        return {
            name: _interval(
                weighted_quantiles(own, group.weights, _LEVELS), _error_of_median(own, group)
            )
            for name, own in draws.items()
        }

    return PooledGroup(
        status=status,
        reason=reason,
        ess=group.ess,
        pareto_k=k,
        typical=intervals(typical),
        sd=intervals(sd),
    )


def _verdict(weights: Mapping[str, tuple[float, float, float]]) -> tuple[Status, str]:
    """From each set's effective sample size, its aim and its Pareto k."""
    verdict: tuple[Status, str] = ("ok", "")
    for whose, (ess, aim, k) in weights.items():
        reason = f"the weights of {whose} are thin (ESS {ess:.0f}, Pareto k {k:.2f})"
        if not ess >= aim / MARGINAL:
            return "failed", reason
        if ess < 0.8 * aim or (k >= _MAX_PARETO_K and ess < 2 * aim):
            verdict = ("marginal", reason)
    return verdict


def _error_of_median(values: Floats, group: GroupSample) -> float:
    """As a share of the posterior's mass: from the groups drawn, and from people's points."""
    sides = (values < weighted_quantiles(values, group.weights, [0.5])) - 0.5
    by_replicate = sides @ special.softmax(group.log_weights[:, None] + group.jackknife, axis=0)
    return math.sqrt(((group.weights * sides) ** 2).sum() + (REPLICATES - 1) * by_replicate.var())


def _interval(quantiles: Floats, error_in_mass: float) -> Interval:
    median, lower, upper, below, above = quantiles
    return Interval(
        median=median, lower=lower, upper=upper, mcse=error_in_mass * (above - below) / 0.2
    )


def _own_scale(priors: Mapping[str, AnyPrior], points: Floats) -> Draws:
    columns = zip(priors.items(), points.T, strict=True)
    return {name: constrained(prior, u) for (name, prior), u in columns}


def _draws(values: Draws, weights: Floats, count: int, rng: np.random.Generator) -> Draws:
    rows = rng.permutation(resampled(weights, count, rng))
    return {name: own[rows] for name, own in values.items()}
