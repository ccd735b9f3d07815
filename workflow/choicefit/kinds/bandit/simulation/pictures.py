"""One measure of the free choices, in groups of trials: a task's own picture."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from choicefit.kinds.bandit.simulation import behaviour
from choicefit.kinds.bandit.simulation.design import Played
from choicefit.kinds.bandit.study.simulating import Picture
from choicefit.kinds.bandit.trials.lotteries import STATE, Indices
from choicefit.kinds.bandit.trials.trials import CUE
from choicefit.study.labels import label_key


def grouped_means(
    picture: Picture, whole: Played, labels: Mapping[str, list[str]], high_above: float
) -> pd.DataFrame:
    """A row for each individual. A column is the places of its x and its line, and their labels."""
    played, arms = whole.by_trial, whole.design.task.arms
    before, could_stay = behaviour.staying(played)
    counts = np.broadcast_to(played.design.trials.scored == 1, played.choice.shape)
    if picture.measure == "stay" or {"last_reward", "last_transition"} & set(picture.by):
        counts = could_stay
    if "last_reward" in picture.by:
        counts = counts & ~np.isnan(played.reward[:, before])
    (x, x_labels), *others = (
        _groups(name, picture, whole, before, labels, high_above) for name in picture.by
    )
    line, line_labels = others[0] if others else (np.zeros(1, int), [""])
    chosen = [arm for arm in arms if label_key(arm) == label_key(picture.arm or arm)]
    by_measure: dict[str, dict[str, Any]] = {
        "choice": {arm: played.choice == arms.index(arm) + 1 for arm in chosen},
        "stay": {"": played.choice == played.choice[:, before]},
        "reward": {"": played.reward},
    }
    measured = by_measure[picture.measure]
    size, means = len(x_labels) * len(line_labels), {}
    cell = np.arange(len(played.choice))[:, None] * size + x * len(line_labels) + line
    for number, (arm, values) in enumerate(measured.items()):
        kept = counts & ~np.isnan(values)
        sums, n = (
            np.bincount(cell[kept], each, len(cell) * size).reshape(-1, size)
            for each in (values[kept], None)
        )
        for at in np.flatnonzero(n.any(axis=0)).tolist():
            across, own = divmod(at, len(line_labels))
            key = (
                across,
                own + number,
                x_labels[across],
                arm if len(measured) > 1 else line_labels[own],
            )
            means[key] = sums[:, at] / np.where(n[:, at], n[:, at], np.nan)
    return pd.DataFrame(
        list(means.values()), pd.Index(list(means), tupleize_cols=False), range(len(cell))
    ).T


def _groups(
    name: str,
    picture: Picture,
    whole: Played,
    before: Indices,
    labels: Mapping[str, list[str]],
    high_above: float,
) -> tuple[Indices, list[str]]:
    """Each trial's place among the labels."""
    played = whole.by_trial
    match name:
        case "last_reward":
            return (played.reward[:, before] <= high_above).astype(int), ["high", "low"]
        case "last_transition":
            is_rare = whole.column(CUE)[:, 1::2] != _common_states(played)
            return is_rare[:, before].astype(int), ["common", "rare"]
        case "trial" | "repetition":
            count = pd.Series(before).groupby(behaviour.bandits(played.design.trials)).cumcount()
            bins = (
                np.asarray(played.design.position - 1 if name == "trial" else count) // picture.bin
            )
            return bins, [str(picture.bin * (at + 1)) for at in range(bins.max() + 1)]
        case _:
            return played.design.trials.columns[f"label {name}"].astype(int) - 1, labels[name]


def _common_states(played: Played) -> Indices:
    """By individual and trial: the likeliest state after their choice."""
    world = played.design.world
    states = np.unique(prizes := world.lotteries.prizes[STATE]).astype(int)
    chances = np.array([world.lotteries.expected(prizes == state) for state in states])
    return np.asarray(states[chances.argmax(axis=0)[world.situations[:, 0], played.choice - 1]])
