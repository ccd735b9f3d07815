"""Pooled fits against values from long runs of NUTS, and long statistical checks."""

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import stats

import oracle
import pooled_oracle
from choicefit.examples.bandit import MEAN_REWARDS, example_agents, trials_table
from choicefit.files import PROJECT
from choicefit.fitting.density import Density
from choicefit.fitting.fit import search
from choicefit.pooling import hierarchy
from helpers import MEANS, PAPER, TYPICAL, one_block, pool, read, run, table

slow = pytest.mark.slow
SEEDS = [pytest.param(seed, marks=slow) for seed in range(1, 6)]
EIGHT = yaml.safe_load((PROJECT / "config/config.yaml").read_text())["models"]
GO_NO_GO = """
start {
  array[cues, arms] real q = rep_array(0.5, cues, arms);
}
choose {
  real lead = q[cue, 2] - q[cue, 1];
  utility[2] = win > 0 ? beta_win * lead + bias_win : beta_lose * lead + bias_lose;
}
learn {
  real better = win > 0 ? reward > 0.5 : reward > -0.5;
  q[cue, choice] += (win > 0 ? alpha_win : alpha_lose) * (better - q[cue, choice]);
}
"""


def assert_meets(group, reference):
    both = group.merge(reference, on=["parameter", "term"], suffixes=("", "_true"))
    assert len(both) == len(reference)
    assert (both.status != "failed").all()
    for end, limit in {"median": 0.25, "lower": 0.5, "upper": 0.5}.items():
        errors = (both[end] - both[f"{end}_true"]) / both.posterior_sd
        print(end, errors.round(2).tolist())
        assert errors.abs().max() < limit


@pytest.mark.parametrize("seed", SEEDS)
def test_zorowitz2023(here, outside, seed):
    keys = yaml.safe_load((outside / "studies/zorowitz2023_pooled.yaml").read_text())
    keys["data"]["path"] = str(outside / "data/zorowitz2023/data.csv")
    run(here, "pooled", **keys | {"name": "small", "seed": seed})
    reference = pd.read_csv(outside / "reference/pooled_zorowitz2023.csv").query(
        "covariates == 'none'"
    )
    assert_meets(table(here, "pooled_group").query("model == 'two_rates'"), reference)
    truth = pd.read_csv(outside / "reference/pooled_zorowitz2023_scores.csv")
    scores = table(here, "pooled_scores").merge(
        truth, on=["participant", "model"], suffixes=("", "_true")
    )
    errors = scores.held_out - scores.held_out_true
    rms, in_stated = (
        np.sqrt((each**2).mean(skipna=False)) for each in (errors, errors / scores.held_out_mcse)
    )
    print(rms, in_stated)
    assert len(scores) == 200
    assert rms <= 0.08
    assert 0.5 < in_stated < 1.5  # the reference has errors of its own


@pytest.mark.parametrize("seed", SEEDS)
def test_the_effects_in_zorowitz2023(here, outside, seed):
    keys = yaml.safe_load((outside / "studies/zorowitz2023_pooled.yaml").read_text())
    keys["data"]["path"] = str(outside / "data/zorowitz2023/data.csv")
    keys["models"] = [each for each in keys["models"] if each["name"] == "two_rates"]
    people = {"path": str(outside / "data/zorowitz2023/people.csv")}
    keys["covariates"] = people | {"columns": ["failed_attention", "7u"]}
    run(here, "pooled", **keys | {"name": "small", "seed": seed})
    reference = pd.read_csv(outside / "reference/pooled_zorowitz2023.csv")
    assert_meets(table(here, "pooled_group"), reference.query("covariates == 'both'"))


@pytest.mark.parametrize("seed", SEEDS)
def test_go_no_go_with_seven_parameters(here, outside, seed):
    (path,) = (outside / "data/gonogo").glob("*.csv")
    trials = pd.read_csv(path)
    trials.assign(win=(trials.valence == "win").astype(int)).to_csv("trials.csv", index=False)
    (here / "go.stan").write_text(GO_NO_GO)
    kinds = {
        "beta": {"prior": {"dist": "normal", "mean": 0, "sd": 10}},
        "bias": {"prior": {"dist": "normal", "mean": 0, "sd": 5}},
        "alpha": {"prior": {"dist": "beta", "a": 1, "b": 1}, "lower": 0, "upper": 1},
    }
    own = [
        {"name": f"{kind}_{valence}", "unit_power": 0} | keys
        for kind, keys in kinds.items()
        for valence in ("win", "lose")
    ]
    run(
        here,
        "pooled",
        seed=seed,
        data__columns={"participant": "subject", "reward": "outcome", "cue": "stimulus"},
        task={"arms": [0, 1], "reward_unit": 10, "reset_between_blocks": False},
        learners={"go": {"file": "go.stan", "parameters": own, "columns": ["win"]}},
        parameters={"lapse": {"prior": {"dist": "beta", "a": 1, "b": 9}}},
        models=[{"name": "m", "learner": "go", "free": [*(each["name"] for each in own), "lapse"]}],
    )
    assert_meets(table(here, "pooled_group"), pd.read_csv(outside / "reference/pooled_gonogo.csv"))


