"""How far each model is from the best, and how sure that is.

Scores are by participant (rows) and model (columns), and lower is better.
"""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from choicefit.arrays import Floats, Mask
from choicefit.comparison.group_selection import select_for_group

_RESAMPLES = 10_000
_RESAMPLES_AT_ONCE = 250
_EQUAL = 1e-7


@dataclass(frozen=True)
class WinningRule:
    """Of the models within `nats` of the lowest sum, that with the fewest free parameters wins."""

    nats: float = 0
    n_free: tuple[int, ...] = ()

    def winners(self, sums: Floats) -> Mask:
        """Models are along the last axis. Equal ones all win."""
        is_near = sums <= sums.min(axis=-1, keepdims=True) + self.nats + _EQUAL
        sizes = np.where(is_near, self.n_free or 0, np.inf)
        simplest = np.where(sizes == sizes.min(axis=-1, keepdims=True), sums, np.inf)
        return np.asarray(simplest <= simplest.min(axis=-1, keepdims=True) + _EQUAL)


LOWEST_SUM = WinningRule()


def differences(
    scores: pd.DataFrame, errors: pd.DataFrame, rule: WinningRule = LOWEST_SUM
) -> pd.DataFrame:
    """Sums, and differences from the lowest. Empty throughout if any score is missing."""
    columns = ["sum", "sum_mcse", "delta", "delta_se", "delta_mcse", "rank"]
    table = pd.DataFrame(math.nan, scores.columns, columns)
    if scores.empty or scores.isna().any(axis=None):
        return table
    table["sum"] = scores.sum()
    table["sum_mcse"] = (errors**2).sum() ** 0.5
    table.update(gaps_to(str(table["sum"].idxmin()), scores, table["sum_mcse"]))
    table["rank"] = (
        table["sum"].mask(rule.winners(table["sum"].to_numpy()), -np.inf).rank(method="min")
    )
    return table


def gaps_to(model: str, scores: pd.DataFrame, sum_mcse: pd.Series) -> pd.DataFrame:
    """Each sum less this model's, with its paired standard error and its Monte Carlo error."""
    by_person = scores.sub(scores[model], axis=0)
    return pd.DataFrame(
        {
            "delta": by_person.sum(),
            "delta_se": by_person.std() * math.sqrt(len(scores)),
            "delta_mcse": np.hypot(sum_mcse, sum_mcse[model]).mask(scores.columns == model, 0),
        }
    )


def best_for(scores: pd.DataFrame) -> pd.Series:
    """How many participants each model fits best."""
    return scores.eq(scores.min(axis=1), axis=0).sum()


def support(scores: pd.DataFrame, seed: int, rule: WinningRule = LOWEST_SUM) -> pd.DataFrame:
    """What the participants say one by one. Most of it needs two of them, and two models."""
    columns = ["n_best", "win_share", "expected_frequency", "pxp"]
    table = pd.DataFrame(math.nan, scores.columns, columns)
    table["n_best"] = best_for(scores)
    if min(scores.shape) > 1:
        selection = select_for_group(-scores.to_numpy())
        table["win_share"] = win_share(scores, seed, len(scores), rule)
        table["expected_frequency"] = selection.expected_frequency
        table["pxp"] = selection.protected_exceedance
    return table


def decisive_people(scores: pd.DataFrame, rule: WinningRule) -> list[str]:
    """Those without whom another model would win."""
    if len(scores) < 2:
        return []
    values = scores.to_numpy()
    winner = rule.winners(values.sum(axis=0)).argmax()
    return list(scores.index[~rule.winners(values.sum(axis=0) - values)[:, winner]])


def win_share(scores: pd.DataFrame, seed: int, size: int, rule: WinningRule) -> pd.Series:
    """Over studies that draw `size` of the participants, with replacement."""
    rng, n_people = np.random.default_rng(seed), len(scores)
    values, wins = scores.to_numpy(), np.zeros(scores.shape[1])
    for _ in range(_RESAMPLES // _RESAMPLES_AT_ONCE):
        sums = rng.multinomial(size, np.full(n_people, 1 / n_people), _RESAMPLES_AT_ONCE) @ values
        is_best = rule.winners(sums)
        wins += (is_best / is_best.sum(axis=1, keepdims=True)).sum(axis=0)
    return pd.Series(wins / _RESAMPLES, scores.columns)
