"""Refuse a model that these trials cannot inform, or that could not be played."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from choicefit.arrays import Floats
from choicefit.errors import DataError
from choicefit.kinds.bandit.study.checked import Study
from choicefit.kinds.bandit.study.learner_text import LearnerText
from choicefit.kinds.bandit.study.schema import Task
from choicefit.kinds.bandit.study.submodel import SubModel
from choicefit.kinds.bandit.trials.columns import name_of
from choicefit.kinds.bandit.trials.dataset import Dataset
from choicefit.kinds.bandit.trials.trials import Trials, columns_seen
from choicefit.limits import MAX_ESTIMATED


def check_models(study: Study, dataset: Dataset) -> None:
    everyone = list(dataset.participants.values())
    rewards = np.concatenate([trials.reward for trials in everyone])
    forgone = np.unique(np.concatenate([trials.forgone for trials in everyone]))
    extremes = (np.nanmin(rewards), np.nanmax(rewards)) if study.file.data else None
    for name, model in study.models.items():
        faults = chain(
            _other_task(model, everyone[0]),
            _unmet_needs(model, extremes, forgone),
            _varying(model, everyone, dataset.labels),
            _unplayable(model, everyone[0], study.file.task),
        )
        if fault := next(faults, None):
            raise DataError(f'model "{name}": {fault}')


def _other_task(model: SubModel, trials: Trials) -> Iterator[str]:
    for key in columns_seen(model):
        if key not in trials.columns:
            yield f"needs the column {name_of(key)}, which a study without data does not have."
    learner = model.learner
    if learner.arms not in (None, trials.arms):
        yield f"its learner is for {learner.arms} arms, and task.arms has {trials.arms}."
    if learner.states and (trials.stages, trials.cues) != (2, learner.states + 1):
        yield f"needs a second choice in one of {learner.states} states. See data.columns.second."


def _unplayable(model: SubModel, trials: Trials, task: Task) -> Iterator[str]:
    """A trial's parameters follow its labels, and an agent reaches other states than the person."""
    is_simulated = task.payoffs or task.estimate_payoffs
    if is_simulated and trials.stages == 2 and "cue" in model.vary.values():
        yield (
            "a parameter that varies by the state can be fitted, but not simulated. Remove any "
            "task.payoffs and set task.estimate_payoffs to false, or use `stage` in a learner."
        )


def _unmet_needs(
    model: SubModel, extremes: tuple[float, float] | None, forgone: Floats
) -> Iterator[str]:
    """Without data, the lowest and highest rewards are not known."""
    for name in model.in_use:
        needs = model.learner.by_name[name].needs
        if needs == "forgone" and np.isnan(forgone).all():
            yield f"{name} cannot act, as no trial has a forgone outcome. See data.columns.forgone."
        if extremes is None:
            continue
        lowest, highest = extremes
        is_alone = name in model.freed and name not in model.tied.values()
        if needs == "negative_reward" and is_alone and lowest >= 0 and not (forgone < 0).any():
            yield (
                f"{name} cannot affect the likelihood, as no reward is negative. Do not free it, "
                "or make the losses negative with data.derive."
            )
        value = model.fixed.get(name, lowest)
        if needs == "rewards_on_both_sides" and not lowest <= value < highest:
            yield (
                f"a {name} of {value:g} does not split the rewards, which run from {lowest:.3g} "
                f"to {highest:.3g} in units of task.reward_unit. Give it in those units."
            )


def _varying(
    model: SubModel, everyone: list[Trials], labels: dict[str, list[str]]
) -> Iterator[str]:
    if (count := len(model.with_labels(labels).free)) > MAX_ESTIMATED:
        yield (
            f"vary makes {count:,} values to estimate, and the limit is {MAX_ESTIMATED}. Check "
            "that it names a column of a few labels."
        )
    for name, column in model.vary.items():
        changes = [np.diff(trials.columns[f"label {column}"]) != 0 for trials in everyone]
        if not any(each.any() for each in changes):
            yield (
                f"{name} cannot vary by {column}, as nobody has more than one label there. To "
                "compare groups of people, use data.columns.condition."
            )
        within_blocks = zip(changes, everyone, strict=True)
        if any((each & (trials.step[1:] > 1)).any() for each, trials in within_blocks):
            in_start = LearnerText.of(model.learner).names_in("start")
            for user in [each for each in in_start if model.settings.get(each) == name]:
                yield (
                    f"{user} is used when learning starts, so it cannot vary by {column}, whose "
                    "label changes while learning carries on."
                )
