"""The cooperation study, on small simulated games and on the published data."""

import math
import re
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import yaml
from scipy import special, stats

from choicefit.errors import DataError, StudyError
from choicefit.files import PROJECT
from choicefit.kinds.cooperation import held_out
from choicefit.kinds.cooperation.bayesian import fit_counts
from choicefit.kinds.cooperation.counts import Counts, with_period_zero
from choicefit.kinds.cooperation.decisions import DESIGN, PAYOFFS, read_decisions, structures_table
from choicefit.kinds.cooperation.fewa import observed_leads
from choicefit.kinds.cooperation.program import regression_program
from choicefit.kinds.cooperation.regression import coefficients
from choicefit.kinds.cooperation.report import _verdict
from choicefit.kinds.cooperation.schema import CooperationStudy, GameData, GameModel, Simulation
from choicefit.kinds.cooperation.sensitivity import rank_effects
from choicefit.kinds.cooperation.simulate import series
from choicefit.study.effort import Effort
from choicefit.study.validation import validated
from choicefit.study.yaml_file import read_keys
from helpers import run_file, table, undocumented

FULL = GameModel(name="full", first="delta", later="delta + my_previous + other_previous")
FEWA = GameModel(name="fEWA", fewa=True)


def simulated_games(structures=6, games=25):
    rng, rows = np.random.default_rng(1), []
    for structure, game in product(range(structures), range(games)):
        delta, last = 0.5 + 0.08 * structure, None
        for period in range(1, 2 + rng.geometric(1 - delta)):
            logit = (
                5 * delta
                - 3.5
                + (np.zeros(2) if last is None else 2 * last + 1.5 * last[::-1] - 1.7)
            )
            last = (rng.random(2) < special.expit(logit)).astype(int)
            for player in (0, 1):
                moves = ["DC"[last[player]], "DC"[last[1 - player]]]
                rows.append(
                    [
                        f"s{structure}",
                        f"lab{structure % 3}",
                        game,
                        player,
                        period,
                        *moves,
                        delta,
                        1,
                        4,
                        1,
                        5 + structure % 2,
                        2,
                    ]
                )
    columns = "structure study game player period decision other_decision delta infin r s t p"
    return pd.DataFrame(rows, columns=columns.split())


def read(games):
    games.to_csv("games.csv", index=False)
    return with_period_zero(read_decisions([Path("games.csv")], GameData(path="games.csv")), seed=1)


def run(folder, keys):
    (folder / "study.yaml").write_text(yaml.safe_dump(keys))
    done = run_file(folder, "study.yaml")
    assert done.returncode == 0, done.stderr


def test_fewa_worked_by_hand():
    """Payoffs 3, 0, 5, 1. Period 0 is (C, C), and then come (C, D) and (D, D).

    0: phi = 1, N = 2.                         A = (3, 5) / 2
    1: h = 1/2, phi = 3/4, N = 5/2.            A = (3/2 * (3/2, 5/2) + (0, 1)) / (5/2) = (0.9, 1.9)
    2: h = 1/3, phi = 8/9, N = 29/9.           A = (20/9 * (0.9, 1.9) + (0, 1)) / (29/9)
    A second player defects on a cooperator in period 0, so the forgone 3 gets no attention.
    """
    rows = pd.DataFrame(
        {"period": [1, 1, 2, 3], "my_previous": [0, 1, 1, 0], "other_previous": [1, 1, 0, 0]}
    )
    leads = observed_leads(rows.assign(r=3, s=0, t=5, p=1))
    assert leads == pytest.approx([-2.5, -1, -1, -1])
    # The fourth move, (D, C), parts the two: h = 1/2, phi = 3/4, N = 41/12.
    rows.loc[4] = [4, 0, 1]
    assert observed_leads(rows.assign(r=3, s=0, t=5, p=1))[4] == pytest.approx(
        (-29 / 12 - 5) / (41 / 12)
    )
    # With payoffs 4, 0, 5, 2, the leads are -1/2, (3/2 * -1/2 - 2) / (5/2), and so on.
    assert observed_leads(rows.assign(r=4, s=0, t=5, p=2))[1:4] == pytest.approx(
        [-0.5, -1.1, (20 / 9 * -1.1 - 2) / (29 / 9)]
    )


