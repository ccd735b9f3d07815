"""The pooled fit's numbers, against quadrature."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

import oracle
import pooled_oracle
from choicefit.fitting.density import Density
from choicefit.fitting.fit import search
from choicefit.fitting.peaks import Peak
from choicefit.pooling import aims
from choicefit.pooling.design import Design, FreeParameter
from choicefit.pooling.group import GroupSample
from choicefit.pooling.hierarchy import Groups, Hierarchy
from choicefit.pooling.mode import group_mode
from choicefit.pooling.person import Likelihood, PersonSampler
from choicefit.study.effort import Effort
from choicefit.study.priors import Normal
from helpers import MEANS, PAPER, TYPICAL, one_block, pool

PRIOR = {"x": Normal(dist="normal", mean=0, sd=2)}
AXIS = np.linspace(-14, 14, 1401)


def bumps(*peaks, known=None):
    """A likelihood of normal bumps, each a centre, an sd and a weight. It is told of `known`."""
    centres, sds, weights = np.transpose(peaks)

    def log_lik(points):
        return special.logsumexp(stats.norm.logpdf(points, centres, sds), b=weights, axis=-1)

    density = SimpleNamespace(score=lambda points, **_: SimpleNamespace(log_lik=log_lik(points)))
    found = [Peak(np.array([at]), np.array([[sd**2]]), 0) for at, sd, _ in known or peaks]
    return SimpleNamespace(given=(density, found), on_axis=log_lik(AXIS[:, None]))


def pooled(people, effort=None, seed=1):
    return pool(
        [each.given for each in people], [FreeParameter("x", PRIOR["x"])], None, effort, seed
    )[0]


def assert_group_agrees(fit, truth):
    for name in truth.names:
        for term in ("typical", "sd"):
            ours, (ends, sd) = getattr(fit.group, term)[name], truth.group(name, term)
            errors = np.abs([ours.median, ours.lower, ours.upper] - ends) / sd
            assert (errors < [0.25, 0.5, 0.5]).all(), (name, term, errors)


def assert_agrees(fit, truth):
    assert_group_agrees(fit, truth)
    errors = np.array([person.held_out for person in fit.people]) - truth.held_out
    assert np.sqrt((errors**2).mean()) < 0.08
    assert (np.abs(errors) < 0.05 + 4 * np.array([each.held_out_mcse for each in fit.people])).all()
    for at in (0, -2, -1):
        for name, own in fit.people[at].parameters.items():
            masses = [truth.mass_below(at, name, end) for end in (own.median, own.lower, own.upper)]
            assert (np.abs(masses - np.array([0.5, 0.025, 0.975])) < [0.08, 0.02, 0.02]).all()


def assert_right(people):
    fit = pooled(people)
    assert fit.group.status != "failed"
    assert_agrees(
        fit, pooled_oracle.Pooled(PRIOR, [AXIS], np.array([each.on_axis for each in people]))
    )


@settings(max_examples=6)
@given(st.integers(5, 25), st.sampled_from([0, 0.3, 1.5]), st.sampled_from([0.3, 1, 3]))
def test_normal_people_with_any_spread(n_people, spread, noise):
    centres = np.random.default_rng(n_people).normal(1, np.hypot(spread, noise), n_people)
    assert_right([bumps((centre, noise, 1)) for centre in centres])


def test_one_person_far_from_the_rest_and_one_with_two_peaks():
    ordinary = [bumps((centre, 0.4, 1)) for centre in np.linspace(-0.6, 0.6, 20)]
    assert_right([*ordinary, bumps((0, 1, 1e-4), (-3, 0.1, 1)), bumps((6, 0.2, 1))])


@pytest.mark.parametrize("n_odd", [1, 2])
def test_odd_people_whom_either_parameter_could_explain(n_odd):
    """The group has a mode for each. Their known peak lies towards the far lighter one."""

    def odd(points):
        return 200 * special.log_expit(np.maximum(-points[..., 0] - 9, -4 * points[..., 1] - 14))

    centres = np.random.default_rng(1).normal(0, [1, 0.1], (20, 2))
    peaks = [Peak(centre, np.diag([0.25, 0.01]), 0) for centre in centres]
    log_liks = [stats.multivariate_normal(each.centre, each.covariance).logpdf for each in peaks]
    log_liks += [odd] * n_odd
    peaks += [Peak(np.array([0, -5]), np.diag([4, 0.2]), 0)] * n_odd
    people = [
        (SimpleNamespace(score=lambda u, own=own, **_: SimpleNamespace(log_lik=own(u))), [peak])
        for own, peak in zip(log_liks, peaks, strict=True)
    ]
    fit, _ = pool(people, [FreeParameter(name, PRIOR["x"]) for name in "xy"])
    axes = [np.arange(-28, 6, 0.1), np.arange(-8, 1, 0.03)]
    grid = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)
    priors = dict.fromkeys("xy", PRIOR["x"])
    assert_group_agrees(
        fit, pooled_oracle.Pooled(priors, axes, np.array([f(grid) for f in log_liks]))
    )


def test_a_needless_parameter_that_everyone_pushes_onto_a_plateau():
    """Each person's error is small, but the errors add up where nothing holds the median."""
    people = []
    for centre in np.random.default_rng(0).normal(0, 0.6, (60, 2)):

        def score(points, centre=centre, **_):
            others = stats.norm.logpdf(points[:, 1:], centre, 0.3).sum(axis=1)
            return SimpleNamespace(log_lik=others + special.log_expit(2 * points[:, 0]))

        peak = Peak(np.r_[1, centre], np.diag([1.5, 0.09, 0.09]), 0)
        people.append((SimpleNamespace(score=score), [peak]))
    fit, _ = pool(people, [FreeParameter(name, PRIOR["x"]) for name in "xyz"])
    assert fit.group.status == "ok"
    on_axis = np.tile(special.log_expit(2 * AXIS), (60, 1))
    assert_group_agrees(fit, pooled_oracle.Pooled(PRIOR, [AXIS], on_axis))


