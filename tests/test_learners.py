"""Every mechanism and learner against NumPy: its likelihood, its trial values and its simulator."""

import math
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

import oracle
from choicefit.fitting.density import Density, wbic_power
from choicefit.fitting.fit import fit_tempered
from choicefit.fitting.records import TemperedFit
from choicefit.fitting.scale import constrained
from choicefit.kinds.bandit.exact import fit_exact
from choicefit.kinds.bandit.play import play, replay
from choicefit.kinds.bandit.programs import program_of
from choicefit.kinds.bandit.study.simulating import Payoffs
from choicefit.kinds.bandit.trials.lotteries import Lotteries
from choicefit.kinds.bandit.trials.trials import Trials
from choicefit.study.effort import Effort
from helpers import CHANCE, MEANS, TYPICAL, one_block, study, usual_values

slow = pytest.mark.slow
FURTHER = ["alpha_neg", "alpha_u", "rho", "kappa", "lapse"]
KALMAN = {"learner": "kalman", "free": ["beta", "sd_init"], "fixed": {"sd_noise": 0.3}}
WSLS = {"learner": "win_stay_lose_shift", "free": ["p_win", "p_lose"], "fixed": {"threshold": 0.4}}
FULL = {
    "delta_rule": {"free": [*oracle.NAMES, *FURTHER, "alpha_c"]},
    "kalman": KALMAN
    | {"free": ["beta", "q_init", "tau", "sd_init", "sd_drift", "decay", "kappa", "lapse"]},
    "win_stay_lose_shift": WSLS | {"free": ["p_win", "p_lose", "lapse"]},
    "random": {"learner": "random"},
}


def tiered(learners):
    """Each further learner takes a compile, so only the delta rule is in the quick tier."""
    return [pytest.param(name, marks=() if name == "delta_rule" else slow) for name in learners]


def model_of(**keys):
    return study(models=[keys | {"name": "m"}]).models["m"]


def random_trials(rng, arms, n, offers):
    step = np.ones(n, np.int32)
    for row in range(1, n):
        step[row] = 1 if rng.random() < 0.08 else step[row - 1] + 1
    choice = (rng.choice(arms, n, p=rng.dirichlet(np.ones(arms))) + 1).astype(np.int32)
    scored = np.r_[1, rng.random(n - 1) < 0.85].astype(np.int32)
    trials = Trials(arms, 1.0, step, choice, rng.normal(0.3, 0.8, n), scored)
    if not offers:
        return trials
    menus = [sorted({arm, *rng.integers(1, arms + 1, 2)}, reverse=True) for arm in choice]
    return replace(trials, offered=np.array([[*menu, 0, 0][:3] for menu in menus], np.int32))


def values_at(model, point):
    return {
        name: float(constrained(prior, u))
        for (name, prior), u in zip(model.priors.items(), point, strict=True)
    }


def expected(model, values, trials):
    theta = values | model.fixed | {name: values[source] for name, source in model.tied.items()}
    first, offered = (
        np.flatnonzero(trials.step == 1),
        trials.offered if trials.offered.size else None,
    )
    return oracle.by_trial(
        model.learner_name, theta, trials.choice, trials.reward, trials.arms, first, offered
    )


def check_against_numpy(model, trials, rng):
    points, scored = rng.normal(0, 1.2, (3, len(model.free))), trials.scored == 1
    tables = [expected(model, values_at(model, point), trials) for point in points]
    totals = [np.log(table[scored, 0]).sum() for table in tables]
    for vectorise in (True, False) if model.free else ():
        density = Density(program_of(model).compiled(), trials, model, vectorise=vectorise)
        np.testing.assert_allclose(density.score(points).log_lik, totals, rtol=1e-9, atol=1e-9)
    replayed = replay(model, values_at(model, points[0]), trials)
    np.testing.assert_allclose(np.exp(replayed["log_lik"]), tables[0][:, 0], rtol=1e-9)
    np.testing.assert_allclose(usual_values(replayed), tables[0][:, 1:], rtol=1e-9, atol=1e-11)


