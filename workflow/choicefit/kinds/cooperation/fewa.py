"""Functional experience-weighted attraction learning, as in the paper's supplement."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from choicefit.arrays import Floats
from choicefit.kinds.cooperation.schema import PAYOFFS


@dataclass(frozen=True)
class Attractions:
    """Of any number of players at once. A move is 1 to cooperate, and 0 to defect."""

    cooperate: Floats
    defect: Floats
    experience: Floats
    other_cooperated: Floats
    """How often so far."""
    periods: int
    """So far, with the invented period 0."""

    @classmethod
    def before_play(cls, shape: tuple[int, ...]) -> Self:
        zeros = np.zeros(shape)
        return cls(zeros, zeros, zeros + 1, zeros, 0)

    def after(self, mine: Floats, other: Floats, payoffs: Floats) -> Self:
        """`payoffs` has r, s, t and p on its first axis, the lowest being 0."""
        r, s, t, p = payoffs
        if_cooperating, if_defecting = np.where(other, r, s), np.where(other, t, p)
        earned = np.where(mine, if_cooperating, if_defecting)
        cooperated, periods = self.other_cooperated + other, self.periods + 1
        surprise = 2 * (cooperated / periods - other) ** 2
        kept = (1 - surprise / 2) * self.experience

        def attraction(before: Floats, payoff: Floats) -> Floats:
            return np.asarray((kept * before + np.where(payoff >= earned, payoff, 0)) / (kept + 1))

        both = attraction(self.cooperate, if_cooperating), attraction(self.defect, if_defecting)
        return type(self)(*both, kept + 1, cooperated, periods)

    @property
    def lead(self) -> Floats:
        """Times lambda, the log odds of cooperating."""
        return self.cooperate - self.defect

    def of_first(self, count: int) -> Self:
        return replace(
            self, **{name: each[:count] for name, each in vars(self).items() if name != "periods"}
        )


def observed_leads(decisions: pd.DataFrame) -> Floats:
    """Before each decision. Period 1's previous moves must be filled in, as those of period 0."""
    starts = np.flatnonzero(decisions["period"] == 1)
    lengths = np.diff(starts, append=len(decisions))
    starts = starts[np.argsort(-lengths, kind="stable")]  # so that those still playing come first
    mine, other = decisions[["my_previous", "other_previous"]].to_numpy().T
    payoffs, leads = decisions[list(PAYOFFS)].to_numpy().T, np.empty(len(decisions))
    players = Attractions.before_play(starts.shape)
    for elapsed in range(lengths.max()):
        rows = starts[: np.count_nonzero(lengths > elapsed)] + elapsed
        players = players.of_first(len(rows)).after(mine[rows], other[rows], payoffs[:, rows])
        leads[rows] = players.lead
    return leads
