"""Cues, forgone outcomes, trials without feedback and `vary`: from the file to the simulations."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

import oracle
from choicefit.errors import DataError
from choicefit.fitting.density import Density
from choicefit.fitting.fit import fit_posterior
from choicefit.kinds.bandit.plan import Person
from choicefit.kinds.bandit.planner import BanditPlanner
from choicefit.kinds.bandit.play import replay
from choicefit.kinds.bandit.programs import program, program_of
from choicefit.kinds.bandit.simulation.design import TaskDesign
from choicefit.kinds.bandit.simulation.recovery import SimulatedGroup
from choicefit.kinds.bandit.trials.study_data import study_dataset
from choicefit.study.effort import Effort
from helpers import read, run, simulated_table, study, study_keys, table, usual_values
from test_learners import FULL, values_at

COLUMNS = {"cue": "Picture", "forgone": "other", "offered": ["left", "right", "middle"]}
DELTA = ["q_init", "tau", "alpha_f", "alpha_neg", "alpha_u", "rho", "kappa", "lapse"]
FORGONE = ["alpha_forgone", "alpha_forgone_neg"]
OF_OTHER_LEARNERS = [
    FULL["kalman"] | {"vary": {"sd_drift": "phase", "lapse": "hand"}},
    FULL["win_stay_lose_shift"] | {"vary": {"p_win": "phase"}},
    FULL["random"] | {"free": ["kappa", "alpha_c"], "vary": {"alpha_c": "phase"}},
    FULL["random"],
]


def generated_table(rng, arms, n=70):
    """With cues, offers, blocks, and forced, missed and feedback-free trials."""
    menus = np.array([rng.permutation(arms)[:3] + 1 for _ in range(n)], float)
    menus = np.pad(menus, [(0, 0), (0, 3 - menus.shape[1])], constant_values=np.nan)
    menus[np.r_[True, rng.random(n - 1) < 0.7], 2] = np.nan
    table = pd.DataFrame(menus, columns=COLUMNS["offered"]).assign(
        participant="p",
        block=np.cumsum(rng.random(n) < 0.04),
        trial=range(n),
        Picture=rng.choice(["x2", "x10", "Y"], n),
        phase=rng.choice(["calm", "wild"], n),
        hand=rng.choice([1, 2, 3], n),
        choice=menus[range(n), rng.integers(2, size=n)],
        reward=rng.normal(0.3, 0.8, n).round(1),
        other=rng.normal(0.3, 0.8, n).round(1),
        forced=rng.random(n) < 0.1,
    )
    later = table.index > 0
    table.loc[0, "reward"] = -0.5
    table.loc[later & (rng.random(n) < 0.1), "reward"] = np.nan
    table.loc[later & (rng.random(n) < 0.1), ["choice", "reward", "Picture", "phase"]] = np.nan
    table.loc[
        table.reward.isna() | table.middle.notna() | later & (rng.random(n) < 0.3), "other"
    ] = np.nan
    return table


def rich_study(source, arms, entry):
    source.to_csv("trials.csv", index=False)
    keys = {
        "data__columns": COLUMNS,
        "data__blank_reward": "no_feedback",
        "data__confirmed": "q_init",
    }
    keys["task"] = {
        "estimate_payoffs": False,
        "arms": arms,
        "reset_between_blocks": True,
        "reward_unit": 2,
    }
    checked = study(models=[{"name": "m", **entry}], **keys)
    dataset = study_dataset(checked)
    return checked.models["m"].with_labels(dataset.labels), dataset


def expected(model, values, source):
    """From the table itself, and not from what was read."""
    rows, theta = source.dropna(subset="choice"), dict(model.fixed)
    for name in model.freed:
        labels = rows[model.vary[name]] if name in model.vary else None
        theta[name] = values[name] if labels is None else [values[f"{name}[{x}]"] for x in labels]
    theta |= {name: theta[other] for name, other in model.tied.items()}
    by_trial = oracle.by_trial(
        *(model.learner_name, theta, rows.choice.astype(int), rows.reward / 2, 5),
        first=np.flatnonzero(rows.block.diff() != 0),
        offered=rows[COLUMNS["offered"]].fillna(0).to_numpy(int),
        cue=rows.Picture.tolist(),
        forgone=rows.other.to_numpy() / 2,
    )
    return rows, by_trial


def check_against_numpy(entry, arms, rng):
    source = generated_table(rng, arms)
    model, dataset = rich_study(source, arms, entry)
    trials, point = dataset.participants["p"], rng.normal(0, 1.2, len(model.free))
    rows, by_trial = expected(model, values := values_at(model, point), source)
    by_trial = by_trial[rows.index.get_indexer(dataset.layout.played("p"))]
    replayed = replay(model, values, trials)
    np.testing.assert_allclose(np.exp(replayed["log_lik"]), by_trial[:, 0], rtol=1e-9)
    np.testing.assert_allclose(usual_values(replayed), by_trial[:, 1:], rtol=1e-9, atol=1e-11)
    if model.free:
        total = Density(program_of(model).compiled(), trials, model).score(point[None]).log_lik[0]
        is_free = ~source.forced.to_numpy()[dataset.layout.played("p")]
        assert total == pytest.approx(np.log(by_trial[is_free, 0]).sum(), rel=1e-9)


@settings(max_examples=60)
@given(
    seed=st.integers(0, 2**32),
    arms=st.sampled_from([2, 5]),
    free=st.sets(st.sampled_from(DELTA + FORGONE)),
    by_outcome=st.sampled_from([0, 1]),
    varied=st.dictionaries(
        st.sampled_from(["alpha", "beta", *DELTA[1:], *FORGONE]),
        st.sampled_from(["phase", "hand"]),
        max_size=3,
    ),
)
def test_any_mechanisms_on_rich_trials_equal_numpy(here, seed, arms, free, by_outcome, varied):
    entry = {"free": sorted({"alpha", "beta", *free, *varied}), "vary": varied}
    check_against_numpy(
        entry | {"fixed": {"by_outcome": by_outcome}}, arms, np.random.default_rng(seed)
    )


@pytest.mark.parametrize(
    "entry",
    [
        *(pytest.param(entry, marks=pytest.mark.slow) for entry in OF_OTHER_LEARNERS),
        {
            "free": ["alpha", "beta", "alpha_neg"],
            "tie": {"alpha_forgone": "alpha_neg", "alpha_forgone_neg": "alpha"},
            "vary": {"alpha": "phase"},
        },
    ],
)
def test_each_learner_on_rich_trials_equals_numpy(here, entry):
    for seed, arms in enumerate([2, 5, 5]):
        check_against_numpy(entry, arms, np.random.default_rng(seed))


@pytest.mark.parametrize("part", ["cue", "forgone", "feedback", "vary", "by_outcome"])
def test_the_fast_pass_hands_over_whatever_it_lacks(here, part):
    rng = np.random.default_rng(1)
    source = (
        generated_table(rng, 2)
        .assign(other=0.5, reward=rng.normal(size=70))
        .dropna(subset="choice")
    )
    if part == "feedback":
        source.iloc[5:9, source.columns.get_loc("reward")] = np.nan
    source.to_csv("trials.csv")
    entry = {"name": "m", "free": ["alpha", "beta", "alpha_neg"]} | {
        "forgone": {"fixed": {"alpha_forgone_neg": 0.3}},
        "vary": {"vary": {"beta": "phase"}},
        "by_outcome": {"fixed": {"by_outcome": 1}},
    }.get(part, {})
    columns = {"block": None} | {name: COLUMNS[name] for name in {"cue", "forgone"} & {part}}
    checked = study(
        models=[entry],
        task__arms=2,
        data__columns=columns,
        data__blank_reward="no_feedback",
        data__confirmed=["unused left", "unused Picture", "q_init"],
    )
    dataset = study_dataset(checked)
    model, trials = checked.models["m"].with_labels(dataset.labels), dataset.participants["p"]
    points = rng.normal(size=(3, len(model.free)))
    fast, steps = (Density(program().compiled(), trials, model, vectorise=v) for v in (True, False))
    assert fast.score(points).log_lik.tolist() == steps.score(points).log_lik.tolist()


@pytest.mark.parametrize(
    ("column", "value", "entry", "words"),
    [
        ("Picture", "", {}, 'line 2: cue "" is blank'),
        ("phase", "NA", {"vary": {"alpha": "phase"}}, 'line 2: phase "NA" is blank'),
        ("other", "lots", {}, 'line 2: forgone "lots" is not a number'),
        ("other", -999, {}, "line 2: the forgone outcome is far larger"),
        ("reward", "", {}, "line 2: the forgone outcome stands beside a blank reward"),
        ("middle", "third", {}, "line 2: the forgone outcome needs exactly two arms"),
        ("hand", 1, {"vary": {"alpha": "mood"}}, 'No column is named "mood"'),
        ("hand", 1, {"vary": {"alpha": "participant"}}, "nobody has more than one label"),
        ("hand", 1, {"vary": {"alpha": "trial"}}, "the limit is 24"),
        (
            "hand",
            1,
            {"free": ["alpha", "beta", "q_init"], "vary": {"q_init": "phase"}},
            "used when learning starts",
        ),
    ],
)
def test_faulty_trials(here, column, value, entry, words):
    source = generated_table(np.random.default_rng(1), 3).astype(object)
    source.loc[0, column] = 6 - source.left[0] - source.right[0] if value == "third" else value
    with pytest.raises(DataError, match=words):
        rich_study(source, 3, {"free": ["alpha", "beta"]} | entry)


def test_labels_are_numbered_whatever_their_spelling_or_order(here):
    source, entry = generated_table(np.random.default_rng(1), 2), {"free": ["alpha", "beta"]}
    entry["vary"] = {"alpha": "phase"}
    model, clean = rich_study(source, 2, entry)
    assert clean.labels == {"cue": ["x2", "x10", "Y"], "phase": ["calm", "wild"]}
    assert model.free == ["alpha[calm]", "alpha[wild]", "beta"]
    source.loc[::2, "Picture"] = " " + source.Picture[::2].str.swapcase()
    _, messy = rich_study(source[::-1], 2, entry)
    assert Person.of(messy.participants["p"]) == Person.of(clean.participants["p"])


def test_a_column_enters_only_the_keys_of_models_that_see_it(small):
    def keys(phases, *models):
        simulated_table().assign(phase=np.resize(phases, 120)).to_csv("trials.csv")
        plan = BanditPlanner(study(models=list(models))).workload.plan
        return [plan.key("tempered", "p1", name) for name in plan.models]

    plain = study_keys()["models"][0]
    varied = plain | {"name": "varied", "vary": {"alpha": "phase"}}
    alone, first, second = (
        keys([1, 2], plain),
        keys([1, 2], plain, varied),
        keys([2, 1], plain, varied),
    )
    assert alone[0] == first[0] == second[0]
    assert first[1] != second[1]


MEANS_BY_CUE = {"A": [0.2, 0.8], "B": [0.7, 0.4]}


def two_phases(rng, rates, n):
    """A simulated person who sees both outcomes, but none on every tenth trial."""
    q, rows = {cue: np.full(2, 0.5) for cue in MEANS_BY_CUE}, []
    for trial in range(n):
        cue, phase = rng.choice(list(q)), "stable" if trial // 40 % 2 else "volatile"
        arm = rng.choice(2, p=special.softmax(4 * q[cue]))
        paid = (rng.random(2) < MEANS_BY_CUE[cue]) * (np.nan if trial % 10 == 9 else 1)
        if trial % 10 != 9:
            q[cue] += rates[phase] * (paid - q[cue])
        rows.append([trial, cue, phase, arm + 1, paid[arm], paid[1 - arm]])
    return pd.DataFrame(rows, columns=["trial", "cue", "phase", "choice", "reward", "forgone"])


def phases_study(people, rates, n):
    rng = np.random.default_rng(1)
    tables = {f"p{who}": two_phases(rng, rates(rng), n) for who in range(people)}
    pd.concat(tables, names=["participant", "row"]).to_csv("trials.csv")
    both = {"free": ["alpha", "beta"], "tie": {"alpha_forgone": "alpha"}, "fixed": {"q_init": 0.5}}
    return {
        "data__columns": {"cue": "cue", "forgone": "forgone"},
        "data__blank_reward": "no_feedback",
        "task": {"arms": 2, "payoffs": {"means": MEANS_BY_CUE, "noise": "bernoulli"}},
        "models": [{"name": "one", **both}, {"name": "two", **both, "vary": {"alpha": "phase"}}],
    }


def test_a_whole_study_finds_two_rates_and_simulates_the_task(here):
    keys = phases_study(6, lambda _: {"stable": 0.1, "volatile": 0.7}, 320)
    run(here, **keys)
    models, medians = table(here, "model_comparison"), table(here, "demonstrator")
    assert (models["rank"].tolist(), models["alpha[phase]"].tolist()) == ([2, 1], [False, True])
    assert table(here, "families").parameter.tolist() == ["alpha[phase]"]
    medians = medians.set_index("parameter").median_map
    assert medians[["alpha[stable]", "alpha_forgone[volatile]"]].tolist() == pytest.approx(
        [0.1, 0.7], abs=0.12
    )
    assert not table(here, "predictive_checks").outside.any()
    assert table(here, "demonstrator_test").verdict[0] != "different"

    agents = table(here, "agents")
    assert agents.reward.isna().equals(agents.trial % 10 == 9)
    assert agents.forgone.isna().equals(agents.reward.isna())
    paid = agents.groupby(["cue", "choice"])[["reward", "forgone"]].mean()
    assert paid.reward.tolist() == pytest.approx([0.2, 0.8, 0.7, 0.4], abs=0.02)
    assert paid.forgone.tolist() == pytest.approx([0.8, 0.2, 0.4, 0.7], abs=0.02)
    assert len(read(**keys, data__path="results/small/agents.csv").participants) == 185


def test_recovery_draws_new_forgone_outcomes(here):
    planner = BanditPlanner(
        study(**phases_study(1, lambda _: {"stable": 0.1, "volatile": 0.7}, 400))
    )
    dataset, plan = planner.workload.dataset, planner.workload.plan
    design = TaskDesign.of(
        "p0", dataset.participants["p0"], dataset.layout, dataset.world, plan.study.task
    )
    truth, trials = SimulatedGroup(
        plan.models["two"], {"p0": None}, lambda _: design, seed=1, size=1
    ).person(0)
    assert list(truth) == ["alpha[stable]", "alpha[volatile]", "beta"]
    assert np.array_equal(trials.cue, design.trials.cue)
    assert np.array_equal(np.isnan(trials.forgone), np.isnan(design.trials.forgone))
    assert np.nanmean(trials.forgone != design.trials.forgone) > 0.3


def test_a_planned_study_takes_its_cues_from_the_payoffs(here):
    task = {"arms": 2, "trials": 5, "payoffs": {"means": MEANS_BY_CUE, "noise": "bernoulli"}}
    dataset = study_dataset(study(data=None, task=task))
    assert dataset.participants["planned"].cue.tolist() == [1, 2, 1, 2, 1]
    assert dataset.world.lotteries.means[dataset.world.situations[:, 0], 0].tolist() == [
        0.2,
        0.7,
        0.2,
        0.7,
        0.2,
    ]


@pytest.mark.slow
def test_intervals_of_a_difference_between_phases_are_honest(here):
    truths = []

    def rates(rng):
        truths.append(rng.beta(2, 2, 2))
        return dict(zip(["stable", "volatile"], truths[-1], strict=True))

    workload = BanditPlanner(study(**phases_study(200, rates, 320))).workload
    model, gaps, covered = workload.plan.models["two"], [], []
    for seed, (trials, truth) in enumerate(
        zip(workload.dataset.participants.values(), truths, strict=True)
    ):
        _, (chains, *_) = fit_posterior(program().compiled(), trials, model, Effort(), seed)
        gap = np.diff(special.expit(chains.points[..., :2]))
        gaps.append(np.median(gap))
        covered.append(np.quantile(gap, 0.025) < np.diff(truth)[0] < np.quantile(gap, 0.975))
    print(np.mean(covered), stats.pearsonr(gaps, np.diff(truths).ravel()).statistic)
    assert 0.91 <= np.mean(covered) <= 0.99
    assert stats.pearsonr(gaps, np.diff(truths).ravel()).statistic > 0.7