@settings(max_examples=150)
@given(
    seed=st.integers(0, 2**32),
    arms=st.sampled_from([2, 3, 12]),
    offers=st.booleans(),
    free=st.sets(st.sampled_from(["q_init", "tau", "alpha_f", "alpha_c", *FURTHER])),
    tie=st.sampled_from([{}, {"alpha_u": "alpha"}, {"alpha_neg": "alpha_f"}]),
    fixed=st.sampled_from(
        [{}, {"kappa": -1, "rho": 2}, {"alpha_neg": 0.1}, {"lapse": 0.2, "alpha_u": 0.3}]
    ),
)
def test_any_combination_of_mechanisms_equals_numpy(seed, arms, offers, free, tie, fixed):
    rng = np.random.default_rng(seed)
    free = free | {"kappa"} if "alpha_c" in free else free
    tie = {name: other for name, other in tie.items() if name not in free}
    fixed = {name: value for name, value in fixed.items() if name not in {*free, *tie}}
    model = model_of(free=["alpha", "beta", *free], tie=tie, fixed=fixed)
    check_against_numpy(model, random_trials(rng, arms, 60, offers), rng)


@pytest.mark.parametrize("learner", tiered(FULL))
def test_each_learner_equals_numpy(learner):
    rng = np.random.default_rng(1)
    for arms, offers in product([2, 5], [False, True]):
        check_against_numpy(model_of(**FULL[learner]), random_trials(rng, arms, 80, offers), rng)


@pytest.mark.parametrize(
    ("simple", "name", "neutral_u"),
    [
        *(
            ({"free": oracle.NAMES}, name, u)
            for name, u in zip(FURTHER, [0.3, -800, 0, 0, -800], strict=True)
        ),
        ({"free": [*oracle.NAMES, "kappa"]}, "alpha_c", 800),
        *(
            pytest.param(KALMAN, name, u, marks=slow)
            for name, u in {"tau": -800, "sd_drift": -800, "decay": 800, "lapse": -800}.items()
        ),
        pytest.param(WSLS, "kappa", 0, marks=slow),
    ],
)
def test_a_mechanism_drops_out_at_its_neutral_value(simple, name, neutral_u):
    trials = random_trials(np.random.default_rng(2), 6, 70, offers=False)
    models = model_of(**simple), model_of(**simple | {"free": [*simple["free"], name]})

    def log_lik(model, u):
        point = [[u if each == name else 0.3 for each in model.free]]
        return (
            Density(program_of(model).compiled(), trials, model).score(np.array(point)).log_lik[0]
        )

    assert log_lik(models[1], neutral_u) == pytest.approx(log_lik(models[0], None), abs=1e-9)
    assert abs(log_lik(models[1], 1) - log_lik(models[0], None)) > 0.01


@pytest.mark.parametrize("learner", tiered(["delta_rule", "kalman", "win_stay_lose_shift"]))
def test_gradients_lead_to_a_peak_of_the_density(learner):
    model, trials = (
        model_of(**FULL[learner]),
        random_trials(np.random.default_rng(3), 8, 90, offers=False),
    )
    density = Density(program_of(model).compiled(), trials, model)
    summit, height = density.climb(np.zeros(density.dimensions), 1)
    around = summit + 0.03 * np.vstack([np.eye(len(summit)), -np.eye(len(summit))])
    assert density.score(around).log_density(1).max() < height


def test_extreme_mechanisms_do_not_overflow(program):
    model, rng = model_of(**FULL["delta_rule"]), np.random.default_rng(4)
    trials, points = random_trials(rng, 9, 60, offers=False), rng.normal(0, 4, (3000, 11))
    points[:, model.free.index("kappa")] *= 60
    fast, steps = (
        Density(program, trials, model, vectorise=v).score(points).log_lik for v in (True, False)
    )
    assert np.isfinite(fast).all()
    np.testing.assert_allclose(fast, steps, rtol=1e-7)


