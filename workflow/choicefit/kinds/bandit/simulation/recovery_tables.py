"""How well parameters and models were recovered (Wilson & Collins 2019)."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
import pandas as pd

from choicefit.comparison.ranking import WinningRule, win_share
from choicefit.kinds.bandit.study.submodel import SubModel
from choicefit.kinds.bandit.tables.criteria import CRITERIA


def parameters_table(people: pd.DataFrame) -> pd.DataFrame:
    """`people` has a row for each simulated person and parameter."""
    rows = []
    for (model, parameter), own in people.groupby(["model", "parameter"], sort=False):
        own = own.dropna(subset="median")
        true, error = own["true"], own["median"] - own["true"]
        pooled = own["pooled_median"]
        covered = (own["lower"] <= true) & (true <= own["upper"])
        rows.append(
            [
                *(model, parameter, len(own), _correlation(true, own["median"])),
                *(_correlation(true.rank(), own["median"].rank()), _correlation(true, own["map"])),
                *(error.mean(), np.sqrt((error**2).mean()), covered.mean()),
                *(_correlation(true, pooled), np.sqrt(((pooled - true) ** 2).mean())),
            ]
        )
    columns = ["model", "parameter", "n", "correlation", "rank_correlation", "map_correlation"]
    return pd.DataFrame(
        rows, columns=[*columns, "bias", "rmse", "coverage", "pooled_correlation", "pooled_rmse"]
    )


def tradeoffs_table(people: pd.DataFrame) -> pd.DataFrame:
    """Two parameters trade off where their errors go together."""
    rows = []
    for model, own in people.assign(error=people["median"] - people["true"]).groupby(
        "model", sort=False
    ):
        errors = own.pivot(index="participant", columns="parameter", values="error").rank()
        for first, second in combinations(own["parameter"].unique(), 2):
            rows.append([model, first, second, _correlation(errors[first], errors[second])])
    return pd.DataFrame(rows, columns=["model", "first", "second", "error_correlation"])


def confusion_table(
    fits: pd.DataFrame, models: Mapping[str, SubModel], group_size: int, seed: int
) -> pd.DataFrame:
    """`fits` has a row for each simulated person and fitted model."""
    rows = []
    for key, criterion in CRITERIA.items():
        for level, size in {"person": 1, "group": group_size}.items():
            for true_model, own in fits.groupby("true_model", sort=False):
                scores = own.pivot(index="participant", columns="model", values=criterion.column)
                scores = scores[list(models)].dropna()
                shares = _shares(scores, size, seed, criterion.rule(models))
                rows += [
                    [key, level, size, true_model, len(scores), *each] for each in shares.items()
                ]
    columns = ["criterion", "level", "group_size", "true_model", "n", "winner", "confusion"]
    table = pd.DataFrame(rows, columns=columns)
    totals = table.groupby(["criterion", "level", "winner"])["confusion"].transform(
        "sum", skipna=False
    )
    return table.assign(inversion=table["confusion"] / totals.where(totals > 0))


def _shares(scores: pd.DataFrame, size: int, seed: int, rule: WinningRule) -> pd.Series:
    if scores.empty:
        return pd.Series(np.nan, scores.columns)
    if size > 1:
        return win_share(scores, seed, size, rule)
    is_best = scores.eq(scores.min(axis=1), axis=0)
    return is_best.div(is_best.sum(axis=1), axis=0).mean()


def _correlation(first: pd.Series, second: pd.Series) -> float:
    both = pd.concat([first, second], axis=1).dropna()
    return float(both.corr().iloc[0, 1]) if len(both) > 2 else np.nan
