"""The social-learning analyses, against cases worked by hand."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import stats

from choicefit.errors import DataError
from choicefit.examples.social import write_social_example
from choicefit.files import PROJECT
from choicefit.kinds.social.measures import loess
from choicefit.kinds.social.pairs import read_pairs
from choicefit.kinds.social.schema import SocialStudy
from choicefit.kinds.social.tables import exploration_tables, rank_sum, social_tables
from choicefit.pipeline.prune import prune
from helpers import run_file, undocumented

KEYS = {
    **{"kind": "social_learning", "name": "small", "data": {"path": "own.csv"}},
    **{"demonstrators": {"path": "shown.csv"}, "watching": {"lead": 2, "earliest_switch": 4}},
    "task": {"arms": 3, "grid": [[3, 1], [None, 2]]},
}
SHOWN = "participant,trial,choice,reward\nd,1,1,99\nd,2,1,99\nd,3,2,8\nd,4,3,5\nd,5,2,6\nd,6,3,99\n"
OWN = """\
participant,pair,condition,trial,phase,choice,reward
p,d,a,1,watching,,
p,d,a,2,Watching,3,
p,d,a,3,watching,,
p,d,a,4,alone,1,4
p,d,a,5,alone,3,4
p,d,a,6,alone,1,10
p,d,a,7,alone,,
p,d,a,8,alone,2,1
p,d,a,9,alone,1,0
never,d,$b_1$,1,watching,,
never,d,$b_1$,2,watching,,
"""


def analysed(folder, own=OWN, shown=SHOWN, **changes):
    (folder / "own.csv").write_text(own)
    (folder / "shown.csv").write_text(shown)
    study = SocialStudy.model_validate(KEYS | changes)
    pairs = read_pairs(study)
    return social_tables(study, pairs.participants, pairs.demonstrators)


def test_one_pair_worked_by_hand(here):
    """p watches the demonstrator's trials 3 to 5, whose best arm is 2, with a mean of 7.

    trial  choice  own best   combined best
    4      1       none yet   2            explores
    5      3       1          2            explores in both
    6      1       1 and 3    2            explores only in the combined
    8      2       1          1 and 2      explores only in the own
    9      1       1          1
    """
    tables = analysed(here)
    never, p = tables["pairs"].itertuples()
    assert (p.switch_trial, p.first_chance, p.n_watched, p.n_alone) == (4, True, 3, 5)
    assert (p.exploration_own, p.exploration_combined) == (2 / 4, 3 / 5)
    assert pd.isna([never.switch_trial, never.exploration_own]).all()
    assert tables["independence"][["n", "n_first_chance", "n_never"]].to_numpy().tolist() == [
        [1, 0, 1],
        [1, 1, 0],
    ]
    maps, curves = (
        tables[name].query("participant == 'p'") for name in ("choice_maps", "pair_curves")
    )
    assert maps.demonstrator_share.tolist() == [0, 2 / 3, 1 / 3]
    assert maps.participant_share.tolist() == [3 / 5, 1 / 5, 1 / 5]
    assert maps.mean_reward.tolist() == [212 / 5, 5, 36]
    assert curves.trial[curves.player == "participant"].tolist() == [6, 7, 8, 10, 11]


def test_the_order_of_rows_does_not_matter(here):
    header, *rows = OWN.splitlines()
    clean, reordered = (
        analysed(here),
        analysed(here, "\n".join([header.upper(), *rows[::-1]]).replace(",", ";")),
    )
    assert all(clean[name].equals(reordered[name]) for name in clean)


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("never,d,", "never,e,", 'line 11: "never" has no demonstrator'),
        ("p,d,a,5", "p,d,b,5", 'line 6: "p" is in two conditions'),
        ("7,alone", "7,watching", 'line 8: "p" watches after the switch'),
        ("3,watching", "3,alone", "plays alone before trial 4"),
        (
            "4,alone,1,4\np,d,a,5,alone",
            "4,watching,,\np,d,a,5,watching",
            "after the demonstrator's last",
        ),
        ("a,5,", "a,4,", "repeats a trial"),
        ("a,1,", "a,0,", "count from 1"),
        ("p,d,a,4,alone,1,4\n", "", "the switch cannot be dated"),
        ("4,alone", "4,solo", "is neither watching nor alone"),
        ("4,alone,1", "4,alone,9", "is not one of the arms"),
    ],
)
def test_faulty_pairs(here, right, wrong, words):
    with pytest.raises(DataError, match=words):
        analysed(here, OWN.replace(right, wrong))


def test_the_supplements_shares_of_first_chance_switchers(here):
    rows = [
        f"{condition}{who},d,{condition},{16 if who < early else 17 + who},alone,1,1"
        for condition, (early, size) in {"a": (38, 62), "b": (31, 62), "c": (44, 61)}.items()
        for who in range(size)
    ]
    shown = SHOWN + "".join(f"d,{trial},1,1\n" for trial in range(7, 101))
    tables = analysed(here, "\n".join([OWN.splitlines()[0], *rows]), shown, watching={})
    assert [f"{share:.1%}" for share in tables["independence"].share_first_chance] == [
        "61.3%",
        "50.0%",
        "72.1%",
    ]


def test_the_rank_sum_test_with_ties():
    rng = np.random.default_rng(1)
    a, b = rng.integers(0, 8, 20), rng.integers(2, 9, 25)
    w = (a[:, None] > b).sum() + (a[:, None] == b).sum() / 2
    ties = np.bincount(np.r_[a, b])
    sd = np.sqrt(20 * 25 / 12 * (46 - (ties**3 - ties).sum() / (45 * 44)))
    assert rank_sum(pd.Series(a), pd.Series(b)) == pytest.approx(
        (w, 2 * stats.norm.sf((abs(w - 250) - 0.5) / sd))
    )


def test_the_rank_sum_test_is_exact_for_small_groups():
    ranks = [1, 2, 3, 5, 6, 8, 9, 11, 14]
    others = sorted(set(range(1, 19)) - set(ranks))
    as_extreme = np.mean([sum(each) <= sum(ranks) for each in combinations(range(1, 19), 9)])
    assert rank_sum(pd.Series(ranks), pd.Series(others)) == pytest.approx(
        (sum(ranks) - 45, 2 * as_extreme)
    )


def test_loess_equals_weighted_lines():
    rng = np.random.default_rng(2)
    x = np.sort(rng.choice(100, 61, replace=False)).astype(float)
    y, expected = np.sin(x / 20) + rng.normal(size=61), []
    for at in x:
        distance = np.abs(x - at)
        weights = np.maximum(1 - (distance / np.sort(distance)[44]) ** 3, 0) ** 3
        expected.append(np.polyval(np.polyfit(x, y, 1, w=np.sqrt(weights)), at))
    assert loess(pd.Series(x), pd.Series(y)) == pytest.approx(expected)


def test_false_alarms_come_at_the_nominal_rate(monkeypatch):
    monkeypatch.setattr("gc.collect", lambda: 0)  # statsmodels calls it with every adjustment
    rng, alarms = np.random.default_rng(3), []
    for _ in range(500):
        rates = rng.binomial(70, rng.beta(2, 3, (185, 2))) / 70
        pairs = pd.DataFrame(rates, columns=["exploration_own", "exploration_combined"])
        tests = exploration_tables(pairs.assign(condition=np.arange(185) % 3))["exploration_tests"]
        alarms += [
            [(own.p < 0.05).mean(), (own.p_holm < 0.05).any()]
            for _, own in tests.groupby("benchmark")
        ]
    assert np.mean(alarms, axis=0) == pytest.approx([0.05, 0.045], abs=0.015)


def test_the_example_comes_from_its_command_and_shows_its_planted_difference(tmp_path, monkeypatch):
    write_social_example(tmp_path)
    for path in tmp_path.iterdir():
        assert path.read_bytes() == (PROJECT / "data" / path.name).read_bytes()
    monkeypatch.chdir(PROJECT)
    study = SocialStudy.model_validate(
        yaml.safe_load((PROJECT / "config/social_learning.yaml").read_text())
    )
    pairs = read_pairs(study)
    tables = social_tables(study, pairs.participants, pairs.demonstrators)
    assert tables["independence"].n.tolist() == [61, 62, 62]
    assert tables["exploration_tests"].p_holm[1] < 0.01  # the lowest bonus against the highest
    assert tables["exploration"]["median"][:3].is_monotonic_increasing


def test_a_whole_run(here):
    analysed(here)
    (here / "study.yaml").write_text(yaml.safe_dump(KEYS))
    assert run_file(here, "study.yaml").returncode == 0
    assert "Dropped 0" in prune()
    assert len(list(here.glob("results/small/figures/*.pdf"))) == 6
    assert "1 never switched" in (here / "results/small/report.html").read_text()
    assert undocumented(here, "social-learning") == []
