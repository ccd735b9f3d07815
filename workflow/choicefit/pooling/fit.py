"""The pooled fit of one model: its estimates, their Monte Carlo errors, and its checks."""

import math
from collections.abc import Mapping
from itertools import compress

import numpy as np

from choicefit.arrays import Floats
from choicefit.fitting.diagnostics import pareto_k
from choicefit.fitting.partition import resampled, weighted_quantiles
from choicefit.fitting.proposal import error_of_sum
from choicefit.fitting.records import FEW_DRAWS, Status
from choicefit.fitting.scale import constrained
from choicefit.limits import MAX_ESTIMATED, MAX_GROUP_PARAMETERS
from choicefit.pooling.design import name_of
from choicefit.pooling.effects import Effects
from choicefit.pooling.group import GroupSample
from choicefit.pooling.hierarchy import Groups, Hierarchy
from choicefit.pooling.person import REPLICATES, Likelihood, PersonSampler, Weights
from choicefit.pooling.records import (
    GROUP_FAILED,
    LEVELS,
    LOW_RELIABILITY,
    Interval,
    PooledFit,
    PooledGroup,
    PooledPerson,
)
from choicefit.pooling.sampling import MARGINAL, Aims, Sampler
from choicefit.study.effort import Effort

_GROUPS_FOR_ESTIMATES = 256
_KEPT_DRAWS = 1000
_MAX_PARETO_K = 0.7
_MOST_ERROR = 0.1
"""Of a group's median, in posterior sds."""
_SHARE_THAT_MAY_FAIL = 0.01

Draws = dict[str, Floats]


def fit_pooled(
    likelihoods: Mapping[str, Likelihood],
    hierarchy: Hierarchy,
    effort: Effort,
    seed: int,
    keeps_draws: bool = False,
) -> tuple[PooledFit, list[Draws]]:
    """Any draws are the group's and then each key's, in the design's order."""
    design, rng = hierarchy.design, np.random.default_rng(seed)
    if too_large := _too_large(hierarchy):
        return PooledFit.failure(too_large, len(likelihoods)), []
    aims = Aims.of(effort, len(design.people), hierarchy.most_values)
    everyone = [
        PersonSampler([likelihoods[key] for key in keys.values()], design.rows_of(who), rng)
        for who, keys in design.people.items()
    ]
    group = (sampler := Sampler(hierarchy, everyone, aims, rng)).run()
    groups = group.groups[resampled(group.weights, _GROUPS_FOR_ESTIMATES, rng)]
    people, draws, unseen, thinness = [], [], [], 0.0
    (keeping,) = rng.spawn(1)  # so that keeping draws changes no estimate
    for at, sample in enumerate(sampler.samples):
        weights, variances = sample.weights(groups), sample.variances(groups)
        thinness += weights.thinness - 1 / weights.ess
        person, visits = _person(weights, group, at, aims), []
        for visit, points in enumerate(np.split(sample.points.astype(float), len(sample.terms), 1)):
            values = _own_scale(hierarchy, points)
            unseen.append(variances[:, visit] / groups.sd**2)
            changes = _estimates(values, weights, group, rng) | {
                "mostly_prior": _mostly_prior(hierarchy, unseen[-1], everyone[at].visits[visit])
            }
            visits.append(
                person if person.status == "failed" else person.model_copy(update=changes)
            )
            if keeps_draws:
                draws.append(_draws(values, weights.by_point, _KEPT_DRAWS, keeping))
        people.append(visits)
    quantities = _quantities(group.groups)
    summary = _checked(quantities, group, [visits[0] for visits in people], thinness, aims)
    by_key = [person for visits in people for person in visits]
    if summary.status == "failed":
        return PooledFit(group=summary, people=list(map(_without_numbers, by_key))), []
    if keeps_draws:
        named = {f"{name}_{term}": own for (name, term), own in quantities.items()}
        named |= {
            f"{a}_with_{b}": own for (a, b), own in Effects(group).correlation_draws().items()
        }
        draws.insert(0, _draws(named, group.weights, _KEPT_DRAWS, keeping))
    reliability = np.clip(1 - np.mean(unseen, axis=0), 0, 1)
    return PooledFit(
        group=_described(summary, quantities, reliability, group), people=by_key
    ), draws


def _too_large(hierarchy: Hierarchy) -> str:
    if (count := hierarchy.most_values) > MAX_ESTIMATED:
        return (
            f"a person has {count} values over their conditions, and the limit is {MAX_ESTIMATED}: "
            "compare fewer conditions, or free fewer parameters"
        )
    if (count := len(hierarchy.widest)) > MAX_GROUP_PARAMETERS:
        return (
            f"the group has {count} parameters, and the limit is {MAX_GROUP_PARAMETERS}: use "
            "fewer covariates, or free fewer parameters"
        )
    return ""


def _without_numbers(person: PooledPerson) -> PooledPerson:
    reason = person.reason if person.status == "failed" else GROUP_FAILED
    return PooledPerson(status="failed", reason=reason, ess=person.ess, pareto_k=person.pareto_k)