@pytest.mark.parametrize("seed", range(4))
def test_noise_in_few_points_is_not_taken_for_a_narrow_group(seed):
    """These likelihoods are flat, so the group's posterior is its prior, whose sd is 2."""
    flat = SimpleNamespace(score=lambda points, **_: SimpleNamespace(log_lik=0 * points[:, 0]))
    design, rng = Design.plain(map(str, range(30))), np.random.default_rng(seed)
    hierarchy = Hierarchy([FreeParameter(name, PRIOR["x"]) for name in "abcde"], design)
    likelihood = Likelihood(flat, [Peak(np.zeros(5), 4 * np.eye(5), 0)])
    person = PersonSampler([likelihood], design.rows_of("0"), rng)
    widest = Groups(hierarchy, hierarchy.widest[None])
    samples = [person.first_sample(widest, 512) for _ in design.people]
    mode = group_mode(hierarchy, samples, hierarchy.widest)
    assert np.sqrt(mode.covariance.diagonal()[:5]).min() > 0.5


def test_weights_that_stay_thin_give_no_numbers():
    comb = [(centre, 1e-4, 1) for centre in np.linspace(-3, 3, 20)]
    people = [bumps((centre, 1, 1)) for centre in range(9)] + [bumps(*comb, known=[(0, 2, 1)])]
    fit = pooled(people, Effort(retries=0))
    assert (fit.group.status, fit.group.typical) == ("failed", {})
    assert "could not be weighed" in fit.group.reason
    assert "are too uneven" in fit.people[-1].reason
    assert {person.held_out for person in fit.people} == {None}


def test_a_group_that_stays_thin_has_a_budget(monkeypatch):
    sizes, drawn = [], GroupSample.drawn
    monkeypatch.setattr(aims, "_MOST_TERMS", 20_000)
    monkeypatch.setattr(GroupSample, "ess", 20)
    monkeypatch.setattr(GroupSample, "drawn", lambda *own: sizes.append(own[3]) or drawn(*own))
    fit = pooled([bumps((centre, 1, 1)) for centre in range(5)])
    assert (fit.group.status, fit.group.typical) == ("failed", {})
    assert 2048 < sum(sizes) < 16_384  # without it, 13 samples come to nearly 300,000


def test_stated_errors_are_honest():
    people = [bumps((centre, 0.7, 1)) for centre in np.linspace(-2, 2, 8)]
    fits = [pooled(people, seed=seed) for seed in range(30)]
    series = {
        "held out": [(fit.people[0].held_out, fit.people[0].held_out_mcse) for fit in fits],
        "person": [
            (own.median, own.mcse) for fit in fits for own in fit.people[0].parameters.values()
        ],
        "sd": [(fit.group.sd["x"].median, fit.group.sd["x"].mcse) for fit in fits],
    }
    for name, pairs in series.items():
        values, stated = np.transpose(pairs)
        assert values.std(ddof=1) < 1.3 * np.sqrt((stated**2).mean()), name


def test_values_under_two_labels_share_a_persons_own_level():
    """People differ much, but each by the same 0.5 between the labels."""
    people = []
    for level in np.linspace(-2, 2, 15):
        centre, covariance = level + np.array([0, 0.5]), np.diag([0.01, 1])
        normal = stats.multivariate_normal(centre, covariance)
        score = lambda points, normal=normal, **_: SimpleNamespace(log_lik=normal.logpdf(points))  # noqa: E731
        people.append((SimpleNamespace(score=score), [Peak(centre, covariance, 0)]))
    fit, _ = pool(people, [FreeParameter("x", PRIOR["x"], "phase", ["a", "b"])])
    second = fit.people[0].parameters["x[b]"]
    assert second.median == pytest.approx(-1.5, abs=0.25)
    (difference,) = fit.group.effects
    assert (difference.parameter, difference.term) == ("x", "phase[b]")
    assert difference.unbounded.median == pytest.approx(0.5, abs=0.1)
    assert second.upper - second.lower < 2  # half of what their own data give


def test_a_bandit_with_someone_on_one_arm_and_someone_with_three_trials(program):
    played = [oracle.play(TYPICAL | {"beta": beta}, MEANS, 40, beta) for beta in range(2, 10)]
    played += [([2] * 40, np.linspace(0.7, 1.3, 40)), ([1, 3, 3], [0.5, 1.2, 1.1])]
    people, model = [one_block(*each, arms=3) for each in played], PAPER["m1"]
    likelihoods = [
        (Density(program, each, model), search(program, each, model, 1).posterior)
        for each in people
    ]
    fit, _ = pool(likelihoods, model.free_parameters)
    assert fit.group.status == "ok"
    axes = [np.linspace(-7, 7, 141), np.linspace(-2, 6, 161)]
    assert_agrees(fit, pooled_oracle.of_bandit(model, people, axes))
