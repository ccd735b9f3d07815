"""Ways to state sub-models, and the manual's page on them, run as written."""

import re
import shutil

import numpy as np
import pytest
import yaml
from pydantic import TypeAdapter

import oracle
from choicefit.errors import ChoicefitError, StudyError
from choicefit.files import PROJECT
from choicefit.kinds.bandit.planner import BanditPlanner
from choicefit.kinds.bandit.study.checked import load_study
from choicefit.pipeline.prune import prune
from choicefit.study.priors import Prior, scaled
from helpers import (
    ONE_CORE,
    PAPER,
    PRIORS,
    code_in_manual,
    planned,
    run,
    save_study,
    simulated_table,
    study,
    table,
)

PLAIN = {"name": "a", "free": ["alpha", "beta"]}
WSLS = {"name": "w", "learner": "win_stay_lose_shift", "free": ["p_win", "p_lose"]}


def test_a_factorial_gives_the_papers_eight_in_order():
    models = study(
        models=[PLAIN | {"name": "m", "every_subset_of": ["q_init", "tau", "alpha_f"]}]
    ).models
    assert list(models.items()) == list(PAPER.items())


def test_a_factorials_overrides_apply_where_they_can():
    prior = {"dist": "exponential", "rate": 2}
    entry = PLAIN | {"every_subset_of": ["tau"], "fixed": {"tau": 0.3}, "priors": {"tau": prior}}
    without, with_tau = study(models=[entry]).models.values()
    assert (without.fixed["tau"], with_tau.priors["tau"].rate) == (0.3, 2)


def test_the_second_rate_has_the_first_ones_prior_by_default():
    flat = {"dist": "uniform", "lower": 0, "upper": 1}
    model = study(
        models__0__free=["alpha", "beta", "alpha_neg"], parameters__alpha__prior=flat
    ).models["plain"]
    assert model.priors["alpha_neg"] == model.priors["alpha"]


@pytest.mark.parametrize(
    ("second", "words"),
    [
        (
            {"free": ["alpha", "beta", "alpha_c"]},
            "alpha_c cannot affect the likelihood while kappa is 0",
        ),
        ({"every_subset_of": ["kappa", "alpha_c"]}, "[[a, b], c] pairs two"),
        ({"free": ["alpha"], "fixed": {"beta": 0}}, "alpha cannot affect"),
        ({"learner": "random", "free": ["lapse"]}, "lapse cannot affect"),
        ({"fixed": {"kappa": 0, "alpha_c": 0.5}}, 'is the same model as "a"'),
        ({"tie": {"alpha_neg": "alpha"}}, "is the same model"),
        ({"free": ["alpha_neg", "beta"], "tie": {"alpha": "alpha_neg"}}, "is the same model"),
        ({"tie": {"alpha_u": "lapse"}}, "is the same model"),
        ({"fixed": {"by_outcome": 1}}, "is the same model"),
        ({"fixed": {"by_outcome": 0.5}}, "by_outcome must be 0 or 1"),
        ({"vary": {"tau": "phase"}}, "vary.tau: tau is not free"),
        ({"vary": {"alpha": "reward"}}, "cannot be known before the choice"),
        ({"vary": {"alpha": "cue"}}, "data.columns.cue: is needed"),
        ({"tie": {"tau": "beta"}}, "tau and beta are in different units"),
        (
            {"free": ["alpha", "beta", "kappa"], "tie": {"lapse": "kappa"}},
            "outside the range of lapse",
        ),
        ({"tie": {"lapse": "lapse"}}, "tie.lapse: leads to no parameter"),
        ({"tie": {"alpha": "alpha_f"}}, "alpha is also free"),
        ({"tie": {"alpha_u": "alpa"}}, 'Did you mean "alpha"'),
        ({"free": ["alpha", "beta", "decay"]}, "It belongs to learner: kalman"),
        ({"learner": "Kalman"}, 'Did you mean "kalman"'),
        (WSLS, "parameters.threshold.fixed: is needed"),
        (WSLS | {"free": ["p_win", "p_lose", "threshold"]}, "threshold cannot be estimated"),
        ({"every_subset_of": ["alpha"]}, "alpha is listed twice"),
        ({"every_subset_of": [f"p{n}" for n in range(40)]}, "at most 256"),
    ],
)
def test_refused_models(second, words):
    with pytest.raises(StudyError, match=re.escape(words)):
        study(models=[PLAIN, PLAIN | {"name": "b"} | second])


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (PLAIN | {"free": ["alpha", "beta", "rho"]}, "no reward is negative"),
        (PLAIN | {"tie": {"alpha_forgone": "alpha"}}, "no trial has a forgone outcome"),
        (WSLS | {"fixed": {"threshold": 90}}, "does not split the rewards"),
    ],
)
def test_parameters_that_these_rewards_leave_without_effect(small, model, words):
    with pytest.raises(ChoicefitError, match=words):
        BanditPlanner(study(models=[model])).record()


