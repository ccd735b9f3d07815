"""Pooled fits in a study: the tables, the target, the store and what follows from them."""

import math

import arviz_stats
import numpy as np
import pandas as pd
import pytest

import choicefit
from choicefit.kinds.bandit.planner import BanditPlanner
from choicefit.pooling import fit
from helpers import (
    CHANCE,
    MEANS,
    all_tables,
    planned,
    run,
    simulated_table,
    stored,
    study,
    study_keys,
    table,
    undocumented,
)

PEOPLE = [f"p{n}" for n in range(6)]
PLAIN, FORGETS = study_keys()["models"]


@pytest.fixture
def six(here):
    simulated_table(PEOPLE).to_csv("trials.csv", index=False)
    return here


def words(done):
    return " ".join(done.stdout.split())


def test_a_first_look_is_part_of_the_whole_study(six):
    keys = {"models": [PLAIN, FORGETS, CHANCE], "fitting__keep_draws": True}
    first = words(run(six, "pooled", **keys))
    assert "Winner by held-out prediction: plain" in first
    assert "The group under plain" in first
    assert not (six / "results/small/fits.csv").exists()
    scores, kept = table(six, "pooled_scores"), stored(six)
    assert scores.participant.tolist() == np.repeat(PEOPLE, 3).tolist()
    assert scores.held_out[2::3].tolist() == pytest.approx([40 * math.log(3)] * 6)
    sums = table(six, "model_comparison").set_index("model").held_out_sum
    assert sums.to_dict() == pytest.approx(scores.groupby("model").held_out.sum().to_dict())

    results = choicefit.load("results/small")
    for draws, name, row in [
        (
            results.group_draws(),
            "beta_sd",
            results.rows("pooled_group", parameter="beta", term="sd"),
        ),
        (
            results.draws("p3", stage="pooled"),
            "beta",
            results.rows("pooled_people", participant="p3", parameter="beta"),
        ),
    ]:
        assert float(draws.posterior[name].median()) == pytest.approx(
            row["median"].iloc[0], rel=0.1
        )
        assert name in arviz_stats.summary(draws, kind="stats").index

    whole = words(run(six, **keys))
    assert "WBIC" in whole.partition("Winner by held-out prediction")[2].partition("The group")[0]
    assert kept.items() <= stored(six).items()
    pd.testing.assert_frame_equal(table(six, "pooled_scores"), scores)
    assert (six / "results/small/figures/shrinkage.png").exists()
    assert undocumented(six, "results") == []
    assert planned("study.yaml", "pooled").jobs == planned("study.yaml").jobs == []


def test_only_what_is_new_is_searched_or_pooled(six):
    run(six, "pooled", models=[PLAIN])
    before = table(six, "pooled_people")

    def missing(**changes):
        workload = BanditPlanner(study(**changes)).workload
        return set(workload.peaks), set(workload.pooled)

    assert missing() == ({(who, "forgets") for who in PEOPLE}, {("forgets",)})
    simulated_table([*PEOPLE, "new"]).to_csv("trials.csv")
    assert missing(models=[PLAIN]) == ({("new", "plain")}, {("plain",)})

    simulated_table(PEOPLE[::-1]).to_csv("trials.csv")
    assert missing(models=[PLAIN]) == (set(), set())
    run(six, "pooled", models=[PLAIN])
    renamed = before.replace(dict(zip(PEOPLE, PEOPLE[::-1], strict=True)))
    renamed = renamed.sort_values("participant", kind="stable", ignore_index=True)
    pd.testing.assert_frame_equal(table(six, "pooled_people"), renamed)

    first = all_tables(six)
    run(six, "pooled", models=[PLAIN], fitting__keep_draws=True)
    assert first.items() <= all_tables(six).items()


def test_a_first_look_does_not_displace_the_last_whole_run(six):
    run(six, models=[CHANCE])
    whole = all_tables(six)
    assert (
        "has moved to results/small/.previous" in run(six, "pooled", models=[CHANCE], seed=2).stderr
    )
    run(six, models=[CHANCE], seed=2)
    assert all_tables(six, "small/.previous") == whole


