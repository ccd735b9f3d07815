"""Whether a pooled fit can be made, and whether its weights can be trusted."""

import math
from collections.abc import Mapping

from choicefit.fitting.diagnostics import MAX_PARETO_K, pareto_k
from choicefit.fitting.proposal import error_of_sum
from choicefit.fitting.records import Status
from choicefit.limits import MAX_ESTIMATED, MAX_GROUP_PARAMETERS
from choicefit.pooling.aims import MARGINAL, MOST_ERROR, Aims
from choicefit.pooling.group import GroupSample
from choicefit.pooling.hierarchy import Hierarchy
from choicefit.pooling.person import REPLICATES, PersonSample, Weights
from choicefit.pooling.records import (
    PooledGroup,
    PooledPerson,
)

_SHARE_THAT_MAY_FAIL = 0.01


def beyond_limits(hierarchy: Hierarchy) -> str:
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


def scored_person(
    weights: Weights, group: GroupSample, at: int, aims: Aims, if_odd: PersonSample | None
) -> PooledPerson:
    """Their checks and their score.

    An odd person's points are sparse under the group without them, where their error cancels.
    """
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
        held_out_mcse=math.hypot(own_error, group.error_of_moving_to(others, if_odd)),
    )


def checked_group(
    group: GroupSample, people: list[PooledPerson], marginal_variance: float, aims: Aims
) -> PooledGroup:
    k = pareto_k(group.weights)
    status, reason = _verdict({"the group": (group.ess, aims.group_ess, k)})
    error = max(math.hypot(*parts) for parts in group.median_errors)
    failed = sum(person.status == "failed" for person in people)
    marginal = sum(person.status == "marginal" for person in people)
    if failed > _SHARE_THAT_MAY_FAIL * len(people):
        status, reason = "failed", f"{failed:,} of {len(people):,} people could not be weighed"
    elif marginal_variance > MARGINAL * max(aims.marginal_variance * len(people), 1):
        status, reason = "failed", "people's points were too sparse for so narrow a group"
    elif error > 2 * MOST_ERROR:
        status, reason = "failed", f"a median's Monte Carlo error is {error:.2f} posterior sds"
    elif status == "ok" and (error > MOST_ERROR or failed or marginal > len(people) / 10):
        status, reason = "marginal", "some weights met only the looser check"
    return PooledGroup(status=status, reason=reason, ess=group.ess, pareto_k=k)


def _verdict(weights: Mapping[str, tuple[float, float, float]]) -> tuple[Status, str]:
    """From each set's effective sample size, its aim and its Pareto k."""
    verdict: tuple[Status, str] = ("ok", "")
    for whose, (ess, aim, k) in weights.items():
        reason = f"the weights of {whose} are too uneven (ESS {ess:.0f}, Pareto k {k:.2f})"
        if not ess >= aim / MARGINAL:
            return "failed", reason
        if ess < 0.8 * aim or (k >= MAX_PARETO_K and ess < 2 * aim):
            verdict = ("marginal", reason)
    return verdict
