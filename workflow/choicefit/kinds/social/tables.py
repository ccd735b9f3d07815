"""The tables of a social-learning study."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from choicefit.comparison.two_samples import holm
from choicefit.kinds.social.measures import Pair
from choicefit.kinds.social.schema import SocialStudy
from choicefit.study.labels import in_order_of_conditions

BENCHMARKS = {"own": "own experience", "combined": "own experience and the demonstrator's best"}


def social_tables(
    study: SocialStudy, participants: pd.DataFrame, demonstrators: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    arms, timing = study.task.arms, study.watching
    pairs = list(Pair.each(participants, demonstrators, timing))
    table = pd.DataFrame(
        pair.identity
        | {"switch_trial": pair.switch, "first_chance": pair.switch == timing.earliest_switch}
        | {"n_watched": len(pair.watched), "n_alone": len(pair.alone)}
        | {
            f"exploration_{name}": pair.exploration(len(arms), combined=name == "combined")
            for name in BENCHMARKS
        }
        for pair in pairs
    ).astype({"switch_trial": "Int64"})
    paid = pd.concat([participants, demonstrators]).groupby("choice")["reward"].mean()
    board = {
        "arm": arms,
        "mean_reward": study.task.means or paid.reindex(range(1, len(arms) + 1)).to_numpy(),
    }

    def by_pair(parts: list[pd.DataFrame]) -> pd.DataFrame:
        return pd.concat(parts, keys=table["participant"]).reset_index("participant")

    return {
        "pairs": table,
        "independence": independence_table(table),
        **exploration_tables(table),
        "pair_curves": by_pair([pair.curves(timing.lead) for pair in pairs]),
        "choice_maps": by_pair(
            [pd.DataFrame(board).join(pair.choice_shares(len(arms))) for pair in pairs]
        ),
    }


def by_condition(pairs: pd.DataFrame) -> dict[str, pd.DataFrame]:
    groups = {str(name): own for name, own in pairs.groupby("condition")}
    return {name: groups[name] for name in in_order_of_conditions(groups)}


def independence_table(pairs: pd.DataFrame) -> pd.DataFrame:
    """Those who never switch count in the share, and as the latest in the median."""
    rows = [
        [
            *(condition, len(own), own["first_chance"].sum(), own["first_chance"].mean()),
            *(
                own["switch_trial"].isna().sum(),
                own["switch_trial"].astype(float).fillna(np.inf).median(),
            ),
        ]
        for condition, own in by_condition(pairs).items()
    ]
    columns = [
        "condition",
        "n",
        "n_first_chance",
        "share_first_chance",
        "n_never",
        "median_switch_trial",
    ]
    return pd.DataFrame(rows, columns=columns).replace({"median_switch_trial": {np.inf: np.nan}})


def exploration_tables(pairs: pd.DataFrame) -> dict[str, pd.DataFrame]:
    medians, tests, groups = [], [], by_condition(pairs)
    for benchmark in BENCHMARKS:
        rates = {name: own[f"exploration_{benchmark}"].dropna() for name, own in groups.items()}
        medians += [
            [benchmark, name, len(own), *own.quantile([0.5, 0.25, 0.75])]
            for name, own in rates.items()
        ]
        tests += [
            [benchmark, a, b, *rank_sum(rates[a], rates[b])] for a, b in combinations(rates, 2)
        ]
    table = pd.DataFrame(tests, columns=["benchmark", "first", "second", "W", "p"]).astype(
        {"p": float}
    )
    return {
        "exploration": pd.DataFrame(
            medians,
            columns=["benchmark", "condition", "n", "median", "lower_quartile", "upper_quartile"],
        ),
        "exploration_tests": table.assign(p_holm=table.groupby("benchmark")["p"].transform(holm)),
    }


def rank_sum(first: pd.Series, second: pd.Series) -> tuple[float, float]:
    """W and p, which is exact under 50 a group without ties."""
    if first.empty or second.empty:
        return np.nan, np.nan
    is_exact = max(len(first), len(second)) < 50 and pd.concat([first, second]).is_unique
    test = stats.mannwhitneyu(first, second, method="exact" if is_exact else "asymptotic")
    return float(test.statistic), float(test.pvalue)
