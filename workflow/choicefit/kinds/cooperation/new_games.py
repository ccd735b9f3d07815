"""Predict a game that nobody has played, with intervals from the errors on held-out games."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import special

from choicefit.arrays import Floats
from choicefit.kinds.cooperation.decisions import with_indices, with_lowest_payoff_zero
from choicefit.kinds.cooperation.schema import DESIGN, CooperationStudy
from choicefit.kinds.cooperation.simulate import series

_PREFIX = {"structure": "", "study": "new_lab_"}


def new_games_table(
    study: CooperationStudy,
    by_part: Mapping[str, Floats],
    structures: pd.DataFrame,
    held_out: Mapping[str, pd.DataFrame],
) -> pd.DataFrame:
    """`held_out` has the model's series, by what was left out."""
    if not study.new_games:
        return pd.DataFrame()
    games = with_indices(pd.DataFrame(map(dict, study.new_games)).set_index("name").astype(float))
    games = with_lowest_payoff_zero(games)
    predicted = series(study.models[0], by_part, games, study.simulation, study.seed)
    index = pd.MultiIndex.from_product(
        [games.index, range(1, predicted.shape[1] + 1)], names=["game", "period"]
    )
    table = pd.DataFrame({"predicted": predicted.ravel()}, index).reset_index()
    for left_out, errors in held_out.items():
        table[[f"{_PREFIX[left_out]}{end}" for end in ("lower", "upper")]] = interval(table, errors)
    design = list(DESIGN)
    # The published indices are rounded to two places.
    is_outside = (games[design] < structures[design].min() - 0.005) | (
        games[design] > structures[design].max() + 0.005
    )
    outside = {name: ", ".join(row.index[row]) for name, row in is_outside.iterrows()}
    return table.assign(outside_data=table["game"].map(outside))


def interval(points: pd.DataFrame, held_out: pd.DataFrame) -> Floats:
    """95% t-intervals on the log odds, by period. NaN for a period that under 3 games reached."""
    observed = (held_out["observed"] * held_out["decisions"] + 0.5) / (held_out["decisions"] + 1)
    squares = ((special.logit(observed) - _log_odds(held_out["predicted"])) ** 2).groupby(
        held_out["period"]
    )
    margins = special.stdtrit(squares.size().where(squares.size() >= 3), 0.975) * np.sqrt(
        squares.mean()
    )
    margin = margins.reindex(points["period"]).to_numpy()[:, None] * [-1, 1]
    return np.asarray(special.expit(_log_odds(points["predicted"]).to_numpy()[:, None] + margin))


def coverage_table(held_out: Mapping[str, pd.DataFrame], structures: pd.DataFrame) -> pd.DataFrame:
    """How often a held-out point lies in the interval that the other folds' errors give."""
    rows = []
    for left_out, table in held_out.items():
        fold = (
            table["structure"]
            if left_out == "structure"
            else table["structure"].map(structures["study"])
        )
        ends = pd.concat(
            pd.DataFrame(interval(own, table.drop(own.index)), own.index, ["lower", "upper"])
            for _, own in table.groupby(fold)
        ).dropna()
        is_inside = table["observed"][ends.index].between(ends["lower"], ends["upper"])
        rows.append([left_out, len(ends), is_inside.mean(), (ends["upper"] - ends["lower"]).mean()])
    return pd.DataFrame(rows, columns=["left_out", "points", "coverage", "mean_width"])


def _log_odds(chance: pd.Series) -> pd.Series:
    return special.logit(chance.clip(0.001, 0.999))
