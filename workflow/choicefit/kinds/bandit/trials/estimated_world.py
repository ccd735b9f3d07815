"""Estimate the payoffs: an arm gives again what it gave on trials like this one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from choicefit.arrays import Floats, Mask
from choicefit.kinds.bandit.study.schema import Task
from choicefit.kinds.bandit.trials.columns import name_of
from choicefit.kinds.bandit.trials.dataset import Dataset
from choicefit.kinds.bandit.trials.lotteries import REWARD, STATE, Indices, Lotteries
from choicefit.kinds.bandit.trials.trials import FORGONE
from choicefit.kinds.bandit.trials.world import World

_LEAST_COVERED = 0.95
"""Of the arms on offer: the share that was tried on trials like that one."""
_MOST_DRIFT = 0.06
"""The correlation of an arm's successive outcomes that may be left unexplained."""
_MOST_CELLS = 5_000_000
_MOST_PRIZES = 100
_WINDOWS = (25, 5)


class _NotEstimableError(Exception):
    pass


@dataclass(frozen=True)
class _Steps:
    """Everyone's played steps of one stage, in the order of play."""

    rows: Indices
    labels: dict[str, Indices]
    cue: Indices
    arm: Indices
    offered: Indices
    prizes: dict[str, Floats]
    target: Floats
    """What a grouping should predict. NaN without feedback."""


def with_estimated_world(dataset: Dataset, task: Task) -> Dataset:
    stages, arms = int(dataset.layout.rows["stage"].max()), len(task.arms)
    cues = len(dataset.labels["cue"]) if stages == 2 else 1
    situations, parts, words = np.full((len(dataset.layout.rows), cues), -1), list[Lotteries](), []
    try:
        for stage in range(1, stages + 1):
            steps = _steps(dataset, task, stage, stages)
            by = _best_grouping(steps, _stated(task, steps) if stage == stages else None, arms)
            group = _codes([steps.labels[name] for name in by], len(steps.rows))
            states = cues if stage == 2 else 1
            lotteries = _lotteries(steps, group, states, arms)
            offset = sum(len(each.start) for each in parts)
            situations[steps.rows] = offset + group[:, None] * states + np.arange(states)
            parts.append(lotteries)
            what = "transitions" if stage < stages else "outcomes"
            words.append(f"{what} by {', '.join(['arm', *(['state'] if stage == 2 else []), *by])}")
    except _NotEstimableError as error:
        about = (
            f"not simulated, as {error}. State task.payoffs, or name the columns that decide "
            "them in task.estimate_payoffs"
        )
        return replace(dataset, about_world=about)
    about = f"estimated from the people's own trials ({'; '.join(words)})"
    return replace(dataset, world=World(_joined(parts), situations), about_world=about)


