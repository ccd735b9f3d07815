"""Do parameters, or the models' frequencies, differ between conditions?"""

from itertools import combinations

import numpy as np
import pandas as pd

from choicefit.comparison.group_selection import frequency_influence, select_for_group
from choicefit.comparison.ranking import WinningRule, differences, support
from choicefit.comparison.two_samples import Difference, holm
from choicefit.reading.groups import by_id

Identities = dict[str, tuple[str, str]]
_UNEQUAL_TRIALS = 1.25


def with_conditions(table: pd.DataFrame, identities: Identities) -> pd.DataFrame:
    """Parts a fit's key in the participant column into its id and its condition."""
    if not identities or "participant" not in table:
        return table
    keys = table["participant"].astype(str)
    table = table.assign(
        participant=keys.replace({key: who for key, (who, _) in identities.items()})
    )
    conditions = keys.map({key: condition for key, (_, condition) in identities.items()})
    table.insert(table.columns.get_loc("participant") + 1, "condition", conditions.astype("str"))
    return table


def _by_condition(table: pd.DataFrame, identities: Identities) -> dict[str, pd.DataFrame]:
    """From rows indexed by key, to rows indexed by id."""
    groups = table.groupby(lambda key: identities[key][1])
    return by_id({str(name): rows.rename(lambda key: identities[key][0]) for name, rows in groups})


def models_by_condition(
    scores: pd.DataFrame, errors: pd.DataFrame, identities: Identities, seed: int, rule: WinningRule
) -> pd.DataFrame:
    columns = ["condition", "model", "n_participants", "sum", "delta", "delta_se", "rank"]
    columns += ["n_best", "win_share", "expected_frequency", "pxp"]
    own_errors = _by_condition(errors, identities)
    parts = [
        differences(own, own_errors[condition], rule)
        .join(support(own, seed, rule))
        .assign(condition=condition, model=own.columns, n_participants=len(own))[columns]
        for condition, own in _by_condition(scores, identities).items()
    ]
    return pd.concat(parts) if parts else pd.DataFrame(columns=columns)


def frequency_differences(scores: pd.DataFrame, identities: Identities) -> pd.DataFrame:
    """Each person's influence on a frequency gives its error, paired where they did both."""
    rows = []
    fitted = {name: _Frequencies(own) for name, own in _by_condition(scores, identities).items()}
    for (first, a), (second, b) in combinations(fitted.items() if scores.shape[1] > 1 else (), 2):
        spread = (a.influence.sub(b.influence, fill_value=0) ** 2).sum()
        margin = 1.96 * np.sqrt(spread + a.prior_variance + b.prior_variance)
        for model in scores.columns:
            gap = a.expected[model] - b.expected[model]
            ends = np.clip([gap - margin[model], gap + margin[model]], -1, 1)
            rows.append([model, first, second, a.expected[model], b.expected[model], gap, *ends])
    columns = ["model", "first", "second", "frequency_first", "frequency_second"]
    return pd.DataFrame(rows, columns=[*columns, "difference", "lower", "upper"])


class _Frequencies:
    def __init__(self, scores: pd.DataFrame) -> None:
        selection = select_for_group(-scores.to_numpy())
        of_people, of_prior = frequency_influence(-scores.to_numpy(), selection)
        self.expected = pd.Series(selection.expected_frequency, scores.columns)
        self.influence = pd.DataFrame(of_people, scores.index, scores.columns)
        # The prior's counts vary as people would, so a unanimous group still has an error.
        self.prior_variance = (of_prior**2).sum(axis=0)


def parameter_differences(
    estimates: pd.DataFrame, n_trials: pd.Series, identities: Identities
) -> pd.DataFrame:
    """On the posterior medians of the fits in the index of `n_trials`."""
    usable = estimates[estimates["participant"].isin(n_trials.index)].dropna(subset="median")
    rows = []
    for (model, parameter), own in usable.groupby(["model", "parameter"], sort=False):
        own = own.set_index("participant").assign(n_trials=n_trials)
        for (first, a), (second, b) in combinations(_by_condition(own, identities).items(), 2):
            difference = Difference.of(a["median"], b["median"])
            rows.append(
                {"model": model, "parameter": parameter, "first": first, "second": second}
                | {"design": difference.design, "n_first": len(a), "n_second": len(b)}
                | {"mean_first": a["median"].mean(), "mean_second": b["median"].mean()}
                | difference.as_columns()
                | {"note": _note(a, b)}
            )
    table = pd.DataFrame(rows, columns=None if rows else ["model", "parameter", "p", "note"])
    table.insert(
        table.columns.get_loc("p") + 1, "p_holm", table.groupby("model")["p"].transform(holm)
    )
    return table


def _note(first: pd.DataFrame, second: pd.DataFrame) -> str:
    fewer, more = sorted([first["n_trials"].mean(), second["n_trials"].mean()])
    notes = {
        "one condition has fewer trials, so the prior pulls harder on it": more
        > _UNEQUAL_TRIALS * fewer,
        "the prior decides most people's estimates": pd.concat([first, second])[
            "prior_decides"
        ].mean()
        > 0.5,
    }
    return "; ".join(note for note, applies in notes.items() if applies)
