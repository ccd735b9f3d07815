"""Conditions and offered arms: reading them, and the tests between conditions."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats import weightstats

import oracle
from choicefit.comparison.two_samples import Difference, holm
from choicefit.errors import DataError
from choicefit.kinds.bandit.tables.conditions import frequency_differences
from helpers import CHANCE, TYPICAL, read, run, simulated_table, table, undocumented

PLAIN = [{"name": "plain", "free": ["alpha", "beta"]}]
DESIGNS = {"independent": range(20, 45), "paired": range(20)}


@pytest.mark.parametrize("shift", [0, 0.3, -1.5])
def test_two_groups_against_scipy_and_statsmodels(shift):
    rng = np.random.default_rng(1)
    a, b = pd.Series(rng.normal(shift, 1, 185)), pd.Series(rng.normal(0, 1.6, 91), range(200, 291))
    ours, welch = Difference.of_groups(a, b).as_columns(), stats.ttest_ind(a, b, equal_var=False)
    assert [ours[k] for k in ("t", "df", "p", "lower", "upper")] == pytest.approx(
        [welch.statistic, welch.df, welch.pvalue, *welch.confidence_interval()]
    )
    student, scale = stats.ttest_ind(a, b), np.sqrt(1 / 185 + 1 / 91)
    assert ours["d"] == pytest.approx(scale * student.statistic)
    bound = 0.4 * (a.mean() - b.mean()) / ours["d"]
    assert Difference.of_groups(a, b).equivalence_p(0.4) == pytest.approx(
        weightstats.ttost_ind(a, b, -bound, bound, usevar="unequal")[0]
    )


def test_pairs_against_scipy():
    a, b = np.random.default_rng(2).normal(size=(2, 15))
    ours, paired = (
        Difference.of_pairs(pd.Series(a), pd.Series(b)[::-1]).as_columns(),
        stats.ttest_rel(a, b),
    )
    assert [ours["p"], ours["lower"], ours["upper"]] == pytest.approx(
        [paired.pvalue, *paired.confidence_interval()]
    )


def test_holm_worked_by_hand():
    p = pd.Series([0.04, 0.001, np.nan, 0.03, 0.6])
    assert holm(p).tolist() == pytest.approx([0.09, 0.004, np.nan, 0.09, 0.6], nan_ok=True)


@pytest.mark.parametrize(("sd", "shift"), [(1, 0), (3, 0), (3, 2), (0.3, 1)])
def test_the_interval_of_d_covers_at_its_rate_whatever_the_variances(sd, shift):
    rng, covered = np.random.default_rng(3), []
    true_d = shift / np.sqrt((11 * sd**2 + 99) / 110)
    for _ in range(1000):
        few, many = pd.Series(rng.normal(shift, sd, 12)), pd.Series(rng.normal(0, 1, 100))
        ours = Difference.of_groups(few, many).as_columns()
        covered.append(ours["d_lower"] < true_d < ours["d_upper"])
    assert 0.93 < np.mean(covered) < 0.975


def frequencies(rng, second_ids, second_share):
    own, scores, identities = rng.random(45), {}, {}
    for condition, ids, share in [("a", range(20), 0.3), ("b", second_ids, second_share)]:
        for who in ids:
            scores[f"{who}{condition}"] = [rng.normal(-3 if own[who] < share else 3, 6**0.5), 0]
            identities[f"{who}{condition}"] = (str(who), condition)
    return frequency_differences(pd.DataFrame(scores).T, identities).iloc[0]


@pytest.mark.parametrize("design", ["independent", "paired"])
def test_model_frequencies(design):
    rng = np.random.default_rng(4)
    same, other = (
        [frequencies(rng, DESIGNS[design], share) for _ in range(n)]
        for share, n in [(0.3, 300), (0.95, 30)]
    )
    assert np.mean([row.lower < 0 < row.upper for row in same]) > 0.92
    assert np.mean([row.upper < 0 for row in other]) > 0.8


def two_conditions(second_ids, second_alpha, seed):
    rng, parts = np.random.default_rng(seed), []
    own = rng.normal(0, 0.05, 45)
    for condition, ids, alpha in [("placebo", range(20), 0.25), ("drug", second_ids, second_alpha)]:
        for who in ids[:10]:
            for block in range(6):
                theta = TYPICAL | {"alpha": alpha + own[who], "beta": 8}
                choice, reward = oracle.play(
                    theta, [0.5, 0.9, 1.2], 12, rng.integers(2**31), sd=0.4
                )
                keys = {"participant": f"p{who}", "visit": condition, "block": block}
                parts.append(
                    pd.DataFrame(keys | {"trial": range(12), "choice": choice, "reward": reward})
                )
    pd.concat(parts).to_csv("trials.csv")
    return {"data__columns": {"condition": "visit"}, "task__reset_between_blocks": True}


@pytest.mark.parametrize("design", [pytest.param("independent", marks=pytest.mark.slow), "paired"])
def test_a_planted_difference_is_found(here, design):
    shown = run(here, models=PLAIN, **two_conditions(DESIGNS[design], 0.6, seed=1)).stdout
    alpha = table(here, "condition_parameters").iloc[0]
    assert (alpha.parameter, alpha["first"], alpha.design) == ("alpha", "drug", design)
    assert 0.1 < alpha.lower < 0.35 < alpha.upper + 0.05
    assert table(here, "model_comparison").n_participants[0] == (10 if design == "paired" else 20)
    assert table(here, "fits").groupby("condition").size().tolist() == [10, 10]
    assert "condition" in table(here, "trial_values")
    assert undocumented(here, "results") == []
    assert design in shown


def test_conditions_are_split_whatever_their_letter_case(here):
    trials = simulated_table(["a", "b"]).assign(
        participant="p", visit=["Drug"] * 39 + [" drug"] + ["none"] * 40
    )
    trials.to_csv("trials.csv")
    dataset = read(data__columns={"condition": "visit"})
    assert list(dataset.identities.values()) == [("p", "Drug"), ("p", "none")]
    assert [each.reward.tolist() for each in dataset.participants.values()] == [
        trials.reward[:40].tolist(),
        trials.reward[40:].tolist(),
    ]
    trials[:40].drop(columns=["participant", "visit"]).to_csv("p_drug.csv")
    named = read(data={"path": "p_*.csv", "participant_from_file_name": "{id}_{condition}"})
    assert list(named.identities.values()) == [("p", "drug")]
    trials.assign(visit=["x"] * 79 + [""]).to_csv("trials.csv")
    with pytest.raises(DataError, match='line 81: condition "" is blank'):
        read(data__columns={"condition": "visit"})


def test_offered_arms(here):
    rows = "participant,trial,left,right,choice,reward\n"
    rows += "p,1,a,B,b,1\np,2,c,a,a,0\np,3,,c,c,1\np,4,,,,\np,5,b,c,{},1\n"
    keys = {"task__arms": ["a", "b", "c"], "data__columns": {"offered": ["left", "right"]}}
    (here / "trials.csv").write_text(rows.format("c"))
    trials = read(**keys).participants["p"]
    assert trials.offered.tolist() == [[2, 1], [3, 1], [3, 0], [3, 2]]
    assert trials.scored.tolist() == [1, 1, 0, 1]
    run(here, models=[CHANCE], **keys)
    assert table(here, "fits").wbic[0] == pytest.approx(3 * np.log(2))
    assert not table(here, "participants").better_than_chance[0]
    (here / "trials.csv").write_text(rows.format("a"))
    with pytest.raises(DataError, match="line 6: the chosen arm is in none"):
        read(**keys)
