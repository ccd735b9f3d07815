"""Effects, correlations and reliability, against normal models whose answers are known."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, special, stats

from choicefit.fitting.peaks import Peak
from choicefit.pooling.design import Covariate, Design, FreeParameter
from choicefit.pooling.hierarchy import Groups, Hierarchy
from choicefit.study.priors import Beta, Normal
from helpers import pool

PRIOR = Normal(dist="normal", mean=0, sd=2)
S = 2 * stats.norm.ppf(0.84)
X = [FreeParameter("x", PRIOR)]
NOISE = 0.6


def seen(values):
    """A normal likelihood."""

    def score(points, **_):
        return SimpleNamespace(log_lik=stats.norm.logpdf(points, values, NOISE).sum(axis=1))

    return SimpleNamespace(score=score), [Peak(values, NOISE**2 * np.eye(len(values)), 0)]


class Regression:
    """With the coefficients integrated out exactly, and the sds on a grid."""

    def __init__(self, y, terms, covariances, log_prior):
        prior = np.diag([4] + [S**2] * (terms.shape[1] - 1))
        noise = covariances + NOISE**2 * np.eye(len(y))
        whole = noise + terms @ prior @ terms.T
        solved = np.linalg.inv(whole)
        log_mass = log_prior - (solved @ y @ y + np.linalg.slogdet(2 * np.pi * whole)[1]) / 2
        self.log_evidence, self.weights = special.logsumexp(log_mass), special.softmax(log_mass)
        gain = prior @ terms.T @ solved
        self.means = gain @ y
        self.sds = np.sqrt((prior - gain @ terms @ prior).diagonal(axis1=1, axis2=2))

    def mass_below(self, term, value):
        return self.weights @ stats.norm.cdf(value, self.means[:, term], self.sds[:, term])

    def assert_meets(self, term, effect):
        own = effect.unbounded
        masses = [self.mass_below(term, end) for end in (own.median, own.lower, own.upper, 0)]
        errors = np.abs(masses - np.array([0.5, 0.025, 0.975, 1 - effect.p_positive]))
        assert (errors < [0.05, 0.012, 0.012, 0.04]).all()


def log_prior_of(log_sd):
    return stats.norm.logpdf(log_sd, np.log(S / 2))


def test_a_number_and_a_label_between_people():
    rng, ids = np.random.default_rng(1), list(map(str, range(24)))
    age, site = rng.uniform(20, 60, 24), np.arange(24) % 4 // 1.5
    y = 0.05 * age - 2 + (site == 2) + rng.normal(size=24)
    covariates = [
        Covariate(name="age", values=dict(zip(ids, age, strict=True))),
        Covariate(name="site", values=dict(zip(ids, site, strict=True)), labels=["a", "b", "c"]),
    ]
    design = Design.of({who: (who, "") for who in ids}, covariates)
    group = pool([seen(each) for each in y[:, None]], X, design)[0].group

    terms = np.column_stack([age / age.std(ddof=1), site == 1, site == 2])
    terms, log_sd = np.column_stack([np.ones(24), terms - terms.mean(0)]), np.linspace(-4, 2, 300)
    variances = np.exp(2 * log_sd)
    truth = Regression(y, terms, variances[:, None, None] * np.eye(24), log_prior_of(log_sd))
    assert [each.term for each in group.effects] == ["age", "site[b]", "site[c]"]
    for term, effect in enumerate(group.effects, 1):
        truth.assert_meets(term, effect)
    shares = variances / (variances + NOISE**2)
    median = np.quantile(shares, 0.5, weights=truth.weights, method="inverted_cdf")
    assert group.reliability["x"].median == pytest.approx(median, abs=0.03)
    oldest = [each for each in group.levels if each.covariate == "age"][-1]
    expected = truth.weights @ truth.means[:, :2] @ [1, terms[:, 1].max()]
    assert oldest.typical.median == pytest.approx(expected, abs=0.05)


def test_three_visits_with_some_missed_and_a_group():
    rng = np.random.default_rng(2)
    who, visit = np.transpose([(n, v) for n in range(12) for v in range(3) if (n + v) % 7])
    y = rng.normal(size=12)[who] + rng.normal(0, 0.7, len(who)) + (visit == 2) * (who % 2)
    patient = Covariate(name="patient", values={str(n): n % 2 for n in range(12)})
    identities = {f"{n} {v}": (str(n), "abc"[v]) for n, v in zip(who, visit, strict=True)}
    fit = pool([seen(each) for each in y[:, None]], X, Design.of(identities, [patient]))[0]

    between = [np.ones(len(y)), who % 2 - 0.5]
    within = [1, (visit == 1) - 1 / 3, (visit == 2) - 1 / 3]
    terms = np.transpose([a * b for a in within for b in between])
    log_sds = np.reshape(np.meshgrid(*[np.linspace(-4, 2, 50)] * 2), (2, -1))
    of_mean, of_contrasts = np.exp(2 * log_sds)[:, :, None, None]
    covariances = (who == who[:, None]) * (of_mean - of_contrasts) / 3 + np.eye(
        len(y)
    ) * of_contrasts

    def fitted(kept):
        own = covariances[:, kept][:, :, kept]
        return Regression(y[kept], terms[kept], own, log_prior_of(log_sds).sum(axis=0))

    truth = fitted(who >= 0)
    assert fit.group.effects[-1].term == "patient:condition[c]"
    for term, effect in enumerate(fit.group.effects, 1):
        truth.assert_meets(term, effect)
    for at in (0, -1):
        held_out = fitted(who != who[at]).log_evidence - truth.log_evidence
        assert fit.people[at].held_out == pytest.approx(held_out, abs=0.12)
    retest = ((of_mean - of_contrasts) / (of_mean + 2 * of_contrasts)).ravel()
    (found,) = fit.group.correlations
    assert truth.weights @ (retest < found.estimate.median) == pytest.approx(0.5, abs=0.08)
    b_less_c = fit.group.condition_pairs[2].unbounded.median
    assert b_less_c == pytest.approx(
        truth.weights @ (truth.means[:, 2] - truth.means[:, 4]), abs=0.04
    )


def test_a_correlation_is_freed_of_the_noise():
    rng = np.random.default_rng(3)
    true = rng.multivariate_normal([0, 0], [[0.6, 0.48], [0.48, 0.6]], 80)
    y, parameters = rng.normal(true, NOISE), [*X, FreeParameter("y", PRIOR)]
    design = Design.of({str(n): (str(n), "") for n in range(80)}, correlations=True)
    (found,) = pool(list(map(seen, y)), parameters, design)[0].group.correlations
    covariance = np.cov(y.T)
    disattenuated = covariance[0, 1] / np.sqrt((covariance.diagonal() - NOISE**2).prod())
    assert np.corrcoef(y.T)[0, 1] + 0.1 < found.estimate.median < disattenuated


def test_an_effect_on_the_parameters_own_scale():
    group = Covariate(name="g", values={str(n): n % 2 for n in range(40)}, labels=["a", "b"])
    y = (np.arange(40) % 2 * 2 - 2 + np.linspace(-1, 1, 40))[:, None]
    design = Design.of({who: (who, "") for who in group.values}, [group])
    rate = FreeParameter("x", Beta(dist="beta", a=1, b=1))
    fit = pool(list(map(seen, y)), [rate], design)[0]
    (effect,) = fit.group.effects
    assert [effect.start, effect.end] == pytest.approx(special.expit([-2, 0]), abs=0.015)
    assert effect.change.median == pytest.approx(effect.end - effect.start, abs=0.005)
    in_sds = effect.unbounded.median / fit.group.sd["x"].median
    assert effect.in_sds.median == pytest.approx(in_sds, rel=0.05)


def correlated(n_parameters, labels=(), visits="a"):
    parameters = [FreeParameter(f"x{n}", PRIOR, "phase", labels) for n in range(n_parameters)]
    identities = {visit: ("p", visit) for visit in visits}
    return Hierarchy(parameters, Design.of(identities, correlations=True))


@settings(max_examples=25)
@given(st.integers(1, 3), st.sampled_from(["", "ab", "abc"]), st.integers(1, 3), st.integers(0, 99))
def test_natural_parameters_give_the_normal_density(n_parameters, labels, attended, seed):
    hierarchy, rng = correlated(n_parameters, labels, "abc"), np.random.default_rng(seed)
    groups = Groups(hierarchy, rng.normal(size=(2, len(hierarchy.widest))))
    terms, size = hierarchy.design.rows_of("p")[:attended], attended * len(hierarchy.priors)
    origin, natural = groups.natural_parameters(terms)
    x = (point := rng.normal(size=size)) - origin
    first, second = hierarchy.products(attended)
    normal = stats.multivariate_normal(
        groups.means(terms)[0], groups.covariance(3)[0, :size, :size]
    )
    assert natural[0] @ [*x, *(x[first] * x[second]), 1] == pytest.approx(normal.logpdf(point))


def test_every_correlation_has_the_lkj_prior():
    """Under LKJ(2) with four variables, each one's variance is 1 / 7."""
    hierarchy, axis = correlated(4), np.linspace(-5, 5, 1001)
    rows, rng = np.tile(hierarchy.widest, (20_000, 1)), np.random.default_rng(4)
    for column in range(8, 14):
        along = np.tile(hierarchy.widest, (len(axis), 1))
        along[:, column] = axis
        mass = integrate.cumulative_trapezoid(np.exp(hierarchy.log_prior(along)), initial=0)
        rows[:, column] = np.interp(rng.random(len(rows)), mass / mass[-1], axis)
    correlations = Groups(hierarchy, rows).covariance(1) / S**2
    assert correlations.var(axis=0)[np.triu_indices(4, 1)] == pytest.approx([1 / 7] * 6, rel=0.04)


def test_too_many_values_are_refused_at_once():
    design = Design.of({f"{n} {v}": (str(n), v) for n in range(5) for v in "abcdefghijkl"})
    parameters = [FreeParameter(name, PRIOR) for name in "xyz"]
    fit = pool([(None, None)] * 60, parameters, design)[0]
    assert "a person has 36 values" in fit.group.reason


@pytest.mark.parametrize("labels", [["control", "Patient"], ["0.25", "0.5", "2", "10"]])
def test_the_reference_condition_is_the_first_whatever_its_case(labels):
    design = Design.of({f"p {each}": ("p", each) for each in reversed(labels)})
    assert design.condition.labels == labels
