"""WBIC and the evidence of each model, through the same tempering and checks as a bandit's."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from choicefit.comparison.fits import fits_table
from choicefit.fitting.density import Density, wbic_power
from choicefit.fitting.fit import score
from choicefit.fitting.peaks import lone_peak
from choicefit.fitting.records import TemperedFit
from choicefit.kinds.cooperation.counts import Counts
from choicefit.kinds.cooperation.schema import CooperationStudy
from choicefit.stan.run import Variables
from choicefit.study.effort import Effort
from choicefit.study.priors import Normal


@dataclass(frozen=True)
class _Regression:
    data: Variables
    priors: dict[str, Normal]

    @property
    def theta_sources(self) -> list[str]:
        return list(self.priors)

    def stan_data(self, model: object) -> Variables:
        return self.data


def fit_counts(
    program: Path, cells: Counts, n_decisions: int, prior_sd: float, effort: Effort, seed: int
) -> TemperedFit:
    """`n_decisions` is the whole model's. Its parts share no term, so their scores add up."""
    x = cells.x @ cells.standardiser()
    data = {
        "N": len(x),
        "K": x.shape[1],
        "X": x,
        "cooperated": cells.cooperated,
        "decisions": cells.decisions,
    }
    regression = _Regression(
        data, dict.fromkeys(cells.names, Normal(dist="normal", mean=0, sd=prior_sd))
    )
    density, power = Density(program, regression, regression), wbic_power(n_decisions)
    rng = np.random.default_rng(seed)
    return score(density, regression.priors, power, lone_peak(density, power), effort, rng)[0]


def bayesian_table(program: Path, study: CooperationStudy, decisions: pd.DataFrame) -> pd.DataFrame:
    """A model with shrinkage has no rows: its prior is tuned to the data."""
    fits, counts = {}, {}
    for model in study.models:
        if model.shrinkage:
            continue
        for part, cells in Counts.by_part(model, decisions).items():
            fits[part, model.name] = fit_counts(
                program, cells, len(decisions), study.prior_sd, study.fitting, study.seed
            )
            counts[part] = int(cells.decisions.sum())
    if not fits:
        return pd.DataFrame()
    table = fits_table(fits, counts, study.fitting).drop(columns=["map_log_posterior", "n_peaks"])
    return table.rename(columns={"participant": "part", "n_trials": "decisions"})