def test_too_few_people_have_no_first_look(small):
    assert (
        "needs at least 5 participants. Run the whole"
        in run(small, "pooled", succeeds=False).stderr
    )


def test_a_failed_pooled_fit_leaves_the_evidence_and_each_persons_own_posterior(six, monkeypatch):
    def overflows(*_):
        raise FloatingPointError("overflow")

    keys = {"models": [PLAIN], "task__payoffs": {"means": MEANS, "sd": 0.2}}
    with monkeypatch.context() as patched:
        patched.setattr(fit, "fit_pooled", overflows)
        look = run(six, "pooled", succeeds=False, **keys)
        assert "No winner is named, because the pooled fit of plain failed" in words(look)
        assert table(six, "excluded").empty
        assert "every pooled fit failed" in look.stderr
        shown = words(run(six, **keys))
    assert (
        "ranked by the evidence, because the pooled fit of plain failed (ended by an error" in shown
    )
    assert table(six, "pooled_group")["median"].isna().all()
    own = table(six, "predictive_people")
    assert set(own.participant) == set(PEOPLE)

    assert "Winner by held-out prediction" in run(six, **keys).stdout
    assert (table(six, "predictive_people").predicted != own.predicted).any()


def test_someone_with_visits_is_held_out_whole(here):
    trials = simulated_table([f"p{n}" for n in range(11)])
    number = trials.participant.str[1:].astype(int)
    trials = trials.assign(participant=number % 6, visit=np.where(number < 6, "a", "b"))
    trials.loc[number >= 6, "choice"] = np.random.default_rng(1).integers(1, 4, 200)
    trials.to_csv("trials.csv", index=False)
    keys = {"data__columns": {"condition": "visit"}, "fitting__keep_draws": True}
    keys["parameters__beta"] = {
        "prior": {"dist": "gamma", "shape": 2, "rate": 1},
        "source": "a pilot",
    }
    own_prior = {"priors": {"beta": {"dist": "uniform", "lower": 0, "upper": 20}}}
    shown = " ".join(run(here, models=[PLAIN | own_prior, CHANCE], **keys).stdout.split())
    assert "(the logit for alpha; the logit between 0 and 20 for beta)" in shown
    assert "among people who have the same covariates and condition" in shown
    assert "a pilot" not in (here / "results/small/report.html").read_text()
    results = choicefit.load("results/small")
    beta = results.rows("pooled_levels", parameter="beta").set_index("level")
    assert beta["median"]["b"] < beta.lower["a"]
    drawn = results.group_draws("plain").posterior["beta_condition[b]"].median()
    assert float(drawn) == pytest.approx(
        results.rows("effects", parameter="beta")["median"].item(), rel=0.05
    )
    with pytest.raises(choicefit.ChoicefitError, match="no draws match"):
        results.draws(5, "plain", condition=0)  # 0 is a label, and not the want of one
    scores = results["pooled_scores"].pivot(index="participant", columns="model", values="held_out")
    assert scores.chance.tolist() == pytest.approx(np.log(3) * np.array([80] * 5 + [40]))
    assert results["model_comparison"].held_out_sum[0] == pytest.approx(scores.plain.sum())
    assert set(results["condition_parameters"].design) == {"partly paired"}
    assert set(results["condition_models"].ranked_by) == {"evidence"}
    decided = results.rows("estimates", parameter="alpha").groupby("condition").prior_decides.mean()
    assert decided["b"] > 0.7  # they chose at random


def test_sensitivity_scales_the_typical_persons_prior(six):
    run(six, "sensitivity", models=[PLAIN])
    sums = table(six, "prior_sensitivity").set_index("priors").held_out_sum
    assert sums["stated"] == table(six, "model_comparison").held_out_sum[0]
    run(
        six,
        "pooled",
        models=[PLAIN],
        name="wide",
        parameters={"q_init": {"fixed": 0.95}}
        | {
            name: {"prior": dict(prior)}
            for name, prior in study().models["plain"].with_scaled_priors(2).priors.items()
        },
    )
    assert sums["wider"] == table(six, "model_comparison", "wide").held_out_sum[0] != sums["stated"]
