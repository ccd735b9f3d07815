"""Try a user's own learner before any fit."""

import numpy as np

from choicefit.errors import StudyError
from choicefit.fitting.scale import distribution
from choicefit.jobs.work import Work
from choicefit.kinds.bandit.inputs import Inputs
from choicefit.kinds.bandit.play import log_liks
from choicefit.kinds.bandit.programs import located
from choicefit.stan.run import StanError


def try_learners(work: Work) -> None:
    inputs = Inputs(work)
    trials = inputs.trials(next(iter(inputs.plan.participants)))
    for name, model in inputs.plan.models.items():
        if not (learner := model.written):
            continue
        medians = {each: distribution(prior).median() for each, prior in model.priors.items()}
        where = f'{learner.file}, under model "{name}" at its priors\' medians'
        try:
            scores = log_liks(model, [medians], trials)
        except StanError as error:
            raise StudyError(f"{where}: {located(str(error), model)}") from None
        if np.isnan(scores).any():
            raise StudyError(f"{where}: a utility is NaN or infinite. Is all of the state set?")
