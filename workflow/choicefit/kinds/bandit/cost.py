"""Roughly what a fit costs, for sizing jobs and for telling the user."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from choicefit.kinds.bandit.study.learner import DELTA_RULE
from choicefit.kinds.bandit.study.submodel import SubModel
from choicefit.kinds.bandit.trials.trials import Trials
from choicefit.study.effort import Effort


@dataclass(frozen=True)
class Size:
    """Of one participant's likelihood."""

    n_trials: int
    arms: int
    arms_in_play: float
    """About how many have been chosen before a trial."""
    is_plain: bool
    """Whether the delta rule can take its fast pass."""

    @classmethod
    def of(cls, trials: Trials, is_played: bool) -> Self:
        tried = len(np.unique(trials.choice)) if is_played else trials.arms
        in_play = float(np.minimum(trials.step, tried).mean())
        is_rich = trials.offered.size or trials.cues > 1 or np.isnan(trials.reward).any()
        return cls(len(trials.step), trials.arms, in_play, not is_rich)

    @property
    def megabytes(self) -> int:
        """Of a job, with room to spare. The steps' gradient tape grows with trials times arms."""
        return 500 + self.n_trials * self.arms // 1500

    def seconds(self, model: SubModel) -> float:
        """At the default effort, on one core of a recent server processor."""
        if not model.free:
            return 0.01
        if model.learner_name != DELTA_RULE or model.vary or not self.is_plain:
            per_trial = 6e-4 + 5.5e-4 * self.arms
        else:
            fades = model.fixed.get("alpha_f") != 1 or {"kappa", "alpha_u"} & set(model.in_use)
            per_trial = 4e-4 + (1.1e-4 if fades else 3e-5) * self.arms_in_play
        breadth = len(model.free) / 4
        # The other learners' posteriors have ridges and kinks, which cost more with each parameter.
        difficulty = breadth**2 if model.learner_name == DELTA_RULE else 2 * breadth**3
        return 0.11 + self.n_trials * per_trial * difficulty


def effort_factor(effort: Effort) -> float:
    return 0.5 + 0.5 * effort.chains * effort.draws / 1200
