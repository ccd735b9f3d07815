"""The field's other tasks, on real data and against published values."""

import arviz_stats
import numpy as np
import pandas as pd
import pytest

import oracle
from choicefit.fitting.density import Density, wbic_power
from choicefit.fitting.fit import fit_posterior, fit_tempered, search
from choicefit.fitting.mode import find_mode
from choicefit.fitting.scale import constrained
from choicefit.kinds.bandit.play import log_liks
from choicefit.kinds.bandit.programs import program_of
from choicefit.study.effort import Effort
from helpers import read, run, study, table

pytestmark = pytest.mark.slow
KOOL = {
    "columns": {
        "participant": "subject",
        "choice": "choice1",
        "reward": "win",
        "left_arm": "stim_1_left",
        "second": {"cue": "state2", "choice": "choice2"},
    },
    "missed": -1,
}
COLLINS = {
    "columns": {"participant": "subject", "cue": "stimulus", "reward": "correct"},
    "missed": -1,
    "include_rows": {"rt": {"above": 0.15}},
}
GO_NO_GO = {
    "columns": {"participant": "subject", "cue": "stimulus"},
    "derive": {
        "reward": {"column": "outcome", "values": {"+10": 1, "+1": 0, "-1": 1, "-10": 0}},
        "can_win": {"column": "valence", "values": {"win": 1, "lose": 0}},
    },
}
AHN = {
    "columns": {"participant": "subjID", "choice": "deck"},
    "derive": {"reward": {"sum": ["gain", "loss"]}},
}
ZOROWITZ = {"learner": "go_no_go", "fixed": {"q_init": 0.5}}
SEVEN = ["alpha", "alpha_lose", "beta", "beta_lose", "bias", "bias_lose", "lapse"]


def keys_of(outside, name, data, task, models):
    path = str(outside / f"data/{name}/trials.csv")
    data = data | {"path": path} | ({"missed": str(data["missed"])} if "missed" in data else {})
    return {"data": data, "task": task, "models": models, "parameters": {}}


def loaded(outside, name, *given):
    keys = keys_of(outside, name, *given)
    (model,) = study(**keys).models.values()
    published = pd.read_csv(outside / f"reference/{name}_published.csv", dtype={"subject": str})
    return model, read(**keys).participants, published.to_dict("records")


def test_kool2016(outside):
    model, people, published = loaded(outside, "kool2016", KOOL, {"arms": 2}, ["two_step_kool"])
    program, gains = program_of(model).compiled(), []
    for row in published:
        trials = people[row["subject"]]
        assert log_liks(model, [row], trials).sum() == pytest.approx(row["loglik"], abs=1e-6)
        prior = sum(oracle.distribution(each).logpdf(row[n]) for n, each in model.priors.items())
        assert row["loglik"] + prior == pytest.approx(row["logpost"], abs=1e-6)
        mode = find_mode(Density(program, trials, model), search(program, trials, model, 1).summits)
        gains.append(mode.log_density - row["logpost"] if mode else -np.inf)
    print(len(gains), np.mean(np.array(gains) > -0.01), np.mean(np.array(gains) > 0.01))
    assert np.mean(np.array(gains) > -0.01) >= 0.98


def test_collins2012(outside):
    free = {"name": "m", "like": "rlwm", "free": ["bias_rl", "r0"]}
    task = {"arms": 3, "reset_between_blocks": True}
    model, people, published = loaded(outside, "collins2012", COLLINS, task, [free])
    for row in published:
        ours = {"reliance": row["rho"], "capacity": row["K"], "lapse": row["epsilon"]}
        values = row | ours | {"r0": row["habit"] or row["r0"]}
        total = log_liks(model, [values], people[row["subject"]]).sum()
        assert total == pytest.approx(row["loglik"], abs=1e-6)


