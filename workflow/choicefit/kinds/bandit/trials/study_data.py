"""Everything that a study's fits and simulations start from."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from choicefit.kinds.bandit.study.checked import Study
from choicefit.kinds.bandit.study.schema import Task
from choicefit.kinds.bandit.trials.assumptions import Coding, doubted_assumptions
from choicefit.kinds.bandit.trials.covariates import with_covariates
from choicefit.kinds.bandit.trials.dataset import Dataset, read_dataset
from choicefit.kinds.bandit.trials.estimated_world import with_estimated_world
from choicefit.kinds.bandit.trials.layout import ROW, Layout
from choicefit.kinds.bandit.trials.payoff_checks import check_against_trials
from choicefit.kinds.bandit.trials.payoffs import schedule_of, with_payoffs
from choicefit.kinds.bandit.trials.questions import raise_unanswered
from choicefit.kinds.bandit.trials.schedule import Schedule
from choicefit.kinds.bandit.trials.suitability import check_models
from choicefit.kinds.bandit.trials.trials import CUE, FIRST, Trials
from choicefit.study.labels import naturally_sorted


def study_dataset(study: Study) -> Dataset:
    file, payoffs = study.file, study.file.task.payoffs
    dataset = task_of(study)
    check_models(study, dataset)
    if not file.data:
        return dataset
    doubts = doubted_assumptions(study.models, Coding(dataset.participants, file.task.arms))
    raise_unanswered([*dataset.questions, *doubts], file.data)
    if payoffs:
        check_against_trials(dataset, payoffs, file.task.reward_unit)
    elif file.task.estimate_payoffs:
        dataset = with_estimated_world(dataset, file.task)
    return dataset


def task_of(study: Study) -> Dataset:
    """The trials and any stated payoffs, whatever was chosen and paid."""
    file, payoffs, models = study.file, study.file.task.payoffs, study.models.values()
    outcomes = dict.fromkeys(name for model in models for name in model.learner.outcomes)
    schedule = schedule_of(file, payoffs, outcomes) if payoffs else None
    if file.data:
        dataset = read_dataset(file.data, file.task, models, file.grouping_columns)
        if file.covariates:
            dataset = with_covariates(dataset, file.covariates, file.data)
        dataset = dataset.without_unused_labels()
    else:
        dataset = _planned(file.task, schedule, outcomes)
    if payoffs and schedule:
        dataset = with_payoffs(dataset, schedule, payoffs)
        if payoffs.schedule:
            dataset = replace(dataset, other_files=[*dataset.other_files, Path(schedule.origin)])
    return dataset


def _planned(task: Task, schedule: Schedule | None, outcomes: Iterable[str]) -> Dataset:
    """A design of free choices, with placeholders for what was chosen and paid. Cues take turns."""
    people = (schedule and schedule.labels("participant")) or ["planned"]
    cues = list(naturally_sorted(dict.fromkeys(schedule.labels("cue")))) if schedule else []
    length = task.trials or 0
    order = np.arange(length * task.blocks, dtype=np.int32)
    step = (order % length if task.reset_between_blocks else order) + 1
    ones = np.ones_like(order)
    trials = Trials(len(task.arms), task.count_offset, step, ones, np.zeros(len(order)), ones)
    columns = {f"outcome {name}": trials.reward for name in outcomes}
    has_second = bool(schedule and schedule.states)
    if cues := [cue for cue in cues if cue != FIRST or not has_second]:
        columns[CUE] = order % length % len(cues) + 1.0
    trials = replace(trials, cues=len(cues) or 1, columns=columns)
    rows = np.ones((len(people), len(order)), ROW)
    rows["who"], rows["block"] = np.arange(len(people))[:, None], order // length
    rows["trial"], rows["order"], rows["place"] = order % length + 1, order, order
    layout = Layout(rows.ravel(), np.array(people), np.arange(1, task.blocks + 1).astype(str))
    if has_second and cues:
        trials = trials.with_second_choices(ones)
        layout = layout.with_second_choices()
        cues = [FIRST, *cues]
    labels = {"cue": cues} if cues else {}
    return Dataset(dict.fromkeys(people, trials), {}, [], [], layout, labels=labels)