def test_drawn_actions_match_the_exact_markov_chain():
    model = GameModel(name="m", first="delta", later="period + my_previous * other_previous")
    by_part = {"first": np.array([-1, 2.0]), "later": np.array([-1.5, -0.1, 2, 1, 0.7])}
    settings = Simulation(feedback="actions", pairs=20_000)
    simulated = series(model, by_part, pd.DataFrame({"delta": [0.2, 0.9]}), settings, seed=1)
    states = list(product((0, 1), repeat=2))
    for delta, ours in zip([0.2, 0.9], simulated, strict=True):
        chance, exact = (
            np.array([stats.bernoulli.pmf(s, special.expit(2 * delta - 1)).prod() for s in states]),
            [],
        )
        for period in range(2, 10):
            exact.append(chance @ np.mean(states, axis=1))
            p = [
                special.expit(-1.5 - 0.1 * period + np.array([2 * a + b, 2 * b + a]) + 0.7 * a * b)
                for a, b in states
            ]
            chance = chance @ [[stats.bernoulli.pmf(s, row).prod() for s in states] for row in p]
        assert ours == pytest.approx(exact, abs=0.008)


def test_noisy_feedback_matches_quadrature():
    model, by_part = (
        GameModel(name="m", first="1", later="my_previous + other_previous"),
        {"first": np.array([1.0]), "later": np.array([-2, 3, 4.0])},
    )
    second = series(model, by_part, pd.DataFrame({"delta": [0.5]}), Simulation(pairs=20_000), 1)[
        0, 1
    ]
    assert second == pytest.approx(
        stats.norm(7 * special.expit(1) - 2, 0.3 * 5).expect(special.expit), abs=0.003
    )


def test_the_regression_on_cells_equals_statsmodels_on_decisions(here):
    decisions = read(simulated_games())
    later = decisions[decisions.period > 1]
    theirs = sm.Logit(
        later.cooperated, sm.add_constant(later[["delta", "my_previous", "other_previous"]])
    ).fit(disp=0)
    assert coefficients(Counts.by_part(FULL, decisions)["later"], False) == pytest.approx(
        theirs.params.to_numpy(), abs=1e-5
    )


@pytest.mark.parametrize("left_out", ["structure", "study"])
@pytest.mark.parametrize("model", [FULL, FEWA, FULL.model_copy(update={"shrinkage": True})])
def test_a_held_out_structures_choices_cannot_reach_its_prediction(here, model, left_out):
    games, predictions = simulated_games(), []
    for choices in (games.decision, games.decision.mask(games.structure == "s2", "D")):
        decisions = read(games.assign(decision=choices))
        structures = structures_table(decisions)
        folds = held_out.Folds.of(model, Counts.by_part(model, decisions), structures, left_out)
        observed = held_out.observed_series(decisions, structures, 8)
        predictions.append(
            folds.series(observed, Simulation(pairs=100), seed=1).set_index("structure").predicted
        )
    assert predictions[0]["s2"].equals(predictions[1]["s2"])
    assert not predictions[0]["s3"].equals(predictions[1]["s3"])


