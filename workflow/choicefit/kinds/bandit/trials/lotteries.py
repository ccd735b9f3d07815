"""What the world does after a choice: in each situation, each arm draws one of some prizes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from choicefit.arrays import Floats, Mask
from choicefit.kinds.bandit.study.simulating import Payoffs

Indices = NDArray[np.intp]
REWARD, STATE = "reward", "state"


@dataclass(frozen=True)
class Lotteries:
    start: Indices
    """By situation and arm: where its prizes start."""
    stop: Indices
    """The same as `start` where they are unknown."""
    chance: Floats
    prizes: Mapping[str, Floats]
    """In the data's units: the reward, any further outcomes, and any state's number as a cue."""
    sd: float = 0
    """Of normal noise on the reward."""

    @classmethod
    def of(
        cls, cell: Indices, shape: tuple[int, int], chance: Floats, prizes: Mapping[str, Floats]
    ) -> Self:
        """`cell` is each prize's situation times the number of arms, plus its arm."""
        order = cell.argsort(kind="stable")
        ends = np.searchsorted(cell[order], np.arange(shape[0] * shape[1] + 1))
        in_order = {name: each[order] for name, each in prizes.items()}
        return cls(ends[:-1].reshape(shape), ends[1:].reshape(shape), chance[order], in_order)

    @classmethod
    def certain(cls, means: Floats) -> Self:
        """`means` is by situation and arm."""
        shape = (means.shape[0], means.shape[1])
        return cls.of(np.arange(means.size), shape, np.ones(means.size), {REWARD: means.ravel()})

    def with_noise(self, payoffs: Payoffs) -> Self:
        if payoffs.noise == "normal":
            return replace(self, sd=payoffs.sd or 0)
        low, high = payoffs.outcomes
        wins = (self.prizes[REWARD] - low) / (high - low)
        prizes = {name: each.repeat(2) for name, each in self.prizes.items()}
        prizes[REWARD] = np.tile([low, high], len(wins)).astype(float)
        chance = np.column_stack([1 - wins, wins]) * self.chance[:, None]
        return type(self)(2 * self.start, 2 * self.stop, chance.ravel(), prizes)

    @cached_property
    def means(self) -> Floats:
        """By situation and arm, as is the next. NaN where they are unknown."""
        return self.expected(self.prizes[REWARD])

    @property
    def variances(self) -> Floats:
        return np.asarray(
            np.maximum(self.expected(self.prizes[REWARD] ** 2) - self.means**2, 0) + self.sd**2
        )

    def only(self, situations: Indices) -> Self:
        """These situations in this order, with no prize that they cannot give."""
        start, counts = self.start[situations], (self.stop - self.start)[situations]
        ends = counts.cumsum().reshape(counts.shape)
        rows = np.arange(counts.sum()) + np.repeat(start - (ends - counts), counts.ravel())
        prizes = {name: each[rows] for name, each in self.prizes.items()}
        return replace(
            self, start=ends - counts, stop=ends, chance=self.chance[rows], prizes=prizes
        )

    def expected(self, values: Floats | Mask) -> Floats:
        """By situation and arm, of a value for each prize."""
        sums = np.add.reduceat(
            np.append(self.chance * values, 0),
            np.ravel([self.start.ravel(), self.stop.ravel()], "F"),
        )
        return np.asarray(
            np.where(self.stop > self.start, sums[::2].reshape(self.start.shape), np.nan)
        )
