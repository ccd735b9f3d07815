"""Roughly how long a fit takes, for sizing jobs and for telling the user."""

import numpy as np

from choicefit.study.schema import Effort
from choicefit.study.submodel import SubModel
from choicefit.trials.trials import Trials


def arms_in_play(trials: Trials) -> float:
    """About how many arms the likelihood visits on a trial."""
    return float(np.minimum(trials.step, len(np.unique(trials.choice))).mean())


def seconds_per_fit(n_trials: int, arms: float, model: SubModel, effort: Effort) -> float:
    """The constants are from one core of the machine in docs/benchmarks.md."""
    per_arm = 3e-5 if model.fixed.get("alpha_f") == 1 else 1.4e-4
    sampling = n_trials * (6e-4 + per_arm * arms) * (len(model.free) + 1) / 5
    return 0.15 + sampling * (0.4 + 0.6 * effort.chains * effort.draws / 1200)