def _person(weights: Weights, group: GroupSample, at: int, aims: Aims) -> PooledPerson:
    """Their checks and their score."""
    held_out, others = group.without(at)
    own_error = error_of_sum(weights.by_point, REPLICATES)
    k = pareto_k(weights.by_point)
    status, reason = _verdict(
        {
            "their own points": (weights.ess, aims.person_ess, k),
            "the group without them": (group.ess_without[at], aims.held_out_ess, pareto_k(others)),
        }
    )
    if status == "failed":
        return PooledPerson(status=status, reason=reason, ess=weights.ess, pareto_k=k)
    return PooledPerson(
        status=status,
        reason=reason,
        ess=weights.ess,
        pareto_k=k,
        # The log of a noisy sum is too low by half its variance, which would add up over people.
        held_out=held_out - own_error**2 / 2,
        held_out_mcse=math.hypot(own_error, group.error_of_moving_to(others)),
    )


def _estimates(
    values: Draws, weights: Weights, group: GroupSample, rng: np.random.Generator
) -> dict[str, object]:
    # Only some groups were averaged over, which matters as far as they move this person.
    movement = np.clip(weights.thinness * weights.ess - 1, 0, 1)
    groups_error = 0.5 * math.sqrt(movement / min(group.ess, _GROUPS_FOR_ESTIMATES))
    parameters, by_point = {}, weights.by_point
    for name, own in values.items():
        quantiles = weighted_quantiles(own, by_point, LEVELS)
        error = error_of_sum(by_point * ((own < quantiles[0]) - 0.5), REPLICATES)
        parameters[name] = Interval.of(quantiles, math.hypot(error, groups_error))
    draws = _draws(values, by_point, FEW_DRAWS, rng)
    return {
        "parameters": parameters,
        "draws": {n: own.round(6).tolist() for n, own in draws.items()},
    }


def _mostly_prior(hierarchy: Hierarchy, unseen: Floats, own: Likelihood) -> list[str]:
    """Where people hardly differ, much is unseen even in a person whose own fit is precise."""
    is_wide = np.sqrt(own.peaks[0].covariance.diagonal()) > hierarchy.width / 2
    return list(compress(hierarchy.priors, is_wide & (unseen.mean(axis=0) > 1 - LOW_RELIABILITY)))


def _quantities(groups: Groups) -> dict[tuple[str, str], Floats]:
    """By parameter and term."""
    hierarchy, found = groups.hierarchy, dict[tuple[str, str], Floats]()
    for at, (name, prior) in enumerate(hierarchy.priors.items()):
        typical, *effects = groups.coefficients[:, :, at].T
        found |= {(name, "typical"): constrained(prior, typical), (name, "sd"): groups.sd[:, at]}
        for term, effect in zip(hierarchy.design.terms[1:], effects, strict=True):
            found[name, name_of(term)] = effect
    return found


def _checked(
    quantities: Mapping[tuple[str, str], Floats],
    group: GroupSample,
    people: list[PooledPerson],
    thinness: float,
    aims: Aims,
) -> PooledGroup:
    k = pareto_k(group.weights)
    status, reason = _verdict({"the group": (group.ess, aims.group_ess, k)})
    errors = [group.summary(values)[1] for values in quantities.values()]
    error = max(errors) * math.sqrt(2 * math.pi)  # in sds, as for a normal posterior
    failed = sum(person.status == "failed" for person in people)
    marginal = sum(person.status == "marginal" for person in people)
    if failed > _SHARE_THAT_MAY_FAIL * len(people):
        status, reason = "failed", f"{failed:,} of {len(people):,} people could not be weighed"
    elif error > 2 * _MOST_ERROR or thinness > MARGINAL * max(aims.thinness * len(people), 1):
        status, reason = "failed", "people's points were too sparse for so narrow a group"
    elif status == "ok" and (error > _MOST_ERROR or failed or marginal > len(people) / 10):
        status, reason = "marginal", "some weights met only the looser check"
    return PooledGroup(status=status, reason=reason, ess=group.ess, pareto_k=k)


def _described(
    checked: PooledGroup,
    quantities: Mapping[tuple[str, str], Floats],
    reliability: Floats,
    group: GroupSample,
) -> PooledGroup:
    names, effects = group.groups.hierarchy.priors, Effects(group)
    error = 0.5 / math.sqrt(min(group.ess, _GROUPS_FOR_ESTIMATES))
    quantiles = zip(names, np.quantile(reliability, LEVELS, axis=0).T, strict=True)
    numbers = {
        "typical": {name: group.interval(quantities[name, "typical"]) for name in names},
        "sd": {name: group.interval(quantities[name, "sd"]) for name in names},
        "reliability": {name: Interval.of(own, error) for name, own in quantiles},
        "effects": list(effects.of_terms()),
        "condition_pairs": list(effects.of_condition_pairs()),
        "levels": list(effects.levels()),
        "correlations": list(effects.correlations()),
    }
    return checked.model_copy(update=numbers)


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


def _own_scale(hierarchy: Hierarchy, points: Floats) -> Draws:
    columns = zip(hierarchy.priors.items(), points.T, strict=True)
    return {name: constrained(prior, u) for (name, prior), u in columns}


def _draws(values: Draws, weights: Floats, count: int, rng: np.random.Generator) -> Draws:
    rows = rng.permutation(resampled(weights, count, rng))
    return {name: own[rows] for name, own in values.items()}
