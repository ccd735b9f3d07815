"""The three tests, each on games that the model was not fitted to."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from choicefit.arrays import Floats
from choicefit.comparison.two_samples import Difference
from choicefit.kinds.cooperation.counts import Counts
from choicefit.kinds.cooperation.regression import coefficients
from choicefit.kinds.cooperation.schema import GameModel, Simulation
from choicefit.kinds.cooperation.simulate import series


@dataclass(frozen=True)
class Folds:
    """One model, fitted once for each structure without that structure, or without its study."""

    model: GameModel
    structures: pd.DataFrame
    cells: dict[str, Counts]
    by_part: dict[str, Floats]
    """A row of coefficients for each structure."""

    @classmethod
    def of(
        cls, model: GameModel, cells: dict[str, Counts], structures: pd.DataFrame, left_out: str
    ) -> Self:
        fold_of, by_part = structures.reset_index()[left_out], {}
        for part, own in cells.items():
            fits = {
                fold: coefficients(
                    own.subset((own.labels[left_out] != fold).to_numpy()), model.shrinkage
                )
                for fold in fold_of.unique()
            }
            by_part[part] = np.array([fits[fold] for fold in fold_of])
        return cls(model, structures, cells, by_part)

    def next_action(self) -> pd.DataFrame:
        """By structure: the accuracy and the summed log-likelihood, in period 1 and later."""
        parts = []
        for part, own in self.cells.items():
            rows = self.structures.index.get_indexer(own.labels["structure"])
            logit = (own.x * self.by_part[part][rows]).sum(axis=1)
            right = np.where(logit > 0, own.cooperated, own.decisions - own.cooperated)
            parts.append(
                own.labels.assign(right=right, n=own.decisions, log_lik=own.log_liks(logit))
            )
        table = pd.concat(parts)
        span = table["is_first"].map({True: "first", False: "later"}).to_numpy()
        sums = table.groupby(["structure", span])[["right", "n", "log_lik"]].sum().unstack()
        accuracy = (sums["right"] / sums["n"]).add_prefix("accuracy_")
        return accuracy.join(sums["log_lik"].add_prefix("log_lik_"))

    def series(self, observed: pd.DataFrame, settings: Simulation, seed: int) -> pd.DataFrame:
        """`observed` has a row for each structure and period."""
        predicted = series(self.model, self.by_part, self.structures, settings, seed)
        rows = self.structures.index.get_indexer(observed["structure"])
        return observed.assign(predicted=predicted[rows, observed["period"] - 1])


def observed_series(
    decisions: pd.DataFrame, structures: pd.DataFrame, periods: int
) -> pd.DataFrame:
    groups = decisions[decisions["period"] <= periods].groupby(["structure", "period"])[
        "cooperated"
    ]
    return groups.agg(decisions="size", observed="mean").loc[structures.index].reset_index()


def paired_values(
    table: pd.DataFrame, structures: pd.DataFrame
) -> dict[str, tuple[pd.Series, pd.Series]]:
    """Observed and predicted, for the series and for each structure's average."""
    points = table.set_index(["structure", "period"])
    averages = points["predicted"].groupby("structure").mean()[structures.index]
    return {
        "series": (points["observed"], points["predicted"]),
        "average": (structures["cooperation"], averages),
    }


def aggregate_scores(table: pd.DataFrame, structures: pd.DataFrame) -> dict[str, float]:
    scores = {}
    for test, (observed, predicted) in paired_values(table, structures).items():
        scores[f"rmse_{test}"] = np.sqrt(((observed - predicted) ** 2).mean())
        scores[f"correlation_{test}"] = pd.concat([observed, predicted], axis=1).corr().iloc[0, 1]
    return scores


def _squared_errors(table: pd.DataFrame, structures: pd.DataFrame) -> dict[str, pd.Series]:
    """The periods of one structure err together, so the test of the series is over structures."""
    errors = {test: (a - b) ** 2 for test, (a, b) in paired_values(table, structures).items()}
    return {"series_by_structure": errors["series"].groupby("structure").mean()} | errors


def tests_table(by_model: dict[str, pd.DataFrame], structures: pd.DataFrame) -> pd.DataFrame:
    """Paired t-tests of each model's squared errors, less the first model's."""
    errors = {name: _squared_errors(table, structures) for name, table in by_model.items()}
    reference, *others = errors
    rows = [
        {"model": name, "test": test, "n": len(own)}
        | Difference.of_pairs(own, errors[reference][test]).as_columns()
        for name in others
        for test, own in errors[name].items()
    ]
    return pd.DataFrame(
        rows, columns=["model", "test", "n", "difference", "lower", "upper", "t", "df", "p"]
    )
