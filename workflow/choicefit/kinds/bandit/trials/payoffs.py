"""Join the task's payoffs to the trials."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np

from choicefit.errors import DataError
from choicefit.kinds.bandit.study.schema import StudyFile
from choicefit.kinds.bandit.study.simulating import Payoffs
from choicefit.kinds.bandit.trials.dataset import Dataset
from choicefit.kinds.bandit.trials.lotteries import REWARD, STATE, Indices, Lotteries
from choicefit.kinds.bandit.trials.schedule import Schedule, read_schedule
from choicefit.kinds.bandit.trials.trials import FIRST
from choicefit.kinds.bandit.trials.world import World
from choicefit.study.labels import label_key


def schedule_of(study: StudyFile, payoffs: Payoffs, outcomes: Collection[str]) -> Schedule:
    if payoffs.schedule:
        schedule = read_schedule(
            Path(payoffs.schedule).expanduser(), study.task, study.data, outcomes
        )
    elif outcomes:
        raise DataError(
            f"task.payoffs.means cannot give a learner's outcome {min(outcomes)}. Give a schedule "
            "with that column, or remove task.payoffs to have them estimated."
        )
    else:
        by_cue, varies_by = payoffs.means_by_cue, ["cue"] if isinstance(payoffs.means, dict) else []
        keys: list[tuple[str, ...]] = [(label_key(cue),) if varies_by else () for cue in by_cue]
        row_of = {key: at for at, key in enumerate(keys)}
        certain = Lotteries.certain(np.array([*by_cue.values()]))
        schedule = Schedule("task.payoffs.means", varies_by, row_of, certain)
    lowest, highest = (end(schedule.lotteries.prizes[REWARD]) for end in (np.min, np.max))
    low, high = payoffs.outcomes
    if payoffs.noise == "bernoulli" and not low <= lowest <= highest <= high:
        raise DataError(
            f"{schedule.origin}: the means run from {lowest:g} to {highest:g}, but the outcomes "
            f"are {low:g} and {high:g}. Correct them, or set task.payoffs.outcomes."
        )
    if payoffs.categories and lowest < payoffs.categories[0]:
        raise DataError(
            f"task.payoffs.categories: must start at or below the lowest mean, {lowest:g}."
        )
    return schedule


def with_payoffs(dataset: Dataset, schedule: Schedule, payoffs: Payoffs) -> Dataset:
    if "cue" in schedule.varies_by and "cue" not in dataset.labels:
        raise DataError(
            f"{schedule.origin} differs by cue, so name the trials' cue in data.columns.cue."
        )
    layout, lotteries = dataset.layout, _with_states_as_cues(schedule, dataset)
    has_states = STATE in lotteries.prizes
    situations = np.full((len(layout.rows), len(dataset.labels["cue"]) if has_states else 1), -1)
    for who, trials in dataset.participants.items():
        rows = layout.in_order_of_play(who)
        place, is_second = layout.rows["place"][rows], layout.rows["stage"][rows] == 2
        for column in range(situations.shape[1]):
            cue = np.where(place >= 0, trials.cue[place], 0)  # a missed trial has none
            cue = np.where(is_second, max(column + 1, 2), cue)
            keys = _keys(dataset, who, rows, cue, schedule.varies_by)
            found = np.array([schedule.row_of.get(key, -1) for key in keys])
            lacking = np.isnan(lotteries.means[found]) | (found < 0)[:, None]
            if trials.offered.size:
                offered = trials.offered[place]
                lacking = np.take_along_axis(lacking, offered - 1, axis=1) & (offered > 0)
            if (faulty := lacking.any(axis=1) & (place >= 0)).any():
                where = zip(schedule.varies_by, keys[faulty.argmax()], strict=True)
                raise DataError(
                    f"{schedule.origin} lacks the mean of an arm on offer"
                    + "".join(f', {name} "{label}"' for name, label in where)
                    + ". Add it, with the labels that the trials have."
                )
            situations[rows, column] = np.where(lacking.any(axis=1), -1, found)
    return replace(dataset, world=World(lotteries.with_noise(payoffs), situations))


def _with_states_as_cues(schedule: Schedule, dataset: Dataset) -> Lotteries:
    lotteries, has_second = schedule.lotteries, dataset.layout.rows["stage"].max() == 2
    if has_second != bool(schedule.states and "cue" in schedule.varies_by):
        raise DataError(
            f"{schedule.origin}: trials with a second choice, and only those, need a schedule with "
            "the columns cue and state. See docs/simulating.md."
        )
    if not has_second:
        return lotteries
    cues = [label_key(label) for label in dataset.labels["cue"]]
    number = np.array([cues.index(state) + 1 if state in cues else 0 for state in schedule.states])
    state = number[lotteries.prizes[STATE].astype(int)]
    at_cue = schedule.varies_by.index("cue")
    for row in [row for key, row in schedule.row_of.items() if key[at_cue] == FIRST]:
        if (state[lotteries.start[row, 0] : lotteries.stop[row, -1]] < 2).any():
            raise DataError(
                f"{schedule.origin}: each row of the cue {FIRST} needs one of the states "
                f"{', '.join(cues[1:])}."
            )
    return replace(lotteries, prizes={**lotteries.prizes, STATE: state.astype(float)})


def _keys(
    dataset: Dataset, who: str, rows: Indices, cue: Indices, varies_by: list[str]
) -> list[tuple[str, ...]]:
    if not varies_by:
        return [()] * len(rows)
    participant, condition = dataset.identity(who)
    table, blocks = dataset.layout.rows[rows], dataset.layout.blocks
    codes = table["block"].tolist()
    block_keys = {code: label_key(blocks[code]) if len(blocks) else "" for code in set(codes)}
    cues = ["", *map(label_key, dataset.labels.get("cue", [""]))]
    labels = {
        "cue": [cues[number] for number in cue.tolist()],
        "participant": [participant] * len(rows),
        "condition": [label_key(condition)] * len(rows),
        "block": [block_keys[code] for code in codes],
        "trial": [f"{trial:.0f}" for trial in table["trial"].tolist()],
    }
    return list(zip(*(labels[name] for name in varies_by), strict=True))