FAR_AXES = {
    "m1": [np.arange(-25, 18, 0.2), np.arange(-9, 6, 0.04)],
    "m2": [np.arange(-5, 8, 0.25), np.arange(0, 8.5, 0.1), np.r_[-8:-1:0.1, -1:1:0.03]],
}
"""Unbounded values that reach the odd people's far peaks."""


@slow
def test_people_with_a_far_peak_among_twenty_ordinary_ones(here, outside):
    odd = pd.read_csv(outside / "data/two_peaks.csv")
    ordinary = trials_table(example_agents(20, 5), np.array([75.0, 90, 105, 120]), 100, 5)
    pd.concat([ordinary, odd])[ordinary.columns].to_csv("trials.csv", index=False)
    keys = {"task": {"arms": 4, "reward_unit": 100}, "models": EIGHT}
    run(here, "pooled", **keys)
    scores, people = table(here, "pooled_scores"), read(**keys).participants
    print(
        scores[scores.status != "ok"].to_string(),
        table(here, "pooled_group").groupby("model").status.first(),
    )
    assert len(scores) == 22 * 8
    assert (scores.held_out.isna() == (scores.status == "failed")).all()

    for name, axes in FAR_AXES.items():
        truth = pooled_oracle.of_bandit(PAPER[name], people.values(), axes).held_out
        alone = {"models": [each for each in EIGHT if each["name"] == name]}
        for seed in (1, 2, 3):  # the group has two modes, and a seed may start in either
            run(here, "pooled", seed=seed, **keys | alone)
            ours = table(here, "pooled_scores").set_index("participant").loc[list(people)]
            errors = ours.held_out - truth
            print(name, errors.round(2).tolist(), ours.held_out_mcse.round(2).tolist())
            assert ours.held_out_mcse.max() < 0.25
            assert (errors.abs() < 0.15 + 4 * ours.held_out_mcse).all()


def calibration(program, n_people):
    """Simulation-based calibration: a p-value for the ranks of each of the group's parameters."""
    model, ranks, narrowest = PAPER["m1"], [], np.inf
    scales = {name: pooled_oracle.Scale(prior) for name, prior in model.priors.items()}
    for seed in range(200):
        rng, truth, values = np.random.default_rng([n_people, seed]), {}, {}
        for name, scale in scales.items():
            mean, sd = scale.draw(rng)
            truth |= {f"{name}_typical": scale.own(mean), f"{name}_sd": sd}
            values[name], narrowest = scale.own(rng.normal(mean, sd, n_people)), min(narrowest, sd)
        likelihoods = []
        for at in range(n_people):
            theta = TYPICAL | {name: own[at] for name, own in values.items()}
            trials = one_block(*oracle.play(theta, MEANS, 40, rng), arms=3)
            likelihoods.append(
                (Density(program, trials, model), search(program, trials, model, at).posterior)
            )
        _, draws = pool(likelihoods, model.free_parameters, seed=seed, keeps_draws=True)
        if draws:
            ranks.append([(draws[0][name][:99] < value).sum() for name, value in truth.items()])
    counts = [np.bincount(each // 10, minlength=10) for each in np.transpose(ranks)]
    found = dict(zip(truth, stats.chisquare(counts, axis=1).pvalue.tolist(), strict=True))
    print(found, "from", len(ranks), "studies, with sds down to", narrowest)
    assert len(ranks) >= 196
    assert narrowest < 0.05
    return found


@slow
@pytest.mark.parametrize("n_people", [8, 40])
def test_the_group_is_calibrated(program, n_people):
    assert min(calibration(program, n_people).values()) > 0.01 / 4


@slow
def test_calibration_catches_a_prior_on_the_sd_that_is_twice_too_wide(program, monkeypatch):
    real = hierarchy.unbounded_quantiles
    monkeypatch.setattr(hierarchy, "unbounded_quantiles", lambda *given: 2 * real(*given))
    assert calibration(program, 8)["alpha_sd"] < 1e-4


@slow
def test_the_true_model_wins_and_pooling_brings_people_closer_to_the_truth(here):
    """Errors are over all eight studies, as in one of them a small gain can be lost to chance."""
    squared_errors = {"estimates": [], "pooled_people": []}
    for seed, (name, model) in enumerate(PAPER.items(), 100):
        agents = [each | model.fixed for each in example_agents(91, seed)]
        trials_table(agents, MEAN_REWARDS, 100, seed).to_csv("trials.csv", index=False)
        run(here, task={"arms": 30, "reward_unit": 100}, models=EIGHT, fitting__posterior=[name])
        models = table(here, "model_comparison").set_index("model")
        print(name, models.filter(regex="^rank_").idxmin().to_dict())
        assert (models.ranked_by[name], models["rank"][name]) == ("held_out", 1)
        truth = pd.DataFrame(agents)[model.free]
        for source, errors in squared_errors.items():
            medians = table(here, source).query("model == @name")["median"].to_numpy()
            errors.append((medians.reshape(truth.shape) - truth) ** 2)
    separate, pooled = (pd.concat(each).mean() ** 0.5 for each in squared_errors.values())
    print((pooled / separate).round(2).to_dict())
    assert (pooled < separate).all()
