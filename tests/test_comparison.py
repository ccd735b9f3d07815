"""Tables from made-up scores, whose answers can be worked by hand."""

import math
import tempfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, special, stats

from choicefit.comparison.fits import fits_table
from choicefit.comparison.group_selection import exceedance, select_for_group
from choicefit.fitting.records import Checks, TemperedFit
from choicefit.kinds.bandit.jobs.summarising import with_every_caveat
from choicefit.kinds.bandit.report.summary import summary
from choicefit.kinds.bandit.tables.comparison import _participants_table, compare
from choicefit.kinds.bandit.tables.estimates import (
    demonstrator_table,
    estimates_table,
    posterior_checks_table,
)
from choicefit.kinds.bandit.tables.families import families_table
from choicefit.kinds.bandit.tables.pooled import NamedFit, PooledTables
from choicefit.pooling.design import Design
from choicefit.pooling.records import PooledFit, PooledGroup, PooledPerson
from choicefit.tables import write_table
from helpers import PAPER, study


def made_up_fits(wbic, evidence=None):
    """Rows are people p1, p2, ... and columns are m1, m2, ... NaN is a failed fit."""
    fits = {}
    for (row, column), score in np.ndenumerate(np.array(wbic, float)):
        name = f"m{column + 1}"
        fits[f"p{row + 1}", name] = TemperedFit(
            checks=Checks(status="ok", reason="", peak_masses=[1]),
            **dict.fromkeys(["wbic_mcse", "neg_log_evidence_mcse"], 0.05),
            wbic=score,
            wbic_mcmc=score + 1,
            neg_log_evidence=score if evidence is None else evidence[row][column],
            map=dict.fromkeys(PAPER[name].free, (row + 1) ** 2 / 100),
        )
        if math.isnan(score):
            fits[f"p{row + 1}", name] = TemperedFit(checks=Checks(status="failed", reason="stuck"))
    return fits


def made_up_pools(held_out):
    """NaN is a person who could not be weighed."""
    for column, scores in enumerate(np.transpose(held_out)):
        people = [
            PooledPerson(status="ok", held_out=score, held_out_mcse=0.01)
            if score == score
            else PooledPerson(status="failed", reason="thin")
            for score in scores
        ]
        fit = PooledFit(group=PooledGroup(status="ok"), people=people)
        yield NamedFit(
            fit, f"m{column + 1}", [], Design.plain(f"p{row + 1}" for row in range(len(people)))
        )


def compared(wbic, evidence=None, held_out=(), criterion="wbic", models=None):
    fits, file = made_up_fits(wbic, evidence), study(comparison__criterion=criterion).file
    models = study(models=models).models if models else {name: PAPER[name] for _, name in fits}
    ids = list({who: None for who, _ in fits})
    people = pd.DataFrame({"id": ids, "n_trials": 40, "chance": 40 * math.log(3)}, ids)
    pooled = PooledTables.of(made_up_pools(held_out), ids)
    scores = fits_table(fits, people.n_trials.to_dict(), file.fitting)
    comparison = compare(file, models, people, {"z": "asked"}, scores, pooled)
    estimates, counted = (
        estimates_table(models, fits, {}, ()),
        list(comparison.participants.participant),
    )
    tables = (
        comparison.tables
        | pooled.tables
        | {
            "fits": scores,
            "estimates": estimates,
            "demonstrator": demonstrator_table(models, comparison.winner, counted, estimates, 10),
            "posterior_checks": posterior_checks_table({}),
        }
    )
    with tempfile.TemporaryDirectory() as folder:
        for name, table in tables.items():
            write_table(Path(folder, f"{name}.csv"), table)
        work = SimpleNamespace(results=Path(folder))
        text = summary(file, with_every_caveat(work))
        assert summary(file, with_every_caveat(work)) == text  # as when a cluster retries the job
    return comparison, tables["demonstrator"], " ".join(text.split())