@pytest.mark.parametrize(
    "models",
    [
        pytest.param(text, marks=pytest.mark.slow if "learner:" in text else ())
        for text in code_in_manual("add-a-sub-model.md", "yaml")
    ],
)
def test_the_page_on_sub_models(here, models):
    simulated_table(["p1", "p2"], n_trials=30).to_csv("trials.csv")
    done = run(here, **yaml.safe_load(models), fitting__keep_draws=True)
    assert (table(here, "fits").status == "ok").all()
    assert len(table(here, "model_comparison")) >= 4
    assert "Winner by the evidence" in done.stdout


def test_each_of_the_usual_models_can_be_stated():
    page = (PROJECT / "docs/add-a-sub-model.md").read_text()
    lines = re.findall(r"\| `((?:free|learner): .*)` \|", page)
    models = [yaml.safe_load(f"{{name: m{at}, {line}}}") for at, line in enumerate(lines)]
    assert len(study(models=models).models) == 13


@pytest.mark.parametrize("keys", PRIORS, ids=lambda keys: keys["dist"])
def test_scaled_priors_are_wider_and_narrower(keys):
    prior = TypeAdapter(Prior).validate_python(keys)
    ends = [oracle.distribution(scaled(prior, by, -5, 7)).interval(0.9) for by in (0.5, 1, 2)]
    assert (np.diff(np.diff(ends).ravel()) > 0).all()
    assert scaled(prior, 9, -5, 7).support[0] >= -5 or keys["dist"] == "normal"


def test_prior_sensitivity_is_the_study_under_other_priors(small):
    assert "with priors narrower" in run(small, "sensitivity").stdout
    wider = table(small, "prior_sensitivity").query("priors == 'wider'")
    assert planned(save_study(small, seed=2)).jobs
    assert "Dropped 0" in prune()
    shutil.rmtree(small / "results/small/figures")
    assert "with priors narrower" in run(small).stdout
    assert (small / "results/small/figures/differences.pdf").exists()
    flat, beta = (
        {"dist": "beta", "a": 1, "b": 1},
        {"dist": "gamma", "shape": 1, "rate": 0.3333333333 / 2},
    )
    run(
        small,
        parameters__alpha__prior=flat,
        parameters__alpha_f__prior=flat,
        parameters__beta__prior=beta,
    )
    assert table(small, "model_comparison").wbic_sum.tolist() == wider.wbic_sum.tolist()
    assert not (small / "results/small/prior_sensitivity.csv").exists()


def test_the_other_reading_has_the_same_prior_on_q_init():
    model = load_study(PROJECT / "config/gamma_as_scale.yaml").models["m8"]
    ours, theirs = (oracle.distribution(m.priors["q_init"]) for m in (PAPER["m8"], model))
    assert theirs.interval(0.9) == pytest.approx(100 * np.array(ours.interval(0.9)))
    assert oracle.distribution(model.priors["beta"]).mean() == pytest.approx(2 / 3)


@pytest.mark.parametrize("column", ["state", "choice_2"])
def test_a_first_choice_cannot_depend_on_what_followed_it(column):
    keys = {"data__columns__second": {"cue": "state", "choice": "choice_2"}}
    assert study(**keys, models__0__vary={"beta": "cue"}).models["plain"].vary == {"beta": "cue"}
    with pytest.raises(StudyError, match="cannot be known before the choice"):
        study(**keys, models__0__vary={"beta": column})


@pytest.mark.parametrize("more", [{}, {"tie": {"alpha_forgone": "alpha"}}])
def test_check_says_when_no_model_learns_from_forgone_outcomes(here, more):
    trials = simulated_table().assign(choice=lambda t: t.choice % 2 + 1, other=0.5)
    trials.to_csv("trials.csv", index=False)
    checked = study(task__arms=2, data__columns={"forgone": "other"}, models=[PLAIN | more])
    assert ("no model learns" in BanditPlanner(checked).overview(ONE_CORE)) == (not more)
