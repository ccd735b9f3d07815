"""What one pair did. docs/social-learning.md defines each measure."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from statsmodels.nonparametric.smoothers_lowess import lowess

from choicefit.arrays import Floats, Mask
from choicefit.kinds.social.schema import Watching

_SPAN = 0.75


@dataclass(frozen=True)
class Pair:
    """The tables hold only trials with a choice."""

    identity: dict[str, str]
    switch: int | None
    """The participant's first trial alone."""
    alone: pd.DataFrame
    shown: pd.DataFrame
    """All of the demonstrator's trials, with whether each was `watched`."""

    @classmethod
    def each(
        cls, participants: pd.DataFrame, demonstrators: pd.DataFrame, timing: Watching
    ) -> Iterator[Self]:
        by_id = demonstrators.groupby("participant")
        for _, own in participants.groupby("participant", sort=False):
            alone, shown = own[own["alone"]], by_id.get_group(own["pair"].iloc[0])
            switch = int(alone["trial"].iloc[0]) if len(alone) else None
            last_watched = switch - 1 if switch else own["trial"].iloc[-1]
            shown = shown.assign(watched=(shown["trial"] - timing.lead).between(1, last_watched))
            identity = own[["participant", "pair", "condition"]].iloc[0].to_dict()
            yield cls(identity, switch, alone[alone["choice"] > 0], shown[shown["choice"] > 0])

    @property
    def watched(self) -> pd.DataFrame:
        return self.shown[self.shown["watched"]]

    def exploration(self, arms: int, *, combined: bool) -> float:
        """The share of free choices alone that are not of a best arm known. NaN if none is."""
        totals, counts, explored = np.zeros(arms + 1), np.zeros(arms + 1), []
        if combined:
            totals, counts = (
                np.bincount(self.watched["choice"], by, arms + 1).astype(float)
                for by in (self.watched["reward"], None)
            )
            is_best = _is_best(totals, counts)
            totals, counts = np.where(is_best, totals, 0), np.where(is_best, counts, 0)
        for arm, reward, is_forced in self.alone[["choice", "reward", "forced"]].itertuples(
            index=False
        ):
            if counts.any() and not is_forced:
                explored.append(not _is_best(totals, counts)[arm])
            totals[arm] += reward
            counts[arm] += 1
        return float(np.mean(explored)) if explored else np.nan

    def curves(self, lead: int) -> pd.DataFrame:
        """On the demonstrator's clock."""
        parts = {
            "demonstrator": self.shown,
            "participant": self.alone.assign(trial=self.alone["trial"] + lead),
        }
        return pd.concat(
            own[["trial", "reward"]].assign(player=player, loess=loess(own["trial"], own["reward"]))
            for player, own in parts.items()
        )[["player", "trial", "reward", "loess"]]

    def choice_shares(self, arms: int) -> pd.DataFrame:
        """A row an arm. NaN for a player with no choice to count."""
        parts = {"demonstrator": self.watched, "participant": self.alone}
        counts = pd.DataFrame(
            {
                f"{player}_share": np.bincount(own["choice"], minlength=arms + 1)[1:]
                for player, own in parts.items()
            }
        )
        return counts / counts.sum()


def _is_best(totals: Floats, counts: Floats) -> Mask:
    means = np.divide(totals, counts, out=np.full(len(totals), -np.inf), where=counts > 0)
    return np.asarray((counts > 0) & np.isclose(means, means.max(), rtol=1e-12, atol=0))


def loess(x: pd.Series, y: pd.Series) -> Floats:
    """Local lines with tricube weights, and no rounds for robustness. NaN under 6 points."""
    if len(x) < 6:
        return np.full(len(x), np.nan)
    return np.asarray(lowess(y, x, frac=_SPAN, it=0, return_sorted=False))
