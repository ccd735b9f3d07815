"""Which models do people follow in each condition?"""

from itertools import combinations

import numpy as np
import pandas as pd

from choicefit.comparison.group_selection import frequency_influence, select_for_group
from choicefit.comparison.ranking import WinningRule, differences, support
from choicefit.study.labels import in_order_of_conditions

Identities = dict[str, tuple[str, str]]


def with_conditions(table: pd.DataFrame, identities: Identities) -> pd.DataFrame:
    """Parts a fit's key in the participant column into its id and its condition."""
    if not identities or "participant" not in table:
        return table
    keys = table["participant"].astype(str)
    ids = keys.map({key: who for key, (who, _) in identities.items()})
    table = table.assign(participant=ids.fillna(keys).astype(str))
    conditions = keys.map({key: condition for key, (_, condition) in identities.items()})
    table.insert(table.columns.get_loc("participant") + 1, "condition", conditions.astype("str"))
    return table


def _by_condition(table: pd.DataFrame, identities: Identities) -> dict[str, pd.DataFrame]:
    """From rows indexed by key, to rows indexed by id."""
    groups = {str(name): rows for name, rows in table.groupby(lambda key: identities[key][1])}
    return {
        name: groups[name].rename(lambda key: identities[key][0])
        for name in in_order_of_conditions(groups)
    }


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
