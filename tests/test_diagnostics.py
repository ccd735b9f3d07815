import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal, stats

from choicefit.fitting.diagnostics import Convergence, pareto_k
from choicefit.fitting.proposal import Proposal, SobolReplicates
from choicefit.fitting.shape import Shape


def status(spoil=lambda series: None, divergent=0):
    """Of two parameters and the log-likelihood, by chain and draw."""
    series = np.random.default_rng(0).normal(size=(3, 4, 1000))
    spoil(series)
    flags = (np.arange(4000) < divergent).reshape(4, 1000)
    return Convergence.of(np.moveaxis(series[:2], 0, -1), series[2], flags).status


def test_independent_draws_pass():
    assert status() == status(divergent=39) == "ok"
    assert status(divergent=40) == "marginal"


@pytest.mark.parametrize("which", [0, 1, 2])
@pytest.mark.parametrize(
    "spoilt",
    [
        lambda x: x + np.array([[3], [0], [0], [0]]),
        lambda x: x * np.array([[10], [1], [1], [1]]),
        lambda x: x + np.linspace(0, 5, 1000),
        lambda x: signal.lfilter([1], [1, -0.995], x),
        lambda x: x * np.array([[0], [1], [1], [1]]),
        lambda x: np.where(x == x[1, 5], np.nan, x),
        lambda x: np.where(x == x[1, 5], np.inf, x),
    ],
    ids=["apart", "wider", "drifting", "sticky", "stuck", "nan", "infinite"],
)
def test_chains_that_have_not_mixed_are_caught(which, spoilt):
    def spoil(series):
        series[which] = spoilt(series[which])

    assert status(spoil) == "failed"


@pytest.mark.parametrize(
    ("rhat", "ess", "expected"),
    [
        (1.009, 400, "ok"),
        (1.01, 400, "marginal"),
        (1.0, 399, "marginal"),
        (1.099, 100, "marginal"),
        (1.1, 1000, "failed"),
        (1.0, 99, "failed"),
    ],
)
def test_thresholds(rhat, ess, expected):
    assert Convergence(rhat, ess, 0, 0).status == expected


def test_one_bad_peak_fails_the_fit():
    peaks = [Convergence(1.0, 900, 0, 0), Convergence(np.nan, np.nan, 0, 0)]
    assert Convergence.worst(peaks).status == "failed"


@pytest.mark.parametrize("k", [0, 0.5, 1])
def test_pareto_k_reads_the_right_tail(k):
    values = stats.genpareto(k).rvs(40_000, random_state=1)
    assert pareto_k(values) == pytest.approx(k, abs=0.15)


@given(seed=st.integers(0, 2**32), dimensions=st.integers(1, 3))
def test_a_proposal_draws_from_the_density_that_it_states(seed, dimensions):
    rng = np.random.default_rng(seed)
    skewed = rng.gamma(2, size=(500, dimensions)) @ (np.eye(dimensions) + 0.3) - 2
    parts = [(Shape.fitted(skewed, rng.random(500)), 0.7)]
    parts.append((Shape.normal(np.zeros(dimensions), np.eye(dimensions)), rng.uniform(0.2, 1)))
    proposal = Proposal.mixing(parts)
    points = proposal.points(SobolReplicates(dimensions + 1, 2, rng).take(4096))
    ratio = np.exp(stats.norm.logpdf(points).sum(axis=1) - proposal.log_density(points))
    assert ratio.mean() == pytest.approx(1, abs=0.02)
