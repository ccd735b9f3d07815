"""Over many simulated studies: false findings, coverage and power of the pooled fit's effects.

These fit 70,000 people, so a spline through a NumPy likelihood stands in for Stan's.
"""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import interpolate, special, stats

import oracle
from choicefit.fitting.peaks import Peak
from choicefit.fitting.weights import moments
from choicefit.pooling.design import Design
from helpers import PAPER, pool

pytestmark = pytest.mark.slow
MODEL = PAPER["m1"]
LOGITS, LOGS = np.linspace(-10, 8, 55), np.linspace(-4, 6, 41)
GRID = np.stack(np.meshgrid(LOGITS, LOGS, indexing="ij"), axis=-1).reshape(-1, 2)
ALPHAS, BETAS = special.expit(GRID[:, 0]), np.exp(GRID[:, 1])
LOG_PRIOR = (
    oracle.distribution(MODEL.priors["alpha"]).logpdf(ALPHAS)
    + oracle.distribution(MODEL.priors["beta"]).logpdf(BETAS)
    + np.log(ALPHAS * (1 - ALPHAS) * BETAS)
)


def played(u, n_trials, rng):
    """Two arms pay 70% and 30% of the time. Each person's log-likelihood on the grid."""
    everyone, (alpha, beta) = np.arange(len(u)), (special.expit(u[:, 0]), np.exp(u[:, 1]))
    own, values = np.full((len(u), 2), 0.5), np.full((len(u), 2, len(LOGITS)), 0.5)
    log_liks = np.zeros((len(u), len(LOGITS), len(LOGS)), np.float32)
    for _ in range(n_trials):
        arm = (rng.random(len(u)) < special.expit(beta * (own[:, 1] - own[:, 0]))).astype(int)
        reward = rng.random(len(u)) < np.array([0.3, 0.7])[arm]
        behind = values[everyone, 1 - arm] - values[everyone, arm]
        x = np.float32(behind)[..., None] * np.float32(np.exp(LOGS))
        log_liks -= np.maximum(x, 0) + np.log(1 + np.exp(-np.minimum(np.abs(x), 60)))
        own[everyone, arm] += alpha * (reward - own[everyone, arm])
        values[everyone, arm] += special.expit(LOGITS) * (reward[:, None] - values[everyone, arm])
    return list(log_liks.astype(float))


def as_given(log_lik):
    """With the person's separate posterior mean of the learning rate's logit."""
    spline = interpolate.RectBivariateSpline(LOGITS, LOGS, log_lik)
    density = SimpleNamespace(score=lambda u, **_: SimpleNamespace(log_lik=spline.ev(*u.T)))
    centre, covariance = moments(GRID, special.softmax(log_lik.ravel() + LOG_PRIOR))
    return (density, [Peak(centre, covariance + 0.01 * np.eye(2), 0)]), centre[0]


def study(seed, sizes=(30, 30), trials=(100, 100), betas=(8, 2), effect=0, sd=0.4, retest=None):
    """The second condition's learning rate is higher by `effect` logits than the first's 0.15."""
    rng, identities, found = np.random.default_rng([*sizes, *trials, seed]), {}, {}
    shared = rng.normal(size=(sizes[0], 2))
    for at, name in enumerate("ab"):
        z = rng.normal(size=(sizes[at], 2))
        z = z if retest is None else retest**0.5 * shared + (1 - retest) ** 0.5 * z
        u = [special.logit(0.15) + at * effect, np.log(betas[at])] + z * [sd, 0.3]
        for number, log_lik in enumerate(played(u, trials[at], rng)):
            key = f"{name}{number}"
            identities[key] = (key if retest is None else str(number), name)
            found[key] = as_given(log_lik)
    design = Design.of(identities)
    group = pool([found[key][0] for key in design.keys], MODEL.free_parameters, design, seed=seed)[
        0
    ].group
    a, b = ([own[1] for key, own in found.items() if key[0] == name] for name in "ab")
    test = stats.ttest_ind(a, b, equal_var=False) if retest is None else stats.ttest_rel(a, b)
    row = {"failed": group.status == "failed", "t_test": test.pvalue < 0.05}
    for own, true in zip(group.effects, [effect, np.log(betas[1] / betas[0])], strict=False):
        row[f"{own.parameter}_found"] = not own.unbounded.lower < 0 < own.unbounded.upper
        row[f"{own.parameter}_covered"] = own.unbounded.lower < true < own.unbounded.upper
    if group.correlations:
        row |= {
            "retest": group.correlations[0].estimate.median,
            "separate": np.corrcoef(a, b)[0, 1],
        }
    return row


def rates(count=200, **design):
    means = pd.DataFrame(study(seed, **design) for seed in range(count)).astype(float).mean()
    print(design, means.round(3).to_dict())
    assert means.failed <= 0.02
    return means


@pytest.mark.parametrize(
    "design",
    [
        {"sd": 0},
        {"trials": (40, 160)},
        {"sizes": (15, 60)},
        {"retest": 0.7},
    ],
    ids=str,
)
def test_a_difference_in_beta_is_no_finding_about_the_learning_rate(design):
    assert rates(**design).alpha_found <= 0.09


def test_a_planted_difference_is_covered():
    means = rates(effect=0.8)
    assert 0.91 <= means.alpha_covered <= 0.99
    assert 0.91 <= means.beta_covered <= 0.99


def test_within_people_power_is_at_least_that_of_the_paired_t_test():
    means = rates(betas=(5, 5), effect=0.45, retest=0.7, sizes=(20, 20))
    assert means.alpha_found >= means.t_test


def test_a_retest_correlation_is_recovered_where_separate_estimates_miss_it():
    means = rates(40, betas=(5, 5), sd=1, retest=0.7, sizes=(60, 60), trials=(150, 150))
    assert means.separate < 0.55
    assert means.retest == pytest.approx(0.7, abs=0.1)
