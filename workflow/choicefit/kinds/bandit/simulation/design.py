"""One participant's task, for others to play."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from choicefit.arrays import Floats, Ints
from choicefit.files import digest
from choicefit.kinds.bandit.play import play
from choicefit.kinds.bandit.study.schema import Task
from choicefit.kinds.bandit.study.submodel import SubModel
from choicefit.kinds.bandit.trials.layout import Layout
from choicefit.kinds.bandit.trials.trials import CUE, Trials
from choicefit.kinds.bandit.trials.world import World


@dataclass(frozen=True)
class Played:
    """Arrays are by individual and step. Rewards and outcomes are in the data's own units."""

    design: "TaskDesign"
    choice: Ints
    reward: Floats
    columns: dict[str, Floats] = field(default_factory=dict)
    """Those that differ from the design's."""

    def column(self, key: str) -> Floats:
        unit = self.design.task.reward_unit if key.startswith("outcome ") else 1
        return self.columns.get(
            key, np.broadcast_to(unit * self.design.trials.columns[key], self.choice.shape)
        )

    def trials_of(self, individual: int) -> Trials:
        trials, unit = self.design.trials, self.design.task.reward_unit
        own = {
            key: each[individual] / (1 if key == CUE else unit)
            for key, each in self.columns.items()
        }
        choice, reward = self.choice[individual], self.reward[individual] / unit
        return replace(trials, choice=choice, reward=reward, columns=trials.columns | own)

    @cached_property
    def by_trial(self) -> "Played":
        """With second choices: the first ones, each with its trial's reward."""
        design = self.design
        if design.trials.stages == 1:
            return self
        firsts = np.arange(0, len(design.rows), 2)
        trials = replace(design.trials.at(firsts, (design.trials.step[::2] + 1) // 2), stages=1)
        design = replace(
            design,
            trials=trials,
            rows=design.rows[::2],
            position=design.position[::2],
            world=design.world.at(firsts),
        )
        return Played(design, self.choice[:, ::2], self.reward[:, 1::2])


@dataclass(frozen=True)
class TaskDesign:
    task: Task
    trials: Trials
    """In the true order of play."""
    rows: NDArray[np.void]
    """Their rows of the layout."""
    world: World
    """Of these rows."""
    position: Ints
    """Each trial's place since learning started, counting the missed and dropped ones too."""

    @classmethod
    def of(
        cls,
        who: str,
        own: Trials,
        layout: Layout,
        world: World,
        task: Task,
        *,
        in_full: bool = False,
    ) -> Self:
        """`in_full` puts back the trials that they missed, where the task on them is known."""
        at = layout.in_order_of_play(who)
        position = layout.positions(who, bool(task.reset_between_blocks))
        blocks, is_played = layout.rows["block"][at], layout.rows["place"][at] >= 0
        is_known = np.isin(blocks, blocks[is_played]) & (world.situations[at, 0] >= 0)
        kept = is_played | (in_full and own.is_plain) & is_known
        at, position, is_played = at[kept], position[kept], is_played[kept]
        rows = layout.rows[at]
        trials = own.at(rows["place"], _steps(rows, task))
        trials = replace(
            trials, choice=np.where(is_played, trials.choice, 0), scored=trials.scored | ~is_played
        )
        return cls(task, trials, rows, world.at(at), position)

    @property
    def as_played(self) -> Played:
        """By the participant."""
        return Played(
            self, self.trials.choice[None], self.trials.reward[None] * self.task.reward_unit
        )

    def played_by(
        self, model: SubModel, agents: Sequence[Mapping[str, float]], seed: object
    ) -> Played:
        world, unit, number = self.world, self.task.reward_unit, int(digest(seed), 16) % 2**31
        choice, reward, drawn = play(
            model, agents, self.trials, world.lotteries, unit, number, world.situations
        )
        digits = 7 - math.floor(math.log10(unit * self.task.prior_reward_scale))
        columns = {
            key: own if key == CUE else (own * unit).round(digits) for key, own in drawn.items()
        }
        return Played(self, choice, (reward * unit).round(digits), columns)


def _steps(rows: NDArray[np.void], task: Task) -> Ints:
    at = np.arange(len(rows), dtype=np.int32)
    is_first = np.diff(rows["block"], prepend=-1) != 0 if task.reset_between_blocks else at == 0
    return np.asarray(at - np.maximum.accumulate(np.where(is_first, at, 0)) + 1)
