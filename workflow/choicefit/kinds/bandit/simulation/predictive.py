"""Posterior predictive checks: each person plays their own design again, from their own draws."""

import warnings
from collections.abc import Hashable, Iterable, Mapping

import numpy as np
import pandas as pd

from choicefit.arrays import Floats
from choicefit.fitting.records import FEW_DRAWS
from choicefit.kinds.bandit.simulation import behaviour
from choicefit.kinds.bandit.simulation.design import TaskDesign
from choicefit.kinds.bandit.simulation.pictures import grouped_means
from choicefit.kinds.bandit.study.simulating import Picture
from choicefit.kinds.bandit.study.submodel import SubModel

_ENDS = [0.025, 0.975]
_COLUMNS = ["observed", "predicted", "lower", "upper", "outside"]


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
        by_person[who] = _against(observed.columns, np.vstack([observed, predicted]))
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
    return pd.DataFrame(rows, columns=["picture", "x", "line", *_COLUMNS])


class _GroupMeans:
    """Kept as running sums, so that memory does not grow with the people."""

    def __init__(self) -> None:
        self._totals: dict[Hashable, Floats] = {}

    def add(self, observed: pd.DataFrame, predicted: pd.DataFrame) -> None:
        """Both have the same columns."""
        both = np.vstack([observed.to_numpy(float), predicted.to_numpy(float)]).T
        is_known = ~np.isnan(both)
        sums_and_counts = np.stack([np.nan_to_num(both), is_known], axis=1)
        counts = is_known[:, 0] & is_known[:, 1:].any(axis=1)
        for name, own in zip(observed.columns[counts], sums_and_counts[counts], strict=True):
            self._totals[name] = self._totals.get(name, 0) + own

    def table(self) -> pd.DataFrame:
        means = [sums / np.where(counts, counts, np.nan) for sums, counts in self._totals.values()]
        names = pd.Index(list(self._totals), tupleize_cols=False)
        return _against(names, np.reshape(means, (-1, 1 + FEW_DRAWS)).T)


def _against(names: pd.Index, values: Floats) -> pd.DataFrame:
    """The first row was observed, and the others predicted."""
    observed, predicted = values[0], values[1:]
    with warnings.catch_warnings(action="ignore"):  # nobody may have had an occasion for a measure
        (lower, upper), mean = (
            np.nanquantile(predicted, _ENDS, axis=0).reshape(2, -1),
            np.nanmean(predicted, axis=0),
        )
    is_outside = (observed < lower - 1e-9) | (observed > upper + 1e-9)
    return pd.DataFrame(
        dict(zip(_COLUMNS, [observed, mean, lower, upper, is_outside], strict=True)), names
    )