@pytest.mark.parametrize("offers", [False, True])
@pytest.mark.parametrize("learner", tiered(FULL))
def test_simulated_choices_follow_the_likelihood(learner, offers):
    model, means, agents = model_of(**FULL[learner]), np.array([-0.4, 0.5, 1.3]), 20_000
    values = values_at(model, np.resize([0.4, -0.6], len(model.free)))
    design = replace(one_block([1, 3, 1, 1], [0] * 4, 3), scored=np.array([1, 0, 1, 1], np.int32))
    if offers:
        design = replace(
            design, offered=np.array([[2, 1, 0], [3, 1, 0], [3, 2, 1], [3, 2, 0]], np.int32)
        )
    choices, *_ = play(
        model,
        [values] * agents,
        design,
        Lotteries.certain(np.tile(means, (4, 1))),
        1,
        seed=1,
    )
    sequences, counts = np.unique(choices, axis=0, return_counts=True)
    assert set(sequences[:, 1]) == {3}
    chances = [
        expected(model, values, replace(design, choice=s, reward=means[s - 1]))[[0, 2, 3], 0].prod()
        for s in sequences
    ]
    assert stats.chisquare(counts, agents * np.array(chances)).pvalue > 0.001


def test_rewards_follow_the_payoffs():
    model, design = model_of(**CHANCE), one_block([1, 1], [0, 0], 2)
    means = np.array([[-5.0, 0], [8, 10]])
    for payoffs in (
        Payoffs(means=[0], sd=3),
        Payoffs(means=[0], noise="bernoulli", outcomes=(-10, 10)),
    ):
        choice, reward, _ = play(
            model, [{}] * 20_000, design, Lotteries.certain(means).with_noise(payoffs), 10, seed=2
        )
        noise = 10 * reward - means[[0, 1], choice - 1]
        assert np.abs(noise.mean(axis=0)).max() < 0.2
        assert (
            noise.std() == pytest.approx(3, rel=0.02) if payoffs.sd else set(reward.flat) == {-1, 1}
        )


def test_random_choice_is_exact():
    trials = random_trials(np.random.default_rng(5), 4, 50, offers=True)
    chance = sum(math.log(np.count_nonzero(menu)) for menu in trials.offered[trials.scored == 1])
    fit = fit_exact(trials, model_of(**CHANCE), TemperedFit)
    assert [fit.wbic, fit.neg_log_evidence, trials.chance] == pytest.approx([chance] * 3, abs=1e-10)
    assert fit.wbic_mcse == 0


@slow
def test_win_stay_lose_shift_has_a_closed_form():
    choice, reward = oracle.play(TYPICAL | {"beta": 3}, MEANS, 120, seed=1)
    model, power = model_of(**WSLS | {"fixed": {"threshold": 1}}), wbic_power(120)
    fit, _ = fit_tempered(
        program_of(model).compiled(), one_block(choice, reward, 3), model, Effort(), seed=1
    )
    stayed, won = choice[1:] == choice[:-1], reward[:-1] > 1
    wbic = evidence = math.log(3) + (~stayed).sum() * math.log(2)
    for name, did in {"p_win": stayed[won], "p_lose": ~stayed[~won]}.items():
        counts = np.array([did.sum(), (~did).sum()])
        shapes = 2 + power * counts
        wbic -= counts @ (special.digamma(shapes) - special.digamma(shapes.sum()))
        evidence -= special.betaln(*2 + counts) - special.betaln(2, 2)
        assert fit.map[name] == pytest.approx((counts[0] + 1) / (counts.sum() + 2), abs=1e-4)
    assert [fit.wbic, fit.neg_log_evidence] == pytest.approx([wbic, evidence], abs=0.15)


def test_a_map_that_the_prior_alone_decides_is_flagged(program):
    choice, reward = oracle.play(TYPICAL, MEANS, 80, seed=3)
    model = model_of(free=["alpha", "beta", "rho"])  # this person never lost
    fit, _ = fit_tempered(program, one_block(choice, np.abs(reward), 3), model, Effort(), seed=1)
    assert fit.decided_by_prior == ["rho"]
    assert fit.map["rho"] == pytest.approx(math.exp(-(0.7**2)), rel=1e-3)
