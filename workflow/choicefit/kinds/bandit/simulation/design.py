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
from choicefit.kinds.bandit.trials.trials import Trials


@dataclass(frozen=True)
class Played:
    """Arrays are by individual and trial. Rewards are in the data's own units."""

    design: "Design"
    choice: Ints
    reward: Floats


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
        kept = is_played | (in_full and not own.offered.size) & (rows["means"] >= 0)
        rows, position, is_played = rows[kept], position[kept], is_played[kept]
        place = rows["place"]
        trials = replace(
            own,
            step=_steps(rows, task),
            choice=np.where(is_played, own.choice[place], 0),
            reward=own.reward[place],
            scored=own.scored[place] | ~is_played,
            offered=own.offered[place] if own.offered.size else own.offered,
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
        choice, reward = play(model, agents, self.trials, self.means, payoffs, unit, number)
        digits = 7 - math.floor(math.log10(unit * self.task.prior_reward_scale))
        return Played(self, choice, (reward * unit).round(digits))


def _steps(rows: NDArray[np.void], task: Task) -> Ints:
    at = np.arange(len(rows), dtype=np.int32)
    is_first = np.diff(rows["block"], prepend=-1) != 0 if task.reset_between_blocks else at == 0
    return np.asarray(at - np.maximum.accumulate(np.where(is_first, at, 0)) + 1)
