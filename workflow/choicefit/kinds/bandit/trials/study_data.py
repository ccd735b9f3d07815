"""Everything that a study's fits and simulations start from."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from choicefit.kinds.bandit.study.checked import Study
from choicefit.kinds.bandit.study.schema import Task
from choicefit.kinds.bandit.trials.covariates import with_covariates
from choicefit.kinds.bandit.trials.dataset import Dataset, read_dataset
from choicefit.kinds.bandit.trials.layout import ROW, Layout
from choicefit.kinds.bandit.trials.payoffs import check_against_rewards, schedule_of, with_payoffs
from choicefit.kinds.bandit.trials.questions import raise_unanswered, starts_outside_the_rewards
from choicefit.kinds.bandit.trials.schedule import Schedule
from choicefit.kinds.bandit.trials.suitability import check_models
from choicefit.kinds.bandit.trials.trials import CUE, Trials
from choicefit.reading.groups import by_id


def study_dataset(study: Study) -> Dataset:
    file, payoffs = study.file, study.file.task.payoffs
    schedule = schedule_of(file, payoffs) if payoffs else None
    if file.data:
        dataset = read_dataset(file.data, file.task, study.models.values())
        starts = starts_outside_the_rewards(study.models, dataset.participants.values())
        raise_unanswered([*dataset.questions, *starts], file.data)
        if file.covariates:
            dataset = with_covariates(dataset, file.covariates, file.data)
    else:
        dataset = _planned(file.task, schedule)
    check_models(study, dataset)
    if payoffs and schedule:
        dataset = with_payoffs(dataset, schedule, file)
        if payoffs.schedule:
            dataset = replace(dataset, other_files=[*dataset.other_files, Path(schedule.origin)])
        if file.data:
            check_against_rewards(dataset, payoffs, file.task.reward_unit)
    return dataset


def _planned(task: Task, schedule: Schedule | None) -> Dataset:
    """A design of free choices, with placeholders for what was chosen and paid. Cues take turns."""
    people = (schedule and schedule.labels("participant")) or ["planned"]
    cues = list(by_id(dict.fromkeys(schedule.labels("cue")))) if schedule else []
    length = task.trials or 0
    order = np.arange(length * task.blocks, dtype=np.int32)
    step = (order % length if task.reset_between_blocks else order) + 1
    ones = np.ones_like(order)
    trials = Trials(len(task.arms), task.count_offset, step, ones, np.zeros(len(order)), ones)
    if cues:
        trials = replace(trials, cues=len(cues), columns={CUE: order % length % len(cues) + 1.0})
    rows = np.zeros((len(people), len(order)), ROW)
    rows["who"], rows["block"] = np.arange(len(people))[:, None], order // length
    rows["trial"], rows["order"], rows["place"] = order % length + 1, order, order
    blocks = np.arange(1, task.blocks + 1).astype(str)
    layout = Layout(rows.ravel(), np.array(people), blocks, np.empty((0, len(task.arms))))
    labels = {"cue": cues} if cues else {}
    return Dataset(dict.fromkeys(people, trials), {}, 0, [], [], layout, labels=labels)
