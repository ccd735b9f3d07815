"""A model's decisions, counted in the cells that its predictors tell apart."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from formulaic import model_matrix
from formulaic.errors import FormulaicError

from choicefit.arrays import Floats, Mask
from choicefit.errors import StudyError
from choicefit.files import digest
from choicefit.kinds.cooperation.fewa import observed_leads
from choicefit.kinds.cooperation.schema import GameModel, predictors_in


def with_period_zero(decisions: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Fair coins for the moves before period 1, and fEWA's attractions from them on."""
    table, lags = decisions.copy(), ["my_previous", "other_previous"]
    for structure, rows in table[table["period"] == 1].groupby("structure"):
        rng = np.random.default_rng([seed, int(digest(structure), 16)])
        table.loc[rows.index, lags] = rng.integers(2, size=(len(rows), 2)).astype(float)
    return table.assign(attraction=observed_leads(table).round(12))


def terms(formula: str, rows: pd.DataFrame) -> pd.DataFrame:
    try:
        with np.errstate(all="raise"):
            return pd.DataFrame(
                model_matrix(formula, rows, context={}, na_action="raise"), dtype=float
            )
    except (FormulaicError, ValueError) as error:
        raise StudyError(f"the formula {formula} cannot be worked out: {error}") from None


@dataclass(frozen=True)
class Counts:
    """Binomial counts: a row for each cell."""

    names: list[str]
    """Of the terms."""
    x: Floats
    cooperated: Floats
    decisions: Floats
    labels: pd.DataFrame
    """Each cell's structure, its study, and whether it is of period 1."""

    @classmethod
    def by_part(cls, model: GameModel, decisions: pd.DataFrame) -> dict[str, Self]:
        table = decisions.assign(is_first=decisions["period"] == 1)
        labels = ["structure", "study", "is_first"]
        parts = {}
        for part, formula in model.parts.items():
            rows = table if part == "all" else table[table["is_first"] == (part == "first")]
            used = ["attraction"] if model.fewa else predictors_in(formula)
            cells = rows.groupby([*labels, *used])["cooperated"].agg(["sum", "size"]).reset_index()
            x = terms(formula, cells)
            cooperated, counts = cells[["sum", "size"]].to_numpy(float).T
            parts[part] = cls(list(x.columns), x.to_numpy(), cooperated, counts, cells[labels])
        return parts

    def subset(self, kept: Mask) -> Self:
        return type(self)(
            self.names, self.x[kept], self.cooperated[kept], self.decisions[kept], self.labels[kept]
        )

    def log_liks(self, logit: Floats) -> Floats:
        return np.asarray(self.cooperated * logit - self.decisions * np.logaddexp(0, logit))

    def standardiser(self) -> Floats:
        """x times this has terms of unit sd, or 0, centred if there is an intercept."""
        is_intercept = np.array(self.names) == "Intercept"
        is_centred = ~is_intercept & is_intercept.any()
        mean = np.where(is_centred, np.average(self.x, axis=0, weights=self.decisions), 0)
        sd = np.sqrt(np.average((self.x - mean) ** 2, axis=0, weights=self.decisions))
        scale = 1 / np.where(sd > 1e-12, sd, np.inf)
        return np.asarray((np.eye(len(scale)) - np.outer(is_intercept, mean)) * scale)