def test_the_built_in_range_model_on_bavard2021(outside):
    data = {
        "columns": {"participant": "subject", "choice": "chose_better", "cue": "context"},
        "derive": {
            "stake": {"column": "context", "values": {1: 10, 2: 10, 3: 1, 4: 1}},
            "reward": {"product": ["outcome", "stake"]},
            "forgone": {"product": ["forgone", "stake"]},
        },
    }
    data["columns"]["forgone"] = "forgone"
    free = [
        {
            "name": "m",
            "learner": "range_adaptation",
            "free": ["alpha", "alpha_forgone", "alpha_range", "beta"],
        }
    ]
    model, people, published = loaded(outside, "bavard2021", data, {"arms": [0, 1]}, free)
    for row in published:
        values = row | {
            "alpha": row["alpha_chosen"],
            "alpha_forgone": np.nan_to_num(row["alpha_unchosen"]),
        }
        total = log_liks(model, [values], people[row["subject"]]).sum()
        assert -total == pytest.approx(row["neg_loglik"], abs=1e-6)


def test_go_no_go(here, outside):
    models = [
        ZOROWITZ | {"name": "m1", "free": ["alpha", "beta"]},
        ZOROWITZ | {"name": "m7", "free": SEVEN},
    ]
    task = {"arms": [0, 1], "reset_between_blocks": False}
    keys = keys_of(outside, "gonogo", GO_NO_GO, task, models)
    keys["parameters"] = {"beta": {"prior": {"dist": "normal", "mean": 0, "sd": 10}}}
    print(run(here, "pooled", **keys).stdout)
    assert table(here, "model_comparison")["rank"].tolist() == [2, 1]
    ours = table(here, "pooled_people").query("model == 'm7'")
    published = pd.read_csv(outside / "reference/gonogo_published.csv").query("model == 'm7'")
    published = published.assign(
        participant=published.subject, parameter=published.parameter.str.removesuffix("_win")
    )
    both = ours.merge(published, on=["participant", "parameter"]).groupby("parameter")
    correlations = both.apply(lambda own: own.median_x.corr(own.median_y, method="spearman"))
    print(correlations)
    assert len(correlations) == 7
    assert correlations.min() >= 0.97


IOWA = {"arms": 4, "reward_unit": 100, "prior_reward_scale": 10}
GOING = {"arms": [0, 1], "reset_between_blocks": False}
M7 = ZOROWITZ | {"name": "m7", "free": SEVEN}
AGAINST_NUTS = [
    ("kool2016", KOOL, {"arms": 2}, "two_step_kool"),
    ("collins2012", COLLINS, {"arms": 3, "reset_between_blocks": True}, "rlwm"),
    ("gonogo", GO_NO_GO, GOING, M7),
    *(("ahn2014", AHN, IOWA, f"igt_{each}") for each in ("pvl_delta", "pvl_decay", "vpp", "orl")),
]


@pytest.mark.parametrize(("name", "data", "task", "named"), AGAINST_NUTS)
def test_fits_agree_with_long_plain_nuts(outside, name, data, task, named):
    """Stan's own warm-up from its own random starts, with none of our peaks or shapes."""
    keys = keys_of(outside, name, data, task, [named])
    (model,), people = study(**keys).models.values(), read(**keys).participants
    program = program_of(model).compiled()
    method = ["sample", "num_chains=4", "num_warmup=500", "num_samples=1000", "adapt", "delta=0.9"]
    for person in np.random.default_rng(1).choice(list(people), 3, replace=False):
        trials = people[person]
        density = Density(program, trials, model)
        tempered, _ = fit_tempered(program, trials, model, Effort(), 1)
        nuts = -density.sample(method, {"power": wbic_power(trials.n_scored)}, 1)["log_lik"]
        error = np.hypot(tempered.wbic_mcse, arviz_stats.mcse(nuts))
        posterior, _ = fit_posterior(program, trials, model, Effort(), 1)
        points = density.sample(method, {"power": 1}, 1)["u"]
        # A share of the draws does not depend on the scale, and 0.1 is a quarter of a normal's sd.
        below = [
            np.mean(constrained(prior, points[..., at]) < posterior.parameters[each].median)
            for at, (each, prior) in enumerate(model.priors.items())
        ]
        print(name, person, tempered.wbic - nuts.mean(), error, np.round(below, 2))
        assert abs(tempered.wbic - nuts.mean()) < 4 * error
        assert below == pytest.approx([0.5] * len(below), abs=0.1)