def test_wbic_is_the_same_on_cells_and_on_single_decisions(here):
    decisions, program = (
        read(simulated_games(games=10)),
        regression_program().compiled(),
    )
    cells, n = (
        Counts.by_part(GameModel(name="m", formula="delta"), decisions)["all"],
        len(decisions),
    )
    x = np.column_stack([np.ones(n), decisions.delta])
    singles = replace(cells, x=x, cooperated=decisions.cooperated.to_numpy(), decisions=np.ones(n))
    a, b = (each.ravel() for each in np.meshgrid(*[np.linspace(-3, 3, 301)] * 2))
    logit = a[:, None] + b[:, None] * (cells.x[:, 1] - x[:, 1].mean()) / x[:, 1].std()
    log_lik = special.log_expit(logit) @ cells.cooperated + special.log_expit(-logit) @ (
        cells.decisions - cells.cooperated
    )
    log_prior = stats.norm.logpdf([a, b], 0, 2.5).sum(axis=0)
    for each in (cells, singles):
        fit = fit_counts(program, each, n, 2.5, Effort(wbic_mcse=0.01), seed=1)
        assert fit.checks.status == "ok"
        assert fit.wbic == pytest.approx(
            -special.softmax(log_lik / math.log(n) + log_prior) @ log_lik, abs=0.04
        )
        assert fit.neg_log_evidence == pytest.approx(
            -special.logsumexp(log_lik + log_prior) - math.log(0.02**2), abs=0.04
        )


def test_rank_effects_equal_regressions_on_ranks():
    rng = np.random.default_rng(1)
    x = rng.random((200, 3)) @ rng.random((3, 3))
    values = np.column_stack([x, np.exp(x @ [2, -1, 0.3]) + rng.normal(0, 0.3, 200)])
    ranks = stats.zscore(stats.rankdata(values, axis=0))
    fit, (partial, slopes, r_squared) = (
        sm.OLS(ranks[:, 3], ranks[:, :3]).fit(),
        rank_effects(values),
    )
    assert [*slopes, r_squared[0]] == pytest.approx([*fit.params, fit.rsquared])
    rest = [sm.OLS(ranks[:, at], ranks[:, 1:3]).fit().resid for at in (0, 3)]
    assert partial[0] == pytest.approx(stats.pearsonr(*rest).statistic)


def test_rank_effects_of_one_variable_that_explains_everything():
    x = np.linspace(0, 1, 50)
    assert rank_effects(np.column_stack([x, -(x**3)])).ravel() == pytest.approx([-1, -1, 1])


def test_a_table_as_people_save_it(here):
    games = simulated_games(3, 4)
    clean = read(games)
    games = (
        games.sample(frac=1, random_state=1)
        .replace({"C": "Cooperate", "D": " 0"})
        .rename(columns=str.upper)
    )
    (here / "games.csv").write_text("Our games\n" + games.to_csv(sep=";", decimal=","))
    assert with_period_zero(read_decisions([here / "games.csv"], GameData(path="x")), 1).equals(
        clean
    )
    assert (clean.s.max(), clean.r.max(), clean.r2.max()) == (0, 3, 0.75)


@pytest.mark.parametrize(
    ("column", "value", "words"),
    [
        ("period", 7, "do not run 1, 2, 3"),
        ("decision", "x", 'line 2: decision "x" is neither'),
        ("decision", "", "line 2: the decision is blank"),
        ("other_decision", "", "other_decision is blank"),
        ("t", 3, "needs t >= r > p >= s"),
        ("t", 9, "t changes within structure"),
        ("delta", 75, "must be from 0 to 1"),
        ("player", "", "is blank"),
    ],
)
def test_faulty_games(here, column, value, words):
    games = simulated_games(3, 4).astype(object)
    games.loc[0, column] = value
    with pytest.raises(DataError, match=words):
        read(games)


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ({"formula": "dleta"}, 'Did you mean "delta"'),
        ({"formula": "I(open('x'))"}, "cannot hold"),
        ({"formula": "I(exit())"}, '"exit" is not a predictor'),
        ({"formula": "(delta"}, "is not a formula"),
        ({"first": "delta"}, "give formula, or first and later"),
        ({"fromula": "delta"}, 'Did you mean "formula"'),
    ],
)
def test_faulty_models(model, words):
    keys = {
        "kind": "cooperation",
        "name": "a",
        "data": {"path": "a"},
        "models": [{"name": "m"} | model],
    }
    with pytest.raises(StudyError, match=re.escape(words)):
        validated(CooperationStudy, keys, "study.yaml")


