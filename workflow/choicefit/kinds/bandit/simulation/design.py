"""One participant's task, for others to play."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from choicefit.arrays import Floats, Ints
from choicefit.files import digest
from choicefit.kinds.bandit.play import play
from choicefit.kinds.bandit.study.schema import Task
from choicefit.kinds.bandit.study.submodel import SubModel
from choicefit.kinds.bandit.trials.layout import Layout
from choicefit.kinds.bandit.trials.trials import FORGONE, Trials


@dataclass(frozen=True)
class Played:
    """Arrays are by individual and trial. Rewards are in the data's own units."""

    design: "Design"
    choice: Ints
    reward: Floats
    forgone: Floats | None = None

    def trials_of(self, individual: int) -> Trials:
        trials, unit = self.design.trials, self.design.task.reward_unit
        columns = dict(trials.columns)
        if self.forgone is not None and FORGONE in columns:
            columns[FORGONE] = self.forgone[individual] / unit
        choice, reward = self.choice[individual], self.reward[individual] / unit
        return replace(trials, choice=choice, reward=reward, columns=columns)


@dataclass(frozen=True)
class Design:
    task: Task
    trials: Trials
    """In the true order of play."""
    rows: NDArray[np.void]
    """Their rows of the layout."""
    means: Floats
    """By trial and arm, in the data's own units."""
    position: Ints
    """As `step`, but counting missed trials too."""

    @classmethod
    def of(
        cls, who: str, own: Trials, layout: Layout, task: Task, *, in_full: bool = False
    ) -> Self:
        """`in_full` puts back the trials that they missed, where the task on them is known."""
        rows = layout.rows[layout.in_order_of_play(who)]
        is_played = rows["place"] >= 0
        kept = is_played | np.isin(rows["block"], rows["block"][is_played])
        rows, is_played = rows[kept], is_played[kept]
        position = _steps(rows, task)
        kept = is_played | (in_full and own.is_plain) & (rows["means"] >= 0)
        rows, position, is_played = rows[kept], position[kept], is_played[kept]
        trials = own.at(rows["place"], _steps(rows, task))
        trials = replace(
            trials, choice=np.where(is_played, trials.choice, 0), scored=trials.scored | ~is_played
        )
        return cls(task, trials, rows, layout.means[rows["means"]], position)

    @property
    def as_played(self) -> Played:
        """By the participant."""
        return Played(
            self, self.trials.choice[None], self.trials.reward[None] * self.task.reward_unit
        )

    def played_by(
        self, model: SubModel, agents: Sequence[Mapping[str, float]], seed: object
    ) -> Played:
        payoffs, unit = self.task.payoffs, self.task.reward_unit
        assert payoffs, "no run without them gets this far"
        number = int(digest(seed), 16) % 2**31
        choice, *outcomes = play(model, agents, self.trials, self.means, payoffs, unit, number)
        digits = 7 - math.floor(math.log10(unit * self.task.prior_reward_scale))
        return Played(self, choice, *((each * unit).round(digits) for each in outcomes))


def _steps(rows: NDArray[np.void], task: Task) -> Ints:
    at = np.arange(len(rows), dtype=np.int32)
    is_first = np.diff(rows["block"], prepend=-1) != 0 if task.reset_between_blocks else at == 0
    return np.asarray(at - np.maximum.accumulate(np.where(is_first, at, 0)) + 1)
