"""Stan's densities against NumPy and SciPy."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, special

import oracle
from choicefit.examples.bandit import write_example
from choicefit.files import PROJECT
from choicefit.fitting.density import Density
from choicefit.fitting.scale import constrained, unbounded_quantiles
from choicefit.kinds.bandit.study.submodel import SubModel
from helpers import MEANS, PAPER, PRIORS, TYPICAL, one_block, read

PERSON = one_block(*oracle.play(TYPICAL | {"beta": 3}, MEANS * 3, 60, seed=1), arms=9)


def own_scale(model, points):
    by_name = dict(zip(model.free, points.T, strict=True))
    rates = ("alpha", "alpha_f")
    return model.fixed | {
        n: special.expit(u) if n in rates else np.exp(u) for n, u in by_name.items()
    }


@settings(max_examples=200)
@given(
    seed=st.integers(0, 2**32),
    arms=st.one_of(st.just(2), st.integers(2, 30)),
    n=st.integers(3, 70),
    model=st.sampled_from(list(PAPER.values())),
    offset=st.sampled_from([1, 0.01, 3]),
    resets=st.booleans(),
    spread=st.sampled_from([1, 5]),
)
def test_both_likelihoods_equal_numpy(program, here, seed, arms, n, model, offset, resets, spread):
    rng = np.random.default_rng(seed)
    choice = rng.choice(arms, n, p=rng.dirichlet(np.ones(arms))) + 1
    choice[3:][rng.random(n - 3) < 0.15] = 0
    forced = np.r_[np.zeros(3, bool), rng.random(n - 3) < 0.2]
    order = rng.permutation(n)
    choice, forced = choice[order], forced[order]
    reward, block = rng.normal(0.5, 1, n), np.cumsum(rng.random(n) < 0.1)
    columns = {
        "block": block,
        "trial": range(n),
        "choice": choice,
        "reward": reward,
        "forced": forced,
    }
    pd.DataFrame({"participant": "a", **columns}).to_csv("trials.csv", index=False)
    task = {"arms": arms, "reset_between_blocks": resets, "count_offset": offset, "reward_unit": 2}
    trials = read(task=task, data__missed="0").participants["a"]
    points = rng.normal(0, spread, (20, len(model.free)))
    expected = oracle.log_lik(
        own_scale(model, points),
        choice,
        reward / 2,
        arms,
        block if resets else None,
        forced,
        offset,
    )
    for vectorise in (True, False):
        actual = Density(program, trials, model, vectorise=vectorise).score(points).log_lik
        np.testing.assert_allclose(actual, expected, rtol=1e-7, atol=1e-7)


@pytest.mark.parametrize("vectorise", [True, False])
@pytest.mark.parametrize("name", PAPER)
def test_extreme_parameters_do_not_overflow(program, name, vectorise):
    model = PAPER[name]
    levels = {
        "alpha": [-800, -30, 0, 800],
        "beta": [-800, 0, 5.5, 6.2, 12],
        "q_init": [-30, 0, 6],
        "tau": [-800, 0, 12],
        "alpha_f": [-800, -30, 0, 800],
    }
    grid = np.meshgrid(*(np.array(levels[parameter], float) for parameter in model.free))
    points = np.column_stack([axis.ravel() for axis in grid])
    actual = Density(program, PERSON, model, vectorise=vectorise).score(points).log_lik
    assert np.isfinite(actual).all()
    expected = oracle.log_lik(own_scale(model, points), PERSON.choice, PERSON.reward, 9)
    np.testing.assert_allclose(actual, expected, rtol=1e-7)


@pytest.mark.parametrize("name", ["m3", "m8"])
@pytest.mark.parametrize("arms", [2, 10])
def test_raw_points_with_a_large_bonus(program, name, arms):
    """A bonus factor can underflow while the value factor that it multiplies is huge."""
    choice = [*range(1, arms + 1)] + [1] * 28
    person = one_block(choice, [150 if arm == 1 else 40 for arm in choice], arms)
    model = SubModel(
        priors=PAPER[name].priors, fixed={"m3": {"q_init": 95, "alpha_f": 1}, "m8": {}}[name]
    )
    points = np.random.default_rng(1).normal([3, 2, 4.55, 5, 5], [1, 0.5, 0.1, 1, 1], (500, 5))
    points = points[:, [oracle.NAMES.index(parameter) for parameter in model.free]]
    expected = oracle.log_lik(own_scale(model, points), person.choice, person.reward, arms)
    actual = Density(program, person, model).score(points).log_lik
    np.testing.assert_allclose(actual, expected, rtol=1e-9)


def test_ties_survive_huge_utilities(program):
    never_repeats = one_block(range(1, 11), [0.1] * 10, arms=10)
    scores = Density(program, never_repeats, PAPER["m1"]).score(np.array([[0, 45.0]]))
    assert scores.log_lik[0] == pytest.approx(-special.gammaln(11))


@pytest.mark.parametrize("name", PAPER)
def test_a_submodel_is_the_full_model_at_its_fixed_values(program, name):
    model = PAPER[name]
    full = np.random.default_rng(1).normal(size=(10, 5))
    for parameter in model.fixed:
        fixed = {"q_init": np.log(0.95), "tau": -800, "alpha_f": 800}[parameter]
        full[:, oracle.NAMES.index(parameter)] = fixed
    own = full[:, [oracle.NAMES.index(parameter) for parameter in model.free]]
    np.testing.assert_allclose(
        Density(program, PERSON, model).score(own).log_lik,
        Density(program, PERSON, PAPER["m8"]).score(full).log_lik,
        rtol=1e-11,
    )


def test_mechanisms_fixed_away_from_their_neutral_values_still_act(program):
    model = SubModel(priors=PAPER["m1"].priors, fixed={"q_init": -0.3, "tau": 0.4, "alpha_f": 0.8})
    points = np.random.default_rng(2).normal(size=(10, 2))
    expected = oracle.log_lik(own_scale(model, points), PERSON.choice, PERSON.reward, 9)
    np.testing.assert_allclose(Density(program, PERSON, model).score(points).log_lik, expected)


@pytest.mark.parametrize("name", PAPER)
def test_gradients_lead_to_the_same_peak_on_both_paths(program, name):
    start = np.zeros(len(PAPER[name].free))
    fast, steps = (Density(program, PERSON, PAPER[name], vectorise=v) for v in (True, False))
    summit, height = fast.climb(start, 1)
    assert height == pytest.approx(steps.climb(start, 1)[1], abs=1e-4)
    around = summit + 0.02 * np.vstack([np.eye(len(start)), -np.eye(len(start))])
    assert fast.score(around).log_density(1).max() < height


@pytest.mark.parametrize("keys", PRIORS, ids=lambda keys: keys["dist"])
def test_priors_equal_scipy_and_integrate_to_one(program, keys):
    fixed = {name: value for name, value in TYPICAL.items() if name != "q_init"}
    model = SubModel(priors={"q_init": keys}, fixed=fixed)
    density, prior = Density(program, PERSON, model), model.priors["q_init"]
    levels = (0.01, 0.3, 0.9)
    u = unbounded_quantiles(prior, levels)
    theta = oracle.distribution(keys).ppf(levels)
    np.testing.assert_allclose(constrained(prior, u), theta)
    scores = density.score(u[:, None], unbounded=False)
    np.testing.assert_allclose(scores.log_prior, oracle.distribution(keys).logpdf(theta))
    expected = oracle.log_lik(fixed | {"q_init": theta}, PERSON.choice, PERSON.reward, 9)
    np.testing.assert_allclose(scores.log_lik, expected)
    grid = np.linspace(-40, 40, 2001)
    mass = integrate.trapezoid(np.exp(density.score(grid[:, None]).log_prior), grid)
    assert mass == pytest.approx(1, abs=1e-8)


def test_the_example_data_come_from_their_command(tmp_path):
    write_example(tmp_path / "again.csv")
    shipped = PROJECT / "data/simulated_example.csv"
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "again.csv"), pd.read_csv(shipped))
