"""Compile one of a study's programs, and try a user's own learner before any fit."""

import numpy as np

from choicefit.errors import StudyError
from choicefit.pipeline.folders import StudyFolder
from choicefit.pipeline.plan import Plan, load_trials, programs
from choicefit.stan.build import Program
from choicefit.stan.play import replay
from choicefit.stan.run import StanError


def compile_program(folder: StudyFolder, number: int) -> None:
    plan = Plan.read(folder.plan)
    program = programs(plan.models)[number]
    program.compiled()
    if is_tried_out(program):
        _try_out(program, folder, plan)


def is_tried_out(program: Program) -> bool:
    return program.name == "play" and bool(program.learner.file)


def _try_out(program: Program, folder: StudyFolder, plan: Plan) -> None:
    from choicefit.fitting.scale import quantiles  # slow to import

    trials = load_trials(folder.trials, plan, next(iter(plan.participants)))
    for name, model in plan.models.items():
        if model.learner == program.learner:
            medians = {each: quantiles(p, np.array([0.5]))[0] for each, p in model.priors.items()}
            where = f'{program.learner.file}, under model "{name}" at its priors\' medians'
            try:
                log_liks = replay(model, medians, trials)[trials.scored == 1, 0]
            except StanError as error:
                raise StudyError(f"{where}: {program.located(str(error))}") from None
            if np.isnan(log_liks).any():
                raise StudyError(f"{where}: a utility is NaN or infinite. Is all of the state set?")
