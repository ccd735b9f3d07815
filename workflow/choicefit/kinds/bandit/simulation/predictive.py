"""Posterior predictive checks: each person plays their own design again, from their own draws."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from choicefit.fitting.records import FEW_DRAWS
from choicefit.kinds.bandit.simulation import behaviour
from choicefit.kinds.bandit.simulation.design import TaskDesign
from choicefit.kinds.bandit.simulation.pictures import grouped_means
from choicefit.kinds.bandit.study.simulating import Picture
from choicefit.kinds.bandit.study.submodel import SubModel

_ENDS = [0.025, 0.975]
_COLUMNS = ["observed", "predicted", "lower", "upper"]


def predictive_tables(
    model: SubModel,
    people: Iterable[tuple[str, TaskDesign, Mapping[str, list[float]]]],
    seed: int,
    pictures: Mapping[str, Picture],
    labels: Mapping[str, list[str]],
) -> dict[str, pd.DataFrame]:
    """Replicate i of the group is every person's replicate i."""
    by_person, measures, curves = {}, _GroupMeans(), _GroupMeans()
    grouped = {title: _GroupMeans() for title in pictures}
    for who, design, draws in people:
        agents = [{name: each[i] for name, each in draws.items()} for i in range(FEW_DRAWS)]
        both = design.as_played, design.played_by(model, agents, ["predictive", seed, who])
        high_above = behaviour.mean_reward(both[0])
        observed, predicted = (behaviour.measures(each, high_above) for each in both)
        by_person[who] = _against(observed.iloc[0], predicted)
        measures.add(observed, predicted)
        curves.add(*map(behaviour.learning_curves, both))
        for title, picture in pictures.items():
            observed, predicted = (
                grouped_means(picture, each, labels, high_above) for each in both
            )
            grouped[title].add(observed, predicted.reindex(columns=observed.columns))
    person_rows = pd.concat(by_person, names=["participant", "measure"]).reset_index()
    by_measure = person_rows.dropna().groupby("measure")["outside"]
    checks = measures.table().filter(list(behaviour.MEASURES), axis=0).rename_axis("measure")
    return {
        "predictive_checks": checks.assign(
            n_participants=by_measure.size(), n_outside=by_measure.sum()
        )
        .astype({"n_participants": "Int64", "n_outside": "Int64"})
        .reset_index(),
        "predictive_people": person_rows,
        "predictive_curve": curves.table().sort_index().rename_axis("trial").reset_index(),
    } | ({"predictive_pictures": _pictures_table(grouped)} if pictures else {})


def _pictures_table(grouped: Mapping[str, "_GroupMeans"]) -> pd.DataFrame:
    rows = [
        [title, *cell[2:], *values]
        for title, means in grouped.items()
        for cell, *values in sorted(means.table().itertuples(name=None))
    ]
    return pd.DataFrame(rows, columns=["picture", "x", "line", *_COLUMNS, "outside"])


class _GroupMeans:
    """Kept as running sums, so that memory does not grow with the people."""

    def __init__(self) -> None:
        self._sums, self._counts = pd.DataFrame(), pd.DataFrame()

    def add(self, observed: pd.DataFrame, predicted: pd.DataFrame) -> None:
        both = pd.concat([observed, predicted], ignore_index=True)
        both = both.loc[:, observed.iloc[0].notna() & predicted.notna().any()]
        self._sums = self._sums.add(both.fillna(0), fill_value=0)
        self._counts = self._counts.add(both.notna().astype(float), fill_value=0)

    def table(self) -> pd.DataFrame:
        means = (self._sums / self._counts).astype(float)
        return _against(means.iloc[0], means.iloc[1:])


def _against(observed: pd.Series, predicted: pd.DataFrame) -> pd.DataFrame:
    lower, upper = predicted.quantile(_ENDS).to_numpy()
    table = pd.DataFrame(
        np.transpose([observed, predicted.mean(), lower, upper]), observed.index, _COLUMNS
    )
    return table.assign(outside=(observed < lower - 1e-9) | (observed > upper + 1e-9))