def test_sums_differences_and_their_errors():
    scores = np.array([[10, 12], [20, 21], [30, 36], [15, 14]])
    comparison, _, _ = compared(scores)
    table = comparison.model_comparison
    assert table.wbic_sum.tolist() == [75, 83]
    assert table.wbic_mcmc_sum.tolist() == [79, 87]
    assert table.delta_wbic.tolist() == [0, 8]
    assert table.delta_wbic_se.tolist() == pytest.approx([0, 4 * stats.sem([2, 1, 6, -1])])
    assert table.wbic_sum_mcse.tolist() == pytest.approx([0.1, 0.1])
    assert table.delta_wbic_mcse.tolist() == pytest.approx([0, 0.1 * math.sqrt(2)])
    assert (table["rank"].tolist(), table.n_best.tolist()) == ([1, 2], [3, 1])
    assert (table.q_init.tolist(), table.tau.tolist()) == ([False, True], [False, False])
    assert table.chance_sum[0] == pytest.approx(160 * math.log(3))
    resamples = np.array(np.meshgrid(*[[2, 1, 6, -1]] * 4)).sum(axis=0)
    exact = (resamples > 0).mean() + (resamples == 0).mean() / 2
    assert table.win_share[0] == pytest.approx(exact, abs=0.01)


def test_a_failure_under_one_model_leaves_every_sum():
    comparison, demonstrator, text = compared([[11, 10]] * 9 + [[0, np.nan]])
    assert comparison.model_comparison.wbic_sum.tolist() == [99, 90]
    assert comparison.model_comparison.n_participants.tolist() == [9, 9]
    assert comparison.excluded.participant.tolist() == ["p10", "z"]
    assert "under m2, stuck" in comparison.excluded.reason[0]
    assert "failed: participant p10 under m2: stuck" in text
    assert demonstrator.free.tolist() == [True, True, True, False, False]
    assert demonstrator.median_map.tolist() == [0.25, 0.25, 0.25, 0, 1]
    assert demonstrator.median_map_raw.tolist() == pytest.approx([0.25, 0.025, 2.5, 0, 1])


@pytest.mark.parametrize("fine", [8, 0])
def test_over_a_tenth_excluded_names_no_winner(fine):
    comparison, demonstrator, text = compared([[10, 11]] * fine + [[np.nan, 1]])
    assert comparison.winner is None
    assert comparison.model_comparison[["rank", "pxp", "win_share"]].isna().all(axis=None)
    n_best = comparison.model_comparison.n_best
    assert n_best.tolist() == [fine, 0] if fine else n_best.isna().all()
    assert demonstrator.empty
    assert "more than a tenth" in text


def test_one_person_or_one_model_leaves_undefined_statistics_empty():
    person, model = compared([[10, 12]])[0], compared([[10], [12]])[0]
    assert person.winner == model.winner == "m1"
    assert person.model_comparison[["delta_wbic_se", "pxp", "win_share"]].isna().all(axis=None)
    assert model.model_comparison.pxp.isna().all()


def test_a_clear_winner_has_no_caveat():
    assert compared([[10, 20], [10, 21], [10, 22]])[0].caveats == []


def test_caveats_are_said_plainly():
    comparison, _, text = compared([[10, 9], [10, 9], [45, 60]])
    assert "m1 cannot be told apart from m2" in text
    assert "One person decides the winner: it changes without participant p3" in text
    assert "No model beats chance for 1 of the people: participant p3" in text
    assert comparison.participants.better_than_chance.tolist() == [True, True, False]


@pytest.mark.parametrize(("criterion", "winner"), [("wbic", "m1"), ("evidence", "m2")])
def test_criteria_that_disagree(criterion, winner):
    comparison, _, text = compared([[20, 22]] * 2, [[20, 6], [20, 8]], criterion=criterion)
    assert comparison.winner == winner
    assert "WBIC favours m1, and the evidence favours m2" in text
    assert "disagree" in comparison.model_comparison.set_index("model").note[winner]
    assert "away from minus the log evidence in 1 fit, of participant p1" in text