def test_a_lead_of_three_standard_errors_needs_more_than_three_labs():
    table = pd.DataFrame({"model": ["a", "b"], "delta_log_lik": [0, 30], "delta_log_lik_se": 10})
    assert "cannot be told apart" in _verdict(table, "study", 3)
    assert "ahead of b" in _verdict(table, "study", 8)


def test_a_constant_is_the_same_in_every_structure():
    columns = dict.fromkeys([*DESIGN, *PAYOFFS], 0.9) | {"study": "a", "period": 1, "cooperated": 1}
    decisions = pd.DataFrame(columns | {"structure": np.repeat([*"abcd"], [3, 7, 19, 101])})
    assert structures_table(decisions).delta.tolist() == [0.9] * 4


def test_a_study_of_ones_own_games(here):
    simulated_games().to_csv("games.csv")
    models = [FULL.model_dump(), FEWA.model_dump(), {"name": "<b>", "formula": "log(period)"}]
    game = {"name": "new", "r": 3, "s": 0, "t": 4, "p": 1, "delta": 0.7, "error": 0.2}
    keys = {
        "kind": "cooperation",
        "name": "small",
        "data": {"path": "games.csv", "simulated": True},
    }
    run(here, keys | {"models": models, "new_games": [game], "sensitivity": {"points": 50}})
    scores, new = table(here, "held_out_scores"), table(here, "new_games")
    assert scores.wbic.idxmin() == scores.log_lik_later.idxmax() == 0
    assert new.lower[0] < special.expit(5 * 0.7 - 3.5) < new.upper[0]
    assert new.outside_data[0] == "error"
    assert "<b>" not in (here / "results/small/report.html").read_text()
    assert undocumented(here, "cooperation", "results") == []


@pytest.mark.slow
def test_the_published_data(here, outside):
    keys = read_keys(PROJECT / "config/nay2016.yaml")
    keys["data"]["path"], keys["models"] = (
        str(outside / "data/nay2016/NV_games.rda"),
        keys["models"][:5],
    )
    run(here, keys | {"name": "small"})
    text = (outside / "cooperation.md").read_text()
    rows = [
        [float(cell.strip() or "nan") for cell in line.split("|")[2:7]]
        for line in re.findall(r"^\| (?:acc|log|RMSE).*", text, re.MULTILINE)
    ]
    scores, actions = (
        table(here, "held_out_scores"),
        table(here, "held_out_variants").query("feedback == 'actions'"),
    )
    assert 100 * scores[["accuracy_first", "accuracy_later"]].T.to_numpy() == pytest.approx(
        np.array(rows[:2]), abs=0.5
    )
    assert scores[["log_lik_first", "log_lik_later"]].T.to_numpy() == pytest.approx(
        np.array(rows[2:4]), rel=0.01
    )
    errors = np.vstack([each[["rmse_series", "rmse_average"]][:5].T for each in (actions, scores)])
    assert np.nanmax(np.abs(errors - rows[4:])) < 0.01
    assert (actions.log_lik_first.iloc[5], actions.rmse_average.iloc[5]) == (
        pytest.approx(-1201, rel=0.01),
        pytest.approx(0.184, abs=0.01),
    )
    effects = table(here, "sensitivity").set_index("variable")
    assert np.sign(effects.prcc).to_dict() == {
        "delta": 1,
        "error": -1,
        "r2": 1,
        "risk": -1,
        "infin": 1,
        "r1": 1,
    }
    assert (effects.index[0], effects.outside_data["error"]) == ("delta", True)
    assert 0.78 < effects.r_squared.iloc[0] < 0.88
    assert (table(here, "bayesian").status == "ok").all()
    assert 0.9 < table(here, "interval_coverage").coverage[0] < 0.99
