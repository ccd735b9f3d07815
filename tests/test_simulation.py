"""Payoffs, the demonstrator, predictive checks, trial-wise values and recovery."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import oracle
from choicefit.errors import ChoicefitError
from choicefit.kinds.bandit.simulation import behaviour, recovery_tables
from choicefit.kinds.bandit.simulation.demonstrator import Group, likeness_table
from choicefit.kinds.bandit.simulation.design import Played, TaskDesign
from choicefit.kinds.bandit.trials.layout import ROW
from choicefit.kinds.bandit.trials.lotteries import Lotteries
from choicefit.kinds.bandit.trials.study_data import study_dataset
from choicefit.kinds.bandit.trials.world import World
from helpers import (
    CHANCE,
    MEANS,
    PAPER,
    TYPICAL,
    one_block,
    read,
    run,
    run_file,
    save_study,
    simulated_table,
    stored,
    study,
    table,
    undocumented,
)

PAYOFFS = {"means": MEANS, "sd": 0.2, "categories": MEANS}
PLAIN = {"name": "plain", "free": ["alpha", "beta"]}


def blocked_table(people=3):
    """Points, in two blocks that start with a forced trial. Means are reversed in block 2."""
    parts = []
    for who in range(people):
        for block, means in {2: MEANS[::-1], 1: MEANS}.items():
            choice, reward = oracle.play(TYPICAL, means, 20, seed=10 * who + block)
            keys = {"participant": f"p{who}", "block": block, "trial": range(1, 21)}
            parts.append(
                pd.DataFrame(
                    keys | {"choice": choice, "reward": 100 * reward, "forced": [1] + [0] * 19}
                )
            )
    trials = pd.concat(parts, ignore_index=True)
    trials.loc[[5, 47], ["choice", "reward"]] = np.nan
    return trials


@pytest.fixture
def blocked(here):
    blocked_table().sample(frac=1, random_state=1).to_csv("trials.csv", index=False)
    (here / "means.csv").write_text(
        "Block;Arm;Mean\n1;1;60\n1;2;90,0\n1;3;120\n\n2;3;60\n2;2;90\n2;1;120\n"
    )
    payoffs = {"schedule": "means.csv", "sd": 20, "categories": [60, 90, 120]}
    return {
        "task": {"arms": 3, "reward_unit": 100, "reset_between_blocks": True, "payoffs": payoffs}
    }


def test_a_study_with_payoffs(here, blocked):
    shown = run(here, **blocked, demonstrator={"agents": 40}).stdout
    source, values = pd.read_csv("trials.csv"), table(here, "trial_values")
    keys = ["participant", "block", "trial"]
    assert values[keys].equals(source[keys])
    assert values.prediction_error.isna().equals(source.choice.isna())
    assert values.log_lik.isna().equals(source.choice.isna() | (source.forced == 1))
    winner = table(here, "demonstrator").model[0]
    model, fits = study().models[winner], table(here, "fits").set_index(["participant", "model"])
    for who, own in table(here, "estimates").query("model == @winner").groupby("participant"):
        theta = dict(zip(own.parameter, own["map"], strict=True))
        log_prior = sum(
            oracle.distribution(model.priors[name]).logpdf(theta[name]) for name in theta
        )
        assert values.log_lik[values.participant == who].sum() == pytest.approx(
            fits.map_log_posterior[who, winner] - log_prior, abs=1e-5
        )
        rows = source[source.participant == who].dropna().sort_values(keys)
        first = np.flatnonzero(rows.trial == 1)
        errors = oracle.by_trial(
            "delta_rule", theta | model.fixed, rows.choice.astype(int), rows.reward / 100, 3, first
        )[:, 2]
        assert values.prediction_error[rows.index].tolist() == pytest.approx(errors, abs=1e-7)

    agents = read(data__path="results/small/agents.csv", **blocked).participants
    assert [(len(each.step), each.n_scored) for each in agents.values()] == [(40, 38)] * 40
    played = table(here, "agents")
    played["quality"] = np.where(played.block == 1, played.choice, 4 - played.choice)
    source["quality"] = np.where(source.block == 1, source.choice, 4 - source.choice)
    assert (played.reward - 30 * played.quality - 30).std() == pytest.approx(20, rel=0.07)
    welch = stats.ttest_ind(
        *(
            each[each.forced == 0].groupby("participant").quality.mean()
            for each in (played, source)
        ),
        equal_var=False,
    )
    test = table(here, "demonstrator_test").iloc[0]
    assert [test.t, test.df, test.p] == pytest.approx([welch.statistic, welch.df, welch.pvalue])
    curve = table(here, "learning_curves").query("group == 'people'").set_index("trial").mean_reward
    assert curve[10] == pytest.approx(source.reward[source.trial == 10].mean())
    saved = json.loads((here / "results/small/demonstrator.json").read_text())["parameters"]["beta"]
    assert (saved["unit"], 100 * saved["value"]) == (
        "1 / reward",
        pytest.approx(saved["value_in_model_units"]),
    )
    assert undocumented(here, "results") == []
    assert "Welch's t" in " ".join(shown.split())


@pytest.mark.parametrize(
    ("schedule", "words"),
    [
        (
            "block,arm,mean\n1,1,60\n1,2,90\n1,3,120\n",
            'lacks the mean of an arm on offer, block "2"',
        ),
        ("arm,mean\n1,60\n2,90\n", "lacks the mean"),
        ("arm,mean\n1,60\n1,70\n", "line 2: a later row gives this arm another mean"),
        ("arm,mean\n0,60\n", 'arm "0" is not one of the arms'),
        ("arm,value\n1,60\n", 'No column is named "mean"'),
        ("block_nr,arm,mean\n1,1,60\n", "Rename it to block"),
        ("arm,mean\n1,60\n2,90\n3,120\n", "does not fit the rewards"),
    ],
)
def test_faulty_schedules(here, blocked, schedule, words):
    (here / "means.csv").write_text(schedule)
    with pytest.raises(ChoicefitError, match=words):
        study_dataset(study(**blocked))


@pytest.mark.parametrize(
    "payoffs",
    [
        {"means": MEANS[::-1], "sd": 0.2},
        {"means": MEANS, "sd": 2},
        {"means": [60, 90, 120], "sd": 20},
    ],
)
def test_payoffs_of_another_task_are_refused(small, payoffs):
    with pytest.raises(ChoicefitError, match="does not fit the rewards"):
        study_dataset(study(task__payoffs=payoffs))


def test_swapped_bernoulli_means_are_refused(here):
    rng = np.random.default_rng(1)
    choice = 1 + (rng.random(600) < 0.7)
    trials = {"participant": "p", "trial": range(600), "choice": choice}
    pd.DataFrame(trials | {"reward": rng.random(600) < 0.4 * choice - 0.1}).to_csv("trials.csv")
    study_dataset(study(task={"arms": 2, "payoffs": {"means": [0.3, 0.7], "noise": "bernoulli"}}))
    with pytest.raises(ChoicefitError, match="does not fit the rewards"):
        study_dataset(
            study(task={"arms": 2, "payoffs": {"means": [0.7, 0.3], "noise": "bernoulli"}})
        )


def test_chances_given_as_means_are_refused(here):
    choice = np.tile([1, 2], 30)
    reward = np.where(np.arange(60) % 10 < 8, 10, -10) * (3 - 2 * choice)
    trials = {"participant": "p", "trial": range(60), "choice": choice, "reward": reward}
    pd.DataFrame(trials).to_csv("trials.csv")
    payoffs = {"means": [0.8, 0.2], "noise": "bernoulli", "outcomes": [-10, 10]}
    with pytest.raises(ChoicefitError, match="look like chances"):
        study_dataset(study(task={"arms": 2, "payoffs": payoffs}))


def test_an_agent_plays_all_of_a_persons_conditions(here):
    """The pairs alternate, so nobody can ever stay, and three of the measures are undefined."""
    rng, means = np.random.default_rng(1), {"gain": [0.9, 1.2] * 2, "loss": [-1.2, -0.9] * 2}
    rows = [
        [who, visit, trial, 2 * (trial % 2) + 1, best, best, rng.normal(means[visit][1], 0.1)]
        for who in "abcd"
        for visit in means
        for trial in range(40)
        for best in [2 * (trial % 2) + 2]
    ]
    columns = ["participant", "visit", "trial", "left", "right", "choice", "reward"]
    pd.DataFrame(rows, columns=columns).to_csv("trials.csv")
    schedule = [[visit, arm, mean] for visit in means for arm, mean in enumerate(means[visit], 1)]
    pd.DataFrame(schedule, columns=["condition", "arm", "mean"]).to_csv("means.csv")
    task = {"arms": 4, "payoffs": {"schedule": "means.csv", "sd": 0.1}}
    named = {"condition": "visit", "offered": ["left", "right"]}
    run(here, models=[CHANCE], task=task, data__columns=named)
    test = table(here, "demonstrator_test").iloc[0]
    assert (test.verdict, test.difference) == ("different", pytest.approx(-0.15, abs=0.02))
    assert set(table(here, "agents").groupby("participant").condition.nunique()) == {2}
    assert table(here, "predictive_checks").measure.tolist() == ["mean_reward", "arms_tried"]


@pytest.mark.parametrize("target", ["demonstrator", "predictive_checks", "recovery"])
def test_a_target_that_needs_payoffs_says_so(small, target):
    assert "add task.payoffs" in run(small, target, succeeds=False).stderr
    assert not stored(small)


def test_measures_worked_by_hand():
    trials = replace(
        one_block([1] * 7, [0] * 7, 3),
        step=np.array([1, 2, 3, 4, 1, 2, 3]),
        scored=np.array([0, 1, 1, 1, 1, 1, 1]),
    )
    lotteries = Lotteries.certain(np.array([[5, 20, 10]]))
    world = World(lotteries, np.zeros((7, 1), int))
    design = TaskDesign(None, trials, np.ones(7, ROW), world, trials.step)
    played = Played(design, np.array([[3, 1, 1, 2, 2, 2, 2]]), np.array([[9.0, 1, 0, 1, 1, 0, 0]]))
    assert behaviour.measures(played, 0.5).iloc[0].tolist() == pytest.approx(
        [3 / 6, 2 / 5, 2 / 3, 1 / 2, 1.5]
    )
    assert behaviour.mean_quality(played, [5, 10, 20]) == pytest.approx([(1 + 1 + 3 * 4) / 6])
    assert behaviour.learning_curves(played).iloc[0].tolist() == [1, 0.5, 0, 1]


@pytest.mark.parametrize(
    ("centres", "agent", "words"),
    [([0, 0], 0, ""), ([-5, 5], 0, "in a gap"), ([0, 0], 4, "outside the central 95%")],
)
def test_an_agent_unlike_anyone_is_named(centres, agent, words):
    rng = np.random.default_rng(1)
    people = pd.DataFrame(
        rng.normal(np.repeat(centres, 30)[:, None], 1, (60, 5)),
        map(str, range(60)),
        list(behaviour.MEASURES),
    )
    agents = pd.DataFrame(rng.normal(agent, 1, (185, 5)), columns=people.columns)
    test = likeness_table(Group(agents, None), Group(people, None), margin=0.5).iloc[0]
    assert words in test.note
    assert bool(test.note) == bool(words)
    assert (test.verdict == "different") == bool(agent)


def test_predictive_checks_pass_the_true_model_and_catch_a_wrong_one(here):
    simulated_table([f"p{n}" for n in range(8)], n_trials=60).to_csv("trials.csv")
    for model, is_outside in [(PLAIN, False), (CHANCE, True)]:
        shown = run(here, "predictive_checks", models=[model], task__payoffs=PAYOFFS).stdout
        assert ("but it mispredicts" in shown) == is_outside
        checks = table(here, "predictive_checks").set_index("measure")
        assert checks.outside[["mean_reward", "switch_rate"]].tolist() == [is_outside] * 2
    assert checks.predicted[["mean_reward", "switch_rate"]].tolist() == pytest.approx(
        [0.9, 2 / 3], abs=0.01
    )
    assert checks.observed["mean_reward"] == pytest.approx(pd.read_csv("trials.csv").reward.mean())


def test_confusion_and_inversion_worked_by_hand():
    scores = {"a": [[0, 1], [0, 1], [0, 1], [9, 0]], "b": [[1, 0]] * 4}
    rows = [
        [true, who, model, score, score, score]
        for true, people in scores.items()
        for who, both in enumerate(people)
        for model, score in zip("ab", both, strict=True)
    ]
    fits = pd.DataFrame(
        rows, columns=["true_model", "participant", "model", "wbic", "neg_log_evidence", "held_out"]
    )
    models = {"a": PAPER["m1"], "b": PAPER["m2"]}
    every = recovery_tables.confusion_table(fits, models, group_size=2, seed=1)
    by_rule = every.query("criterion == 'held_out' and level == 'group'").confusion
    assert by_rule.tolist() == pytest.approx([9 / 16, 7 / 16, 1, 0], abs=0.015)
    matrices = every.query("criterion == 'wbic'")
    assert matrices.confusion.tolist() == pytest.approx(
        [0.75, 0.25, 0, 1, 9 / 16, 7 / 16, 0, 1], abs=0.015
    )
    assert matrices.inversion[:4].tolist() == pytest.approx([1, 0.2, 0, 0.8])


def save_plan(folder, models):
    task = {"arms": 3, "trials": 60, "payoffs": PAYOFFS}
    return save_study(folder, data=None, models=models, task=task, fitting={"retries": 2})


def test_recovery_needs_no_data_and_repeats_only_a_lost_fit(here):
    plan = save_plan(here, [CHANCE, {"name": "greedy", "fixed": {"alpha": 0.5, "beta": 8}}])
    assert "no data to fit" in run_file(here, plan).stderr
    assert "SIMULATED" in run_file(here, plan, "recovery").stdout
    assert (table(here, "recovery_models").query("true_model == winner").confusion > 0.8).all()

    fits = stored(here)
    lost = next(path for path in fits if b"wbic" in path.read_bytes())
    first = (here / "results/small/recovery_fits.csv").read_bytes()
    for path in (lost, here / "results/small/recovery_fits.csv"):
        path.unlink()
    assert run_file(here, plan, "recovery").returncode == 0
    assert (here / "results/small/recovery_fits.csv").read_bytes() == first
    assert [path for path, written in stored(here).items() if fits[path] != written] == [lost]


@pytest.mark.slow
def test_recovery_before_any_data_exist(here):
    done = run_file(here, save_plan(here, [PLAIN, CHANCE]), "recovery")
    assert "makes 180 fits: roughly" in done.stderr
    assert "SIMULATED" in done.stdout
    parameters, people = table(here, "recovery_parameters"), table(here, "recovery_people")
    assert (parameters.coverage > 0.8).all()
    assert parameters.correlation[1] == pytest.approx(
        people[1::2]["true"].corr(people[1::2]["median"])
    )
    assert parameters.correlation[1] > 0.7
    assert (
        stats.kstest(
            people[1::2]["true"], oracle.distribution(PAPER["m1"].priors["beta"]).cdf
        ).pvalue
        > 0.01
    )
    # Pooled over random choosers, a learner is nearly random too. Only a group's rule helps.
    found = table(here, "recovery_models").query("true_model == winner")
    assert (found.query("criterion != 'held_out' or level == 'group'").confusion > 0.8).all()
    assert set(found.criterion) == {"wbic", "evidence", "held_out"}


def test_recovery_from_fitted_values_keeps_the_design(here, blocked):
    run(here, "recovery", models=[PLAIN], **blocked)
    assert set(table(here, "recovery_people")["true"]) == set(table(here, "estimates")["map"])
    assert (
        set(table(here, "recovery_fits").n_trials) == set(table(here, "fits").n_trials) == {37, 38}
    )
    assert undocumented(here, "results") == []
    assert "Recovery" in run(here, models=[PLAIN], **blocked).stdout
