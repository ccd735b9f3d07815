"""Long statistical checks of whole fits."""

import numpy as np
import pytest
from arviz_stats.base.array import array_stats
from scipy import stats

import oracle
from choicefit.files import PROJECT
from choicefit.fitting.density import Density, wbic_power
from choicefit.fitting.fit import fit_posterior, fit_tempered
from choicefit.kinds.bandit.play import play
from choicefit.kinds.bandit.simulation.recovery import prior_draw
from choicefit.kinds.bandit.study.checked import load_study
from choicefit.kinds.bandit.study.simulating import Payoffs
from choicefit.kinds.bandit.study.submodel import SubModel
from choicefit.kinds.bandit.trials.lotteries import Lotteries
from choicefit.kinds.bandit.trials.study_data import study_dataset
from choicefit.study.effort import Effort
from helpers import PAPER, one_block, study

pytestmark = pytest.mark.slow
M8, MEANS = PAPER["m8"], np.tile([0.6, 0.8, 1.0, 1.3], (40, 1))


def uniformity(draws_given):
    """Simulation-based calibration (Talts et al. 2018): a p-value for each quantity's ranks."""
    rng, ranks = np.random.default_rng(1), []
    for seed in range(200):
        truth, design = prior_draw(M8, rng), one_block([1] * 40, [0] * 40, 4)
        (choice,), (reward,), _ = play(
            M8,
            [truth],
            design,
            Lotteries.certain(MEANS).with_noise(Payoffs(means=[1], sd=0.2)),
            1,
            seed,
        )
        draws = draws_given(one_block(choice, reward, 4), seed)
        series = {name: np.r_[truth[name], draws[name][:99]] for name in M8.free}
        series["log_lik"] = oracle.log_lik(series, choice, reward, 4)
        # Where choices are certain, log-likelihoods tie at 0.
        ranks.append(
            [np.lexsort((rng.random(100), each.round(9))).argmin() for each in series.values()]
        )
    counts = [np.bincount(each // 10, minlength=10) for each in np.transpose(ranks)]
    found = dict(zip(series, stats.chisquare(counts, axis=1).pvalue.tolist(), strict=True))
    print(found)
    return found


def test_m8_is_calibrated(program):
    found = uniformity(
        lambda trials, seed: fit_posterior(program, trials, M8, Effort(), seed)[0].draws
    )
    assert min(found.values()) > 0.01 / 6


def test_calibration_catches_a_wrong_prior(program):
    wrong = SubModel(
        priors=M8.priors | {"beta": {"dist": "gamma", "shape": 2, "rate": 1}}, fixed={}
    )
    found = uniformity(
        lambda trials, seed: fit_posterior(program, trials, wrong, Effort(), seed)[0].draws
    )
    assert found["beta"] < 1e-4


def test_calibration_catches_a_fit_that_ignores_the_data():
    rng = np.random.default_rng(2)
    found = uniformity(
        lambda *_: {name: oracle.distribution(p).rvs(99, rng) for name, p in M8.priors.items()}
    )
    assert found.pop("log_lik") < 1e-4
    assert min(found.values()) > 0.01 / 6


@pytest.mark.parametrize("who", ["simulated01", "simulated02", "simulated03"])
def test_eight_parameters_agree_with_a_long_plain_run(program, monkeypatch, who):
    monkeypatch.chdir(PROJECT)
    trials = study_dataset(load_study(PROJECT / "config/config.yaml")).participants[who]
    model = study(
        models=[{"name": "m", "free": [*oracle.NAMES, "alpha_neg", "kappa", "lapse"]}]
    ).models["m"]
    fit, _ = fit_tempered(program, trials, model, Effort(), seed=1)
    method = ["sample", "num_chains=4", "num_samples=10000", "adapt", "delta=0.9"]
    log_lik = Density(program, trials, model).sample(method, {"power": wbic_power(100)}, seed=1)[
        "log_lik"
    ]
    error = np.hypot(fit.wbic_mcse, array_stats.mcse(log_lik, method="mean"))
    print(who, fit.wbic, -log_lik.mean(), error)
    assert (fit.checks.status, array_stats.rhat(log_lik) < 1.01) == ("ok", True)
    assert fit.wbic == pytest.approx(-log_lik.mean(), abs=3 * error)