def _steps(dataset: Dataset, task: Task, stage: int, stages: int) -> _Steps:
    layout, people = dataset.layout, dataset.participants
    ordered = [own[layout.rows["place"][own] >= 0] for own in map(layout.in_order_of_play, people)]

    def joined(value_of: Any) -> Any:
        pairs = zip(people.values(), ordered, strict=True)
        return np.concatenate([value_of(own)[layout.rows["place"][rows]] for own, rows in pairs])

    rows = np.concatenate(ordered)
    kept = slice(stage - 1, None, stages)
    first = next(iter(people.values()))
    table, cue = layout.rows[rows[kept]], joined(lambda own: own.cue)
    columns = {key: joined(lambda own, key=key: own.columns[key])[kept] for key in first.columns}
    prizes = {
        name_of(key): task.reward_unit * columns[key]
        for key in columns
        if key.startswith("outcome ") and key != FORGONE
    }
    prizes[REWARD] = (task.reward_unit * joined(lambda own: own.reward)[kept]).round(9)
    if stages == 2:
        prizes[STATE] = cue[1::2].astype(float)
    labels = {
        name_of(key): each.astype(int) for key, each in columns.items() if key.startswith("label ")
    }
    labels |= {"participant": table["who"], "block": table["block"]}
    for size in _WINDOWS:
        labels[f"runs of {size} trials"] = _codes(
            [table["block"], (table["trial"] - layout.first_number) // size], len(table)
        )
    offered = (
        joined(lambda own: own.offered)[kept]
        if first.offered.size
        else np.arange(1, first.arms + 1)[None]
    )
    arm = joined(lambda own: own.choice)[kept] - 1
    if first.cues == 1 or stages == 2:
        labels.pop("cue", None)
    return _Steps(
        rows[kept],
        labels,
        cue[kept],
        arm,
        offered,
        prizes,
        prizes[STATE if stage < stages else REWARD],
    )


def _stated(task: Task, steps: _Steps) -> list[str] | None:
    """A lone cue has no label, and a second choice's state always counts."""
    named = task.estimate_payoffs
    if isinstance(named, bool) or not named:
        return None
    return [name for name in named if name != "cue" or name in steps.labels]


def _groupings(steps: _Steps) -> Iterator[list[str]]:
    """The simplest first."""
    cue = ["cue"] if "cue" in steps.labels else []
    # One person's few trials would give back little but what they happened to get.
    for whose, sizes in (([], _WINDOWS), (["participant"], _WINDOWS[:1])):
        for when in ([], ["block"], *([f"runs of {size} trials"] for size in sizes)):
            yield [*cue, *whose, *when]


def _best_grouping(steps: _Steps, stated: list[str] | None, arms: int) -> list[str]:
    """The simplest that predicts a left-out outcome nearly as well as any does."""
    seen = ~np.isnan(steps.target)
    target, bandit = steps.target[seen], _codes([steps.cue[seen], steps.arm[seen]], int(seen.sum()))
    overall = (np.bincount(bandit, target) / np.bincount(bandit))[bandit]
    tried = []
    for by in _groupings(steps) if stated is None else [stated]:
        group = _codes(
            [
                *(steps.labels[name] for name in by),
                *([] if stated is not None and STATE not in steps.prizes else [steps.cue]),
            ],
            len(seen),
        )
        cell = np.unique(group[seen] * arms + steps.arm[seen], return_inverse=True)[1]
        sums, counts = np.bincount(cell, target)[cell], np.bincount(cell)[cell]
        errors = (target - (sums - target + 2 * overall) / (counts + 1)) ** 2
        tried.append((errors, by, group, target - sums / counts))
    least = min((each[0] for each in tried), key=np.sum)
    _, by, group, residuals = next(
        each
        for each in tried
        if (gap := each[0] - least).mean() <= 2 * gap.std() / len(gap) ** 0.5 + 0.002 * least.mean()
    )
    _check_coverage(steps, group, seen, arms)
    person = _codes([steps.labels["participant"][seen], bandit], len(bandit))
    order = person.argsort(kind="stable")
    follows = np.diff(person[order]) == 0
    products = (residuals[order][1:] * residuals[order][:-1])[follows]
    if (
        len(products)
        and products.mean()
        > (_MOST_DRIFT + 2 / len(products) ** 0.5) * residuals.var() + 1e-12 * target.var()
    ):
        raise _NotEstimableError("what an arm pays drifts in a way that the trials do not pin down")
    return by


def _check_coverage(steps: _Steps, group: Indices, seen: Mask, arms: int) -> None:
    if (group.max() + 1) * arms > _MOST_CELLS:
        raise _NotEstimableError("the payoffs differ between too many groups of trials")
    is_tried = np.zeros((group.max() + 1, arms + 1), bool)
    is_tried[group[seen], steps.arm[seen] + 1] = True
    if len(steps.offered) == 1:
        covered = is_tried[:, 1:].mean(axis=1)[group].mean()
    else:
        covered = is_tried[group[:, None], steps.offered][steps.offered > 0].mean()
    if covered < _LEAST_COVERED:
        raise _NotEstimableError(
            f"{1 - covered:.0%} of the arms on offer were never tried under like conditions"
        )


def _lotteries(steps: _Steps, group: Indices, states: int, arms: int) -> Lotteries:
    """A situation is a group in a state. An arm that was not tried in one gives what it gave
    anywhere in that state, or else what any did."""
    seen = np.flatnonzero(~np.isnan(steps.target))
    state = steps.cue - 1 if states > 1 else np.zeros_like(steps.cue)
    situation, count = group * states + state, int(group.max() + 1) * states
    anywhere = count + state[seen]
    cell = np.concatenate(
        [
            situation[seen] * arms + steps.arm[seen],
            anywhere * arms + steps.arm[seen],
            np.full(len(seen), (count + states) * arms),
        ]
    )
    values = np.tile(np.column_stack(list(steps.prizes.values()))[seen], (3, 1))
    order = np.lexsort((*values.T, cell))
    sizes = np.bincount(cell)[cell[order]]
    rank = np.arange(len(cell)) - np.searchsorted(cell[order], cell[order])
    # Each prize stands for an equal share of its cell's outcomes, so that a world stays small.
    starts_share = (rank * _MOST_PRIZES + sizes // 2) % sizes < _MOST_PRIZES
    is_few = len(np.unique(values[: len(seen)], axis=0)) <= _MOST_PRIZES
    kept = order[starts_share | is_few]
    rows, copies = np.unique(
        np.column_stack([cell[kept], values[kept]]), axis=0, return_counts=True
    )
    cell = rows[:, 0].astype(int)
    chance = copies / np.bincount(cell, copies)[cell]
    whole = Lotteries.of(
        cell,
        (count + states + 1, arms),
        chance,
        dict(zip(steps.prizes, rows[:, 1:].T, strict=True)),
    )
    start, stop = whole.start[:count], whole.stop[:count]
    for fallback in ((count + np.arange(count) % states, slice(None)), (-1, 0)):
        is_empty = start == stop
        start = np.where(is_empty, whole.start[fallback], start)
        stop = np.where(is_empty, whole.stop[fallback], stop)
    return replace(whole, start=start, stop=stop)


def _joined(parts: Sequence[Lotteries]) -> Lotteries:
    offsets = np.cumsum([0, *(len(each.chance) for each in parts[:-1])])
    return Lotteries(
        np.vstack([each.start + offset for each, offset in zip(parts, offsets, strict=True)]),
        np.vstack([each.stop + offset for each, offset in zip(parts, offsets, strict=True)]),
        np.concatenate([each.chance for each in parts]),
        {name: np.concatenate([each.prizes[name] for each in parts]) for name in parts[0].prizes},
    )


def _codes(columns: Sequence[Any], length: int) -> Indices:
    """Equal where all of the columns are."""
    codes = np.zeros(length, int)
    for column in columns:
        own = np.unique(column, return_inverse=True)[1]
        codes = np.unique(codes * (own.max() + 1) + own, return_inverse=True)[1]
    return codes
