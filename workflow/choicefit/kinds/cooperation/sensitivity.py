"""Which features of a game move average cooperation, over a Latin hypercube of designs."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import stats

from choicefit.arrays import Floats
from choicefit.errors import StudyError
from choicefit.kinds.cooperation.schema import DESIGN, SWITCHES, CooperationStudy, predictors_in
from choicefit.kinds.cooperation.simulate import series

_RESAMPLES = 1000


def sensitivity_table(
    study: CooperationStudy, by_part: Mapping[str, Floats], structures: pd.DataFrame
) -> pd.DataFrame:
    """No rows for a model that uses no variable of the design, such as fEWA."""
    model, settings, rng = study.models[0], study.sensitivity, np.random.default_rng(study.seed)
    in_data = structures[list(DESIGN)].agg(["min", "max"]).T
    ranges = pd.DataFrame(in_data.T.to_dict("list") | settings.ranges, ["min", "max"]).T
    used = predictors_in(" ".join(model.parts.values()))
    varied = [name for name in DESIGN if name in used and ranges["min"][name] < ranges["max"][name]]
    if not varied:
        return pd.DataFrame()
    games = _hypercube(ranges, settings.points, rng)
    simulation = study.simulation.model_copy(update={"feedback": settings.feedback})
    values = np.column_stack(
        [games[varied], series(model, by_part, games, simulation, study.seed).mean(axis=1)]
    )
    resamples = [rank_effects(rng.choice(values, len(values))) for _ in range(_RESAMPLES)]
    lowers, uppers = np.nanquantile(resamples, [0.025, 0.975], axis=0)
    table = pd.DataFrame({"variable": varied})
    for name, value, lower, upper in zip(
        ("prcc", "srrc", "r_squared"), rank_effects(values), lowers, uppers, strict=True
    ):
        table[[name, f"{name}_lower", f"{name}_upper"]] = np.transpose([value, lower, upper])
    table[["lowest", "highest"]] = ranges.loc[varied].to_numpy()
    table[["lowest_in_data", "highest_in_data"]] = in_data.loc[varied].to_numpy()
    table["outside_data"] = table.eval("lowest < lowest_in_data or highest > highest_in_data")
    return table.sort_values("prcc", key=abs, ascending=False)


def _hypercube(ranges: pd.DataFrame, points: int, rng: np.random.Generator) -> pd.DataFrame:
    """A point without r1 < r2 is mirrored, and dropped if it then leaves the ranges."""
    unit = pd.DataFrame(
        stats.qmc.LatinHypercube(len(ranges), rng=rng).random(points), columns=ranges.index
    )
    unit[list(SWITCHES)] = unit[list(SWITCHES)].round()
    games = ranges["min"] + unit * (ranges["max"] - ranges["min"])
    games[["r1", "r2"]] = np.sort(games[["r1", "r2"]], axis=1)
    games = games[((games >= ranges["min"] - 1e-12) & (games <= ranges["max"] + 1e-12)).all(axis=1)]
    if len(games) < points / 2:
        raise StudyError("sensitivity.ranges: r1 must mostly lie below r2.")
    return games


def rank_effects(values: Floats) -> Floats:
    """Of each column on the last: partial rank correlations, standardised rank slopes, and R^2."""
    with np.errstate(invalid="ignore"):
        correlation = np.corrcoef(stats.rankdata(values, axis=0).T)
    if np.isnan(correlation).any():
        return np.full((3, len(correlation) - 1), np.nan)
    precision, with_output = np.linalg.pinv(correlation[:-1, :-1]), correlation[-1, :-1]
    slopes = precision @ with_output
    r_squared = min(slopes @ with_output, 1)
    partial = slopes / np.sqrt(slopes**2 + max(1 - r_squared, 1e-12) * precision.diagonal())
    return np.array([partial, slopes, np.full(len(slopes), r_squared)])
