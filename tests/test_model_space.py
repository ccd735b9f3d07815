"""Ways to state sub-models, and the manual's two pages on them, run as written."""

import re
import shutil

import numpy as np
import pytest
import yaml
from pydantic import TypeAdapter
from scipy import special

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
    planned,
    run,
    save_study,
    simulated_table,
    stored,
    study,
    table,
)

PLAIN = {"name": "a", "free": ["alpha", "beta"]}
WSLS = {"name": "w", "learner": "win_stay_lose_shift", "free": ["p_win", "p_lose"]}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (PROJECT / "docs" / page).read_text(), re.DOTALL)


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
        (WSLS | {"fixed": {"threshold": 90}}, "does not split the rewards"),
    ],
)
def test_parameters_that_these_rewards_leave_without_effect(small, model, words):
    with pytest.raises(ChoicefitError, match=words):
        BanditPlanner(study(models=[model])).record()


@pytest.mark.parametrize("models", blocks("add-a-sub-model.md", "yaml"))
def test_the_page_on_sub_models(here, models):
    simulated_table(["p1", "p2"], n_trials=30).to_csv("trials.csv")
    done = run(here, **yaml.safe_load(models), fitting__keep_draws=True)
    assert (table(here, "fits").status == "ok").all()
    assert len(table(here, "model_comparison")) >= 4
    assert "Winner by WBIC" in done.stdout


def test_each_of_the_usual_models_can_be_stated():
    page = (PROJECT / "docs/add-a-sub-model.md").read_text()
    lines = re.findall(r"\| `((?:free|learner): .*)` \|", page)
    models = [yaml.safe_load(f"{{name: m{at}, {line}}}") for at, line in enumerate(lines)]
    assert len(study(models=models).models) == 12


@pytest.fixture
def own(small):
    """The page's study keys, with its Stan file saved."""
    (small / "decay_rule.stan").write_text("\n".join(blocks("write-a-learner.md", "stan")))
    return yaml.safe_load(blocks("write-a-learner.md", "yaml")[0])


def decay_rule_log_liks(keep, beta, person):
    value, rows = np.zeros((np.size(keep), 3)), []
    for arm, reward in zip(person.choice - 1, person.reward, strict=True):
        rows.append(special.log_softmax(np.reshape(beta, (-1, 1)) * value, axis=1)[:, arm])
        value *= np.reshape(keep, (-1, 1))
        value[:, arm] += reward
    return np.array(rows)


def test_the_page_on_learners(small, own):
    payoffs = {"means": [0.6, 0.9, 1.2], "sd": 0.2}
    keys = own | {"task__payoffs": payoffs, "demonstrator": {"model": "decay"}}
    run(small, **keys)
    assert table(small, "agents").participant.nunique() == 185
    person, fit = simulated_table().query("participant == 'p1'"), table(small, "fits").iloc[1]
    keep, beta = (
        each.ravel()
        for each in np.meshgrid((np.arange(200) + 0.5) / 200, (np.arange(600) + 0.5) / 20)
    )
    log_lik = decay_rule_log_liks(keep, beta, person).sum(axis=0)
    log_prior = sum(
        oracle.distribution(own["parameters"][n]["prior"]).logpdf(v)
        for n, v in {"keep": keep, "beta": beta}.items()
    )
    assert fit.wbic == pytest.approx(
        -special.softmax(log_lik / np.log(40) + log_prior) @ log_lik, abs=0.25
    )
    assert fit.neg_log_evidence == pytest.approx(
        -special.logsumexp(log_lik + log_prior) + np.log(4000), abs=0.15
    )

    run(small, **keys | {"models": own["models"][1:]})
    estimates, values = table(small, "estimates"), table(small, "trial_values")[:40]
    assert values.log_lik.tolist() == pytest.approx(
        decay_rule_log_liks(*estimates["map"][:2], person)[:, 0], abs=1e-6
    )
    assert (values.prediction_error + values.chosen_value).tolist() == pytest.approx(
        person.reward.tolist()
    )

    with (small / "decay_rule.stan").open("a") as file:
        file.write("// edited")
    assert {model for _, model in BanditPlanner(study(**own)).workload.tempered} == {"decay"}


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("theta[2] * state;", "theta[2] * stat;", r"(?s)'decay_rule.stan', line 8.*stat"),
        ("+= reward;", "+= reward", r"'decay_rule.stan', line 1[34]"),
        ("vector utilities", "vector utility", r"(?s)must define these functions.*utilities"),
    ],
)
def test_a_compile_error_points_at_the_users_file(small, own, right, wrong, words):
    path = small / "decay_rule.stan"
    path.write_text(path.read_text().replace(right, wrong))
    with pytest.raises(StudyError, match=words):
        BanditPlanner(study(**own)).overview(ONE_CORE)


def test_a_fault_at_run_time_points_at_the_users_file(small, own):
    own["learners"]["decay_rule"]["parameters"].pop()
    shown = run(
        small,
        succeeds=False,
        **own | {"models": [{"name": "m", "learner": "decay_rule", "fixed": {"keep": 0.5}}]},
    ).stderr
    assert re.search(r"out of range.*\(decay_rule.stan, line 8\)", shown)
    assert not stored(small)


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
