"""Whole fits against quadrature and an independent optimiser."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import optimize, special

import oracle
from choicefit.fitting import density, exploration, importance
from choicefit.fitting.density import Density
from choicefit.fitting.diagnostics import Estimate
from choicefit.fitting.fit import fit_posterior, fit_tempered
from choicefit.fitting.peaks import find_peaks
from choicefit.kinds.bandit.study.submodel import SubModel
from choicefit.stan.run import StanError
from choicefit.study.effort import Effort
from helpers import MEANS, PAPER, TYPICAL, one_block

PERSON = one_block(*oracle.play(TYPICAL, MEANS, 80, seed=3), arms=3)
RATES = special.expit(np.linspace(-9, 9, 251))
POSITIVES = np.exp(np.linspace(-11, 6, 301))


@pytest.fixture(scope="module")
def grid():
    return oracle.Grid(PAPER["m1"], PERSON, [RATES, POSITIVES])


def tempered(program, trials=PERSON, model=PAPER["m1"], **effort):
    return fit_tempered(program, trials, model, Effort(**effort), seed=1)[0]


def test_wbic_and_evidence_match_quadrature(program, grid):
    fit, power = tempered(program, wbic_mcse=0.01), 1 / math.log(80)
    assert fit.checks.status == "ok"
    assert max(fit.wbic_mcse, fit.neg_log_evidence_mcse) < 0.01
    assert fit.wbic == pytest.approx(grid.mean_loss(power), abs=0.04)
    assert fit.wbic_mcmc == pytest.approx(grid.mean_loss(power), abs=4 * fit.wbic_mcmc_mcse)
    assert fit.neg_log_evidence == pytest.approx(grid.neg_log_evidence(), abs=0.04)


def test_only_the_likelihood_is_tempered(program):
    tight = PAPER["m1"].priors | {"beta": {"dist": "gamma", "shape": 20, "rate": 20}}
    model = SubModel(priors=tight, fixed=PAPER["m1"].fixed)
    grid, power = oracle.Grid(model, PERSON, [RATES, POSITIVES]), 1 / math.log(80)
    assert abs(grid.mean_loss(power) - grid.mean_loss(power, prior_power=power)) > 5
    fit = tempered(program, model=model)
    assert fit.wbic == pytest.approx(grid.mean_loss(power), abs=0.25)
    assert fit.wbic_mcmc == pytest.approx(grid.mean_loss(power), abs=0.7)


def test_forced_trials_do_not_count_towards_the_power(program):
    scored = (np.arange(80) % 4 == 3).astype(np.int32)
    grid = oracle.Grid(PAPER["m1"], PERSON, [RATES, POSITIVES])
    theta = grid.theta | PAPER["m1"].fixed
    grid.log_lik = oracle.log_lik(theta, PERSON.choice, PERSON.reward, 3, forced=1 - scored)
    assert abs(grid.mean_loss(1 / math.log(20)) - grid.mean_loss(1 / math.log(80))) > 0.1
    fit = tempered(program, replace(PERSON, scored=scored), wbic_mcse=0.005)
    assert fit.wbic == pytest.approx(grid.mean_loss(1 / math.log(20)), abs=0.02)


def test_intervals_match_quadrature(program, grid):
    fit, _ = fit_posterior(program, PERSON, PAPER["m1"], Effort(draws=3000), seed=1)
    for name, summary in fit.parameters.items():
        levels = grid.probability_below(name, [summary.lower, summary.median, summary.upper])
        assert (np.abs(levels - [0.025, 0.5, 0.975]) < [0.008, 0.025, 0.008]).all()
        mean = grid.weights(1) @ grid.theta[name]
        sd = math.sqrt(grid.weights(1) @ (grid.theta[name] - mean) ** 2)
        assert summary.mean == pytest.approx(mean, abs=0.06 * sd)
        assert summary.sd == pytest.approx(sd, rel=0.06)


def test_two_peaks_are_weighted_by_their_mass(program):
    """Someone who stays on a poor arm is either guessing, or expects even less of the others."""
    reward = np.random.default_rng(1).normal(0.068, 0.02, 150).round(2)
    person = one_block([2] * 150, reward, arms=4)
    priors = {name: PAPER["m2"].priors[name] for name in ("beta", "q_init")}
    model = SubModel(priors=priors, fixed={"alpha": 0.5, "tau": 0, "alpha_f": 1})
    grid, power = oracle.Grid(model, person, [POSITIVES, POSITIVES[:210]]), 1 / math.log(150)
    fit = tempered(program, person, model)
    far_mass = grid.weights(power) @ (grid.theta["beta"] > 5)
    assert 0.01 < far_mass < 0.99
    assert sorted(fit.checks.peak_masses) == pytest.approx(
        sorted([far_mass, 1 - far_mass]), abs=0.005
    )
    assert fit.checks.status == "ok"
    assert fit.wbic == pytest.approx(grid.mean_loss(power), abs=0.3)
    assert fit.wbic_mcmc == pytest.approx(grid.mean_loss(power), abs=1.5)
    assert fit.neg_log_evidence == pytest.approx(grid.neg_log_evidence(), abs=0.1)


def test_a_third_peak_is_found_on_every_seed(program):
    """Someone who leaves an arm for good may be guessing, learning slowly, or never forgetting."""
    reward = np.r_[0.43, -0.05, np.random.default_rng(3).normal(0.31, 0.2, 98).round(2)]
    person, model = one_block([1, 2] + [1] * 98, reward, arms=2), PAPER["m8"]
    power, is_rate = 1 / math.log(100), np.array(["alpha" in name for name in model.free])

    def loss(u):
        values = np.where(is_rate, special.expit(u), np.exp(u))
        theta = dict(zip(model.free, values, strict=True))
        log_prior = sum(oracle.distribution(p).logpdf(theta[n]) for n, p in model.priors.items())
        log_jacobian = np.log(values * np.where(is_rate, 1 - values, 1)).sum()
        return -power * oracle.log_lik(theta, person.choice, reward, 2) - log_prior - log_jacobian

    never_forgets = optimize.minimize(loss, [2, 2, -0.5, -4, 6]).x
    assert special.expit(never_forgets[-1]) > 0.99
    joint = Density(program, person, model)
    for seed in range(8):
        peaks = find_peaks(joint, power, np.random.default_rng(seed)).tempered
        assert len(peaks) == 3
        assert any(np.abs(peak.centre - never_forgets).max() < 0.05 for peak in peaks)


@pytest.mark.parametrize(
    ("name", "tau", "seed", "on_bound"),
    [("m1", 0, 3, False), ("m8", 1, 4, False), ("m3", 0, 2, True)],
)
def test_the_map_matches_an_independent_optimiser(program, name, tau, seed, on_bound):
    model = PAPER[name]
    person = one_block(*oracle.play(TYPICAL | {"tau": tau}, MEANS, 80, seed), arms=3)
    priors = [oracle.distribution(prior) for prior in model.priors.values()]

    def loss(values):
        theta = dict(zip(model.free, values, strict=True)) | model.fixed
        log_prior = sum(prior.logpdf(v) for prior, v in zip(priors, values, strict=True))
        return -oracle.log_lik(theta, person.choice, person.reward, 3) - log_prior

    bounds = [(0, 1) if "alpha" in parameter else (0, 40) for parameter in model.free]
    best = optimize.differential_evolution(
        loss, bounds, rng=1, tol=1e-10, vectorized=True, updating="deferred", polish=False
    )
    fit = tempered(program, person, model)
    assert fit.map_log_posterior == pytest.approx(-best.fun, abs=1e-5)
    assert list(fit.map.values()) == pytest.approx(best.x, rel=5e-3, abs=1e-5)
    assert (fit.map.get("tau") == 0) == on_bound


def test_a_prior_of_unbounded_density_has_no_map(program):
    priors = PAPER["m1"].priors | {"alpha": {"dist": "beta", "a": 0.5, "b": 0.5}}
    fit = tempered(program, model=SubModel(priors=priors, fixed=PAPER["m1"].fixed))
    assert (fit.checks.status, fit.map) == ("ok", {})
    assert "prior of alpha has unbounded density" in fit.no_map_reason


def test_a_learner_that_throws_at_a_bound_keeps_its_wbic_and_its_map(program, monkeypatch):
    person, real = one_block(*oracle.play(TYPICAL, MEANS, 80, seed=2), arms=3), density.run_stan
    unguarded = tempered(program, person, PAPER["m3"])

    def throwing(program, method, data, **options):
        tried = [data["points"], *(start["z"] for start in options.get("starts", ()))]
        if (np.concatenate(tried) < -700).any():  # which stands for tau = 0
            raise StanError("Scale parameter is 0, but must be positive!")
        return real(program, method, data, **options)

    monkeypatch.setattr(density, "run_stan", throwing)
    fit = tempered(program, person, PAPER["m3"])
    assert (fit.checks.status, fit.wbic, unguarded.map["tau"]) == ("ok", unguarded.wbic, 0)
    assert fit.map == pytest.approx(unguarded.map, abs=1e-4)


def test_a_surviving_cauchy_tail_has_no_mean(program):
    never_repeats = one_block(range(1, 26), [0.9] * 25, arms=30)
    fit, _ = fit_posterior(program, never_repeats, PAPER["m3"], Effort(), seed=1)
    assert (fit.parameters["tau"].mean, fit.parameters["tau"].sd) == (None, None)
    assert fit.parameters["tau"].median > 5
    assert fit.parameters["beta"].sd > 0


def test_choices_that_no_parameter_affects_score_chance(program):
    first_trials = replace(one_block([1, 2, 3, 1], [1, 0, 1, 1], 3), step=np.ones(4, np.int32))
    fit = tempered(program, first_trials)
    assert fit.checks.status == "ok"
    assert fit.wbic == pytest.approx(4 * math.log(3))


def test_short_chains_are_retried_and_then_marked(program):
    failed = tempered(program, draws=10, retries=0)
    assert (failed.checks.status, failed.wbic, failed.map) == ("failed", None, {})
    assert tempered(program, draws=100, retries=0).checks.status == "marginal"
    assert tempered(program, draws=100, retries=4).checks.status == "ok"


def test_ten_chains_come_back_in_the_order_of_their_starts(program):
    method = ["sample", "num_chains=11", "num_samples=1", "num_warmup=0", "adapt", "engaged=0"]
    method += ["algorithm=hmc", "engine=nuts", "max_depth=1", "stepsize=1e-9"]
    starts = [{"z": [chain / 10, 0]} for chain in range(11)]
    draws = Density(program, PERSON, PAPER["m1"]).sample(method, {}, 1, starts)["z"]
    assert draws[:, 0, 0] == pytest.approx(np.arange(11) / 10, abs=1e-6)


def test_unreliable_importance_sampling_falls_back_on_longer_chains(program, grid, monkeypatch):
    monkeypatch.setattr(importance, "pareto_k", lambda _: 0.9)
    fit = tempered(program)
    assert (fit.checks.status, fit.neg_log_evidence) == ("ok", None)
    assert fit.wbic == fit.wbic_mcmc == pytest.approx(grid.mean_loss(1 / math.log(80)), abs=0.28)
    assert fit.wbic_mcse < 0.07


def test_a_lasting_disagreement_fails_the_fit(program, monkeypatch):
    tries = []

    def biased(*arguments):
        tries.append(sample := importance.importance_sample(*arguments))
        return replace(sample, mean_log_lik=Estimate(sample.mean_log_lik.value + 3, 0.05))

    monkeypatch.setattr(exploration, "importance_sample", biased)
    fit = tempered(program, retries=1)
    assert (fit.checks.status, fit.wbic, len(tries)) == ("failed", None, 2)
    assert "disagree" in fit.checks.reason


@pytest.mark.slow
def test_stated_errors_are_honest_over_seeds(program, grid):
    fits = [fit_tempered(program, PERSON, PAPER["m1"], Effort(), seed)[0] for seed in range(200)]
    truths = {"wbic": grid.mean_loss(1 / math.log(80)), "neg_log_evidence": grid.neg_log_evidence()}
    for name, truth in (truths | {"wbic_mcmc": truths["wbic"]}).items():
        z = [(getattr(fit, name) - truth) / getattr(fit, f"{name}_mcse") for fit in fits]
        assert 0.7 < np.sqrt(np.mean(np.square(z))) < 1.4, name
