"""Everything that a study's fits and simulations start from."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from choicefit.errors import DataError
from choicefit.kinds.bandit.study.checked import Study
from choicefit.kinds.bandit.study.schema import Task
from choicefit.kinds.bandit.trials.dataset import Dataset, read_dataset
from choicefit.kinds.bandit.trials.layout import ROW, Layout
from choicefit.kinds.bandit.trials.payoffs import check_against_rewards, schedule_of, with_payoffs
from choicefit.kinds.bandit.trials.trials import Trials


def study_dataset(study: Study) -> Dataset:
    file, payoffs = study.file, study.file.task.payoffs
    schedule = schedule_of(file, payoffs) if payoffs else None
    if file.data:
        dataset = read_dataset(file.data, file.task)
        _check_models(study, dataset)
    elif schedule and "participant" in schedule.varies_by:
        dataset = _planned(file.task, list({key[0]: None for key in schedule.row_of}))
    else:
        dataset = _planned(file.task, ["planned"])
    if payoffs and schedule:
        dataset = with_payoffs(dataset, schedule, file)
        if payoffs.schedule:
            dataset = replace(dataset, other_files=[Path(schedule.origin)])
        if file.data:
            check_against_rewards(dataset, payoffs, file.task.reward_unit)
    return dataset


def _check_models(study: Study, dataset: Dataset) -> None:
    """For parameters that these rewards leave without effect."""
    lowest = min(trials.reward.min() for trials in dataset.participants.values())
    highest = max(trials.reward.max() for trials in dataset.participants.values())
    for name, model in study.models.items():
        if model.written:
            continue
        if "rho" in model.free and "rho" not in model.tied.values() and lowest >= 0:
            raise DataError(
                f'model "{name}": rho cannot affect the likelihood, as no reward is negative. '
                "Do not free it."
            )
        if "threshold" in model.fixed and not lowest <= model.fixed["threshold"] < highest:
            raise DataError(
                f'model "{name}": a threshold of {model.fixed["threshold"]:g} does not split the '
                f"rewards, which run from {lowest:.3g} to {highest:.3g} in units of "
                "task.reward_unit. Give it in those units."
            )


def _planned(task: Task, people: list[str]) -> Dataset:
    """A design of free choices, with placeholders for what was chosen and paid."""
    length = task.trials or 0
    order = np.arange(length * task.blocks, dtype=np.int32)
    step = (order % length if task.reset_between_blocks else order) + 1
    ones = np.ones_like(order)
    trials = Trials(len(task.arms), task.count_offset, step, ones, np.zeros(len(order)), ones)
    rows = np.zeros((len(people), len(order)), ROW)
    rows["who"], rows["block"] = np.arange(len(people))[:, None], order // length
    rows["trial"], rows["order"], rows["place"] = order % length + 1, order, order
    blocks = np.arange(1, task.blocks + 1).astype(str)
    layout = Layout(rows.ravel(), np.array(people), blocks, np.empty((0, len(task.arms))))
    return Dataset(dict.fromkeys(people, trials), {}, 0, [], [], layout)
