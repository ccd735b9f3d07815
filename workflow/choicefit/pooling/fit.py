"""The pooled fit of one model: its estimates, their Monte Carlo errors, and its checks."""

import math
from collections.abc import Mapping
from itertools import compress

import numpy as np

from choicefit.arrays import Floats
from choicefit.fitting.proposal import error_of_sum
from choicefit.fitting.records import FEW_DRAWS
from choicefit.fitting.scale import constrained_by_name
from choicefit.fitting.weights import resampled, weighted_quantiles
from choicefit.pooling.aims import Aims
from choicefit.pooling.checks import beyond_limits, checked_group, scored_person
from choicefit.pooling.effects import Effects
from choicefit.pooling.group import GroupSample
from choicefit.pooling.hierarchy import Hierarchy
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
from choicefit.pooling.sampling import Sampler
from choicefit.study.effort import Effort

_GROUPS_FOR_ESTIMATES = 256
_KEPT_DRAWS = 1000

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
    if too_large := beyond_limits(hierarchy):
        return PooledFit.failure(too_large, len(likelihoods)), []
    aims = Aims.of(effort, len(design.people), hierarchy.most_values)
    everyone = [
        PersonSampler([likelihoods[key] for key in keys.values()], design.rows_of(who), rng)
        for who, keys in design.people.items()
    ]
    sampler = Sampler(hierarchy, everyone, aims, rng)
    group = sampler.run()
    groups = group.groups[resampled(group.weights, _GROUPS_FOR_ESTIMATES, rng)]
    people, draws, variance_left, marginal_variance = [], [], [], 0.0
    (keeping,) = rng.spawn(1)  # so that keeping draws changes no estimate
    for at, sample in enumerate(sampler.samples):
        weights, variances = sample.weights(groups), sample.variances(groups)
        marginal_variance += weights.marginal_variance - 1 / weights.ess
        if_odd = sample if at in sampler.odd_people else None
        person, visits = scored_person(weights, group, at, aims, if_odd), []
        for visit, points in enumerate(np.split(sample.points.astype(float), len(sample.terms), 1)):
            values = constrained_by_name(hierarchy.priors, points)
            variance_left.append(variances[:, visit] / groups.sd**2)
            changes = _estimates(values, weights, group, rng) | {
                "mostly_prior": _mostly_prior(
                    hierarchy, variance_left[-1], everyone[at].visits[visit]
                )
            }
            visits.append(
                person if person.status == "failed" else person.model_copy(update=changes)
            )
            if keeps_draws:
                draws.append(_draws(values, weights.by_point, _KEPT_DRAWS, keeping))
        people.append(visits)
    summary = checked_group(group, [visits[0] for visits in people], marginal_variance, aims)
    by_key = [person for visits in people for person in visits]
    if summary.status == "failed":
        return PooledFit(group=summary, people=list(map(_without_numbers, by_key))), []
    if keeps_draws:
        named = {f"{name}_{term}": own for (name, term), own in group.groups.quantities.items()}
        named |= {
            f"{a}_with_{b}": own for (a, b), own in Effects(group).correlation_draws().items()
        }
        draws.insert(0, _draws(named, group.weights, _KEPT_DRAWS, keeping))
    reliability = np.clip(1 - np.mean(variance_left, axis=0), 0, 1)
    return PooledFit(group=_described(summary, reliability, group), people=by_key), draws


def _without_numbers(person: PooledPerson) -> PooledPerson:
    reason = person.reason if person.status == "failed" else GROUP_FAILED
    return PooledPerson(status="failed", reason=reason, ess=person.ess, pareto_k=person.pareto_k)


def _estimates(
    values: Draws, weights: Weights, group: GroupSample, rng: np.random.Generator
) -> dict[str, object]:
    # Only some groups were averaged over, which matters as far as they move this person.
    movement = np.clip(weights.marginal_variance * weights.ess - 1, 0, 1)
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


def _mostly_prior(hierarchy: Hierarchy, variance_left: Floats, own: Likelihood) -> list[str]:
    """Where people hardly differ, even a precise fit of one leaves most of their variance."""
    is_wide = np.sqrt(own.peaks[0].covariance.diagonal()) > hierarchy.width / 2
    return list(
        compress(hierarchy.priors, is_wide & (variance_left.mean(axis=0) > 1 - LOW_RELIABILITY))
    )


def _described(checked: PooledGroup, reliability: Floats, group: GroupSample) -> PooledGroup:
    names, effects = group.groups.hierarchy.priors, Effects(group)
    quantities = group.groups.quantities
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


def _draws(values: Draws, weights: Floats, count: int, rng: np.random.Generator) -> Draws:
    rows = rng.permutation(resampled(weights, count, rng))
    return {name: own[rows] for name, own in values.items()}
