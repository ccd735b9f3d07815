"""Join the task's payoffs to the trials, and check that they describe the same task."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from choicefit.errors import DataError
from choicefit.kinds.bandit.study.schema import StudyFile
from choicefit.kinds.bandit.study.simulating import Payoffs
from choicefit.kinds.bandit.trials.dataset import Dataset
from choicefit.kinds.bandit.trials.schedule import Schedule, read_schedule
from choicefit.study.labels import label_key


def schedule_of(study: StudyFile, payoffs: Payoffs) -> Schedule:
    if payoffs.schedule:
        schedule = read_schedule(Path(payoffs.schedule).expanduser(), study.task, study.data)
    elif isinstance(payoffs.means, dict):
        row_of: dict[tuple[str, ...], int] = {
            (label_key(cue),): at for at, cue in enumerate(payoffs.means)
        }
        schedule = Schedule(
            "task.payoffs.means", ["cue"], row_of, np.array([*payoffs.means.values()])
        )
    else:
        schedule = Schedule("task.payoffs.means", [], {(): 0}, np.array([payoffs.means]))
    lowest, highest = np.nanmin(schedule.means), np.nanmax(schedule.means)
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


def with_payoffs(dataset: Dataset, schedule: Schedule, study: StudyFile) -> Dataset:
    if "cue" in schedule.varies_by and "cue" not in dataset.labels:
        raise DataError(
            f"{schedule.origin} differs by cue, so name the trials' cue in data.columns.cue."
        )
    layout = replace(dataset.layout, rows=dataset.layout.rows.copy(), means=schedule.means)
    for who, trials in dataset.participants.items():
        rows = layout.in_order_of_play(who)
        keys = _keys(dataset, who, rows, schedule.varies_by)
        found = np.array([schedule.row_of.get(key, -1) for key in keys])
        layout.rows["means"][rows] = found
        place = layout.rows["place"][rows]
        lacking = np.isnan(schedule.means[found]) | (found < 0)[:, None]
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
        layout.rows["means"][rows[(place < 0) & lacking.any(axis=1)]] = -1
    return replace(dataset, layout=layout)


def _keys(
    dataset: Dataset, who: str, rows: NDArray[np.intp], varies_by: list[str]
) -> list[tuple[str, ...]]:
    if not varies_by:
        return [()] * len(rows)
    participant, condition = dataset.identities.get(who, (who, ""))
    table, blocks = dataset.layout.rows[rows], dataset.layout.blocks
    codes = table["block"].tolist()
    block_keys = {code: label_key(blocks[code]) if len(blocks) else "" for code in set(codes)}
    cues = ["", *map(label_key, dataset.labels.get("cue", [""]))]  # a missed trial has none
    cue = np.where(table["place"] >= 0, dataset.participants[who].cue[table["place"]], 0)
    labels = {
        "cue": [cues[number] for number in cue.tolist()],
        "participant": [participant] * len(rows),
        "condition": [label_key(condition)] * len(rows),
        "block": [block_keys[code] for code in codes],
        "trial": [f"{trial:.0f}" for trial in table["trial"].tolist()],
    }
    return list(zip(*(labels[name] for name in varies_by), strict=True))


def check_against_rewards(dataset: Dataset, payoffs: Payoffs, reward_unit: float) -> None:
    """Means in another order or unit would make agents play another task than people did."""
    layout, people = dataset.layout, dataset.participants
    paid = reward_unit * np.concatenate([trials.reward for trials in people.values()])
    arm = np.concatenate([trials.choice for trials in people.values()]) - 1
    expected = layout.means[
        layout.rows["means"][np.concatenate(list(map(layout.played, people)))], arm
    ]
    is_shown = ~np.isnan(paid)
    paid, arm, expected = paid[is_shown], arm[is_shown], expected[is_shown]
    low, high = payoffs.outcomes
    variance = (expected - low) * (high - expected) if payoffs.sd is None else payoffs.sd**2
    stated, found = np.sqrt(np.mean(variance)), np.sqrt(np.mean((paid - expected) ** 2))

    def refuse(finding: str) -> DataError:
        return DataError(
            f"task.payoffs does not fit the rewards: {finding}. Give means and noise in the data's "
            "own units, with the arms in the order of task.arms."
        )

    if payoffs.sd is None and (low, high) != (0, 1) and 0 <= expected.min() <= expected.max() <= 1:
        as_chances = low + (high - low) * expected
        if np.sum((paid - as_chances) ** 2) < np.sum((paid - expected) ** 2):
            raise refuse(
                f"the means look like chances. A chance p is a mean of {low:g} + {high - low:g} p"
            )
    # The slack is for chance, for rounding, and for rewards that were drawn once for everyone.
    is_rich = expected > expected.mean()
    for group in np.unique(groups := 2 * arm + is_rich):
        own = groups == group
        ours, theirs = expected[own].mean(), paid[own].mean()
        if abs(ours - theirs) > 0.3 * paid.std() + 5 * stated / np.sqrt(own.sum()):
            raise refuse(f"choices of an arm that should average {ours:.3g} paid {theirs:.3g}")
    if abs(found - stated) > 0.1 * paid.std() + stated * (0.2 + 5 / np.sqrt(len(paid))):
        raise refuse(
            f"they lie {found:.3g} from the means (RMS), where the noise implies {stated:.3g}"
        )