@pytest.mark.parametrize(("gap", "winner"), [(3.9, "m1"), (4.1, "m2")])
def test_within_four_nats_the_simpler_model_wins(gap, winner):
    held_out = [[10 + gap / 5, 10, 10.1]] * 5
    comparison, _, text = compared([[9, 9, 1]] * 5, held_out=held_out, criterion="held_out")
    table = comparison.model_comparison.set_index("model")
    assert comparison.winner == table.rank_held_out.idxmin() == table.win_share.idxmax() == winner
    assert table.delta_held_out.tolist() == pytest.approx([gap, 0, 0.5])
    assert "m1 cannot be told apart" not in text
    assert ("m2 has the lowest sum, by 3.90 nats, but m1" in text) == (winner == "m1")
    assert f"WBIC and the evidence favour m3, and held-out prediction favours {winner}" in text


@pytest.mark.parametrize("gap", [3.9, 3.99, 4.01, 4.1])
def test_a_winner_that_the_seed_decides_is_said_to_be(gap):
    text = compared([[9, 9]] * 5, held_out=[[10 + gap / 5, 10]] * 5, criterion="held_out")[2]
    assert ("another seed may change the winner" in text) == (abs(gap - 4) < 0.05)


def test_a_tie_or_a_fixed_value_unbalances_the_families():
    def is_balanced(**more):
        two_rates = {"name": "b", "free": ["alpha", "beta", "alpha_neg"]} | more
        models = study(models=[{"name": "a", "free": ["alpha", "beta"]}, two_rates]).models
        scores = pd.DataFrame({"a": [2.0, 3], "b": [1.0, 1]})
        return families_table(models, scores, 1).set_index("parameter").balanced["alpha_neg"]

    assert is_balanced()
    assert is_balanced(fixed={"lapse": 0})
    assert not is_balanced(tie={"alpha_forgone": "alpha_neg"})
    assert not is_balanced(fixed={"q_init": 0.5})


def test_models_that_differ_only_in_what_they_hold_are_told_apart():
    held = [{}, {"tie": {"alpha_neg": "alpha_f"}}, {"fixed": {"lapse": 0.02, "q_init": 0.5}}]
    free = ["alpha", "beta", "alpha_f"]
    models = [{"name": f"m{at}", "free": free} | each for at, each in enumerate(held, 1)]
    comparison, _, text = compared([[1, 2, 3]] * 3, models=models)
    assert comparison.model_comparison.fixed_or_tied.tolist() == [
        "q_init = 0.95",
        "alpha_neg = alpha_f; q_init = 0.95",
        "q_init = 0.5; lapse = 0.02",
    ]
    assert "q_init = 0.5; lapse = 0.02" in text
    assert "fixed_or_tied" not in compared([[1, 2, 3]] * 3)[0].model_comparison


def test_the_summary_names_wbics_model_where_all_agree():
    scores = [[10, 20]] * 5
    assert (
        "WBIC, the evidence and held-out prediction favour m1"
        in compared(scores, held_out=scores, criterion="held_out")[2]
    )


def test_a_criterion_that_both_others_contradict_claims_no_certainty():
    others = [[20, 10]] * 5
    comparison, _, text = compared([[10, 20]] * 5, others, others)
    assert comparison.winner == "m1"
    assert "contradict WBIC: the evidence and held-out prediction favour m2. Winner by WBIC" in text
    assert "100%" not in text


def test_without_a_pooled_fit_the_evidence_ranks():
    comparison, _, text = compared([[10, 20]] * 3, [[20, 10]] * 3, criterion="held_out")
    assert comparison.winner == "m2"
    assert "ranked by the evidence, because a pooled fit needs at least 5 participants" in text


def test_someone_who_could_not_be_weighed_is_named_and_changes_nothing_under_wbic():
    scores, held_out = [[1, 2]] * 10, [[1, 2]] * 9 + [[1, np.nan]]
    comparison, _, text = compared(scores, held_out=held_out, criterion="held_out")
    assert comparison.model_comparison.held_out_sum.tolist() == [9, 18]
    assert comparison.excluded.reason[0] == "under m2, thin"
    assert "failed: participant p10 under m2: thin" in text
    comparison, _, text = compared(scores, held_out=held_out)
    assert comparison.model_comparison.wbic_sum.tolist() == [10, 20]
    assert "no score by held-out prediction, so the winner was not checked against it" in text


def test_failed_chains_do_not_veto_a_sound_pooled_fit():
    wbic = [[1, 2]] * 4 + [[1, np.nan]]
    comparison, _, text = compared(wbic, held_out=[[9, 2]] * 5, criterion="held_out")
    assert (comparison.winner, comparison.model_comparison.n_participants[0]) == ("m2", 5)
    assert "no score by WBIC" in text


def test_no_sum_is_over_fewer_people_than_the_others():
    wbic = [[1, 2]] * 7 + [[1, np.nan]] * 3
    table = compared(wbic, held_out=[[9, 20]] * 10, criterion="held_out")[0].model_comparison
    assert table.wbic_mcmc_sum.tolist() == pytest.approx([20, np.nan], nan_ok=True)


def test_a_commoner_rival_that_is_no_more_complex_is_named():
    held_out = [[90, 12, 10]] * 29 + [[90, 10, 70]]
    comparison, _, text = compared([[9, 9, 9]] * 30, held_out=held_out, criterion="held_out")
    assert comparison.winner == "m2"
    assert "m3 is the likeliest to be the commonest" in text


def test_someone_without_a_score_is_not_said_to_guess():
    people = pd.DataFrame({"n_trials": 40, "chance": [20.0, 20]})
    scores = pd.DataFrame({"a": [10.0, 30], "b": np.nan})
    assert _participants_table(scores, people).better_than_chance.tolist() == [True, pd.NA]


def test_a_missing_evidence_empties_the_sums_or_excludes_the_person():
    scores, evidence = [[1, 2]] * 10, [[1, 2]] * 9 + [[1, None]]
    assert compared(scores, evidence)[0].model_comparison.neg_log_evidence_sum.isna().all()
    by_evidence = compared(scores, evidence, criterion="evidence")[0]
    assert by_evidence.model_comparison.neg_log_evidence_sum.tolist() == [9, 18]


def test_families_average_the_evidence_of_their_models():
    scores = np.array([[9, 8, 3, 5], [7, 9, 6, 2.0]])
    tau = compared(scores)[0].families.set_index("parameter").loc["tau"]
    likelihood = np.exp(-scores)
    assert tau.gain == pytest.approx(
        np.log(likelihood[:, 2:].sum(1) / likelihood[:, :2].sum(1)).sum()
    )
    assert (tau.balanced, tau.n_best) == (True, 2)
    unequal = compared([[5, 5, 5], [6, 6, 6]])[0].families.set_index("parameter").loc["tau"]
    assert (unequal.gain, unequal.balanced) == (pytest.approx(0), False)


@settings(max_examples=30)
@given(st.lists(st.floats(1, 20_000), min_size=2, max_size=2))
def test_exceedance_of_two_models_has_a_closed_form(counts):
    expected = stats.beta.sf(0.5, *counts)
    assert exceedance(np.array(counts)) == pytest.approx([expected, 1 - expected], abs=1e-6)


def test_the_omnibus_risk_is_exact_where_everyone_is_certain():
    log_evidence = np.array([[0, -99.0]] * 7 + [[-99, 0]] * 2) - 1234
    alternative = integrate.quad(lambda r: r**7 * (1 - r) ** 2, 0, 1)[0]
    selection = select_for_group(log_evidence)
    assert selection.counts == pytest.approx([8, 3])
    assert selection.omnibus_risk == pytest.approx(special.expit(np.log(0.5**9 / alternative)))


def test_group_selection_reproduces_the_published_example(outside):
    """Matteo Lisi's bmsR example (CC BY)."""
    table = pd.read_csv(outside / "reference/group_selection_log_evidence.csv")
    selection = select_for_group(table.to_numpy())
    published = [1.0436, 1.0650, 1.7208, 11.8358, 1.2906, 1.0442]
    assert selection.counts == pytest.approx(published, abs=0.001)
    assert selection.omnibus_risk == pytest.approx(0.002890, abs=0.001)
    assert selection.protected_exceedance.max() == pytest.approx(0.9950, abs=0.001)
