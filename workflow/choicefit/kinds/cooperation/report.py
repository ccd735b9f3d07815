"""The report of a cooperation study."""

from collections.abc import Iterable, Iterator

import pandas as pd
from scipy import special

from choicefit.jobs.analysis import AnalysisPlan
from choicefit.kinds.cooperation import figures
from choicefit.kinds.cooperation.schema import CooperationStudy, GameModel
from choicefit.report.credits import in_full, software
from choicefit.report.document import Block, Chart, Report, Table
from choicefit.report.grid import Grid, grid
from choicefit.report.style import pages
from choicefit.results import Results
from choicefit.words import counted, listed

_PAPERS_DATA = "30d120c026f859341ce07d5982e92961ea82e9dfbe5e2034af8977dfa27b0785"
_PUBLISHED_P = {
    **{("static", "series"): "0.485", ("static", "average"): "0.279"},
    **{("dynamic", "series"): "0.004", ("dynamic", "average"): "0.367"},
    **{("fEWA", "series"): "< 0.001", ("fEWA", "average"): "0.017"},
    **{("baseline", "series"): "< 0.001", ("baseline", "average"): "0.006"},
}
"""Table S1 of its supplement."""
_MOST_PAGES_SHOWN = 12


def cooperation_report(plan: AnalysisPlan[CooperationStudy], results: Results) -> Report:
    study = plan.study
    is_papers = _PAPERS_DATA in plan.data_sha256.values() and study.models[0].name == "full"
    sections: dict[str, Iterable[Block]] = {
        "The answer": _answer(results),
        "Unseen structures": _structures(study, results),
        "Unseen studies": _studies(study, results),
        "Tests against the first model": _tests(study, results, is_papers),
        "Beside the paper": _published(results) if is_papers else [],
        "Series": _series(study, results),
        "Sensitivity": _sensitivity(study, results),
        "New games": _new_games(study, results),
        "The data": _data(study, results),
        "Diagnostics": _diagnostics(results),
        "Methods": [
            _methods(study, results),
            software(plan.versions, study.seed),
            in_full("Nay & Vorobeychik 2016", "Watanabe 2013"),
        ],
    }
    return Report(
        study.name, study.is_simulated, {title: list(blocks) for title, blocks in sections.items()}
    )


def _verdict(table: pd.DataFrame, unseen: str, folds: int) -> str:
    best, *others = table.sort_values("delta_log_lik", kind="stable").itertuples()
    if not others:
        return (
            f"{best.model} predicts {best.accuracy_later:.0%} of later actions in an unseen "
            f"{unseen}."
        )
    second = others[0]
    gap = (
        f"{second.delta_log_lik:.1f} nats a structure (standard error "
        f"{second.delta_log_lik_se:.1f})"
    )
    if second.delta_log_lik <= special.stdtrit(folds - 1, 0.975) * second.delta_log_lik_se:
        return (
            f"In an unseen {unseen}, {best.model} and {second.model} predict the next action "
            f"best, and cannot be told apart: they differ by {gap}."
        )
    return (
        f"In an unseen {unseen}, {best.model} predicts the next action best, ahead of "
        f"{second.model} by {gap}."
    )


def _answer(results: Results) -> Iterator[Block]:
    scores, structures = results["held_out_scores"], results["structures"]
    by_study = results.rows("held_out_variants", left_out="study", feedback="actions")
    verdicts = [_verdict(scores, "game structure", len(structures))]
    if len(by_study):
        verdicts.append(_verdict(by_study, "study", structures["study"].nunique()))
    yield " ".join(verdicts)
    doubts = []
    for column, words in {
        "rmse_series": "the error of the simulated series",
        "wbic": "WBIC",
    }.items():
        if (
            column in scores
            and scores[column].notna().any()
            and (row := scores.loc[scores[column].idxmin()])["delta_log_lik"]
        ):
            doubts.append(f"By {words}, {row['model']} is the best.")
    if not len(by_study):
        doubts.append(
            "There is only one study, so nothing shows how well another lab's game is predicted."
        )
    if results.has("bayesian") and len(troubled := results["bayesian"].query("status != 'ok'")):
        doubts.append(
            f"The fits for WBIC of {listed(list(troubled['model'].unique()))} are marginal or "
            "failed."
        )
    yield doubts


def _scores(table: pd.DataFrame) -> Grid:
    columns = {
        "model": "model",
        "right, period 1": "accuracy_first:.1%",
        "later": "accuracy_later:.1%",
    }
    columns |= {"log-lik, period 1": "log_lik_first:.0f", "later ": "log_lik_later:.0f"}
    return grid(
        table,
        columns
        | {"RMSE, series": "rmse_series:.3f", "average": "rmse_average:.3f", "WBIC": "wbic:.1f"},
    )


def _structures(study: CooperationStudy, results: Results) -> Iterator[Block]:
    yield f"Leaving out one structure at a time, with {study.simulation.feedback} fed back:"
    caption = (
        "Accuracy and log-likelihood are means over the structures. WBIC is on all the "
        "decisions, and lower is better."
    )
    yield Table("held_out_scores", _scores(results["held_out_scores"]), caption, is_typeset=True)


def _studies(study: CooperationStudy, results: Results) -> Iterator[Block]:
    if len(
        table := results.rows(
            "held_out_variants", left_out="study", feedback=study.simulation.feedback
        )
    ):
        yield "Leaving out one whole study at a time, which is the test of a new lab's game:"
        yield Table("held_out_variants", _scores(table))


def _tests(study: CooperationStudy, results: Results, is_papers: bool) -> Iterator[Block]:
    if len(table := results.rows("held_out_tests", feedback="probabilities")):
        shown = grid(table, {"model": "model", "test": "test"})
        for feedback in ("probabilities", "actions"):
            columns = {f"t, {feedback}": "t:.2f", f"p, {feedback}": "p:.2g"}
            shown |= grid(results.rows("held_out_tests", feedback=feedback), columns)
        if is_papers:
            shown["published p"] = [
                _PUBLISHED_P.get(pair, "")
                for pair in zip(table["model"], table["test"], strict=True)
            ]
        caption = (
            "Paired t-tests of squared errors under each feedback, against "
            f"{study.models[0].name}. Quote series_by_structure and average, which are over "
            "structures. The test called series only reproduces the paper's: it counts the periods "
            "of one structure as independent, so its p-values are too small."
        )
        yield Table("held_out_tests", shown, caption)


def _published(results: Results) -> Iterator[Block]:
    ours = [
        "Next-action accuracy after period 1: "
        f"{results['held_out_scores']['accuracy_later'].iloc[0]:.1%} here, and 86% published."
    ]
    if results.has("sensitivity"):
        ours.append(
            "R-squared of the sensitivity analysis: "
            f"{results['sensitivity']['r_squared'].iloc[0]:.2f} here, and 0.83 published."
        )
    yield ours
    yield (
        "fEWA, the feedback noise and the t-tests follow the paper's supplement. The logistic "
        "formulas and the three tests are reconstructed, as the main article was not available "
        "to us. The sensitivity ranges are assumed, so a matching R-squared is a sanity check "
        "and not a replication."
    )


def _series(study: CooperationStudy, results: Results) -> Iterator[Block]:
    structures, count = results["structures"], 0
    for number, model in enumerate(study.models, 1):
        table = results.rows("held_out_series", left_out="structure", model=model.name)
        for page, rows in enumerate(pages(list(structures.index), 30), 1):
            caption = (
                f"{model.name}: each structure, predicted from its design by a fit to the others."
            )
            count += 1
            yield Chart(
                f"series_{number}_{page}",
                figures.series(table, structures.loc[rows]),
                caption,
                count <= _MOST_PAGES_SHOWN,
            )
    if count > _MOST_PAGES_SHOWN:
        yield f"{count - _MOST_PAGES_SHOWN} more pages are in figures/."


def _sensitivity(study: CooperationStudy, results: Results) -> Iterator[Block]:
    if results.has("sensitivity"):
        table = results["sensitivity"]
        fit = table.iloc[0]
        caption = (
            f"Effects on average cooperation under {study.models[0].name}, with 95% bootstrap "
            f"intervals. R-squared is {fit['r_squared']:.2f} ({fit['r_squared_lower']:.2f} to "
            f"{fit['r_squared_upper']:.2f}). A * marks a range that reaches outside the data."
        )
        yield Chart("sensitivity", figures.sensitivity(table), caption)
        columns = {
            "variable": "variable",
            "partial correlation": "prcc:.2f",
            "regression": "srrc:.2f",
        }
        yield Table(
            "sensitivity",
            grid(
                table,
                columns
                | {
                    "range": "lowest to highest:.3g",
                    "in the data": "lowest_in_data to highest_in_data:.3g",
                },
            ),
        )


def _new_games(study: CooperationStudy, results: Results) -> Iterator[Block]:
    if results.has("new_games"):
        table = results["new_games"]
        rates = [
            f"{row.coverage:.0%} of held-out points when a {row.left_out} was left out"
            for row in results["interval_coverage"].dropna().itertuples()
        ]
        caption = f"Predicted by {study.models[0].name}."
        if rates:
            caption += f" Such intervals covered {', and '.join(rates)}."
        yield Chart("new_games", figures.new_games(table), caption)
        outside = table.dropna(subset="outside_data").drop_duplicates("game")
        yield [
            f"{row.game} lies outside the data in {row.outside_data}, which its interval does not "
            "allow for."
            for row in outside.itertuples()
        ]


def _data(study: CooperationStudy, results: Results) -> Iterator[Block]:
    yield Chart(
        "distributions",
        figures.distributions(results),
        "The periods, and the structures' cooperation.",
    )
    if study.simulation.feedback == "probabilities" and study.simulation.noise:
        yield Chart(
            "feedback_noise",
            figures.feedback_noise(study.simulation.noise, study.seed),
            "A million draws of the feedback noise.",
            is_simulated=True,
        )


def _diagnostics(results: Results) -> Iterator[Block]:
    if results.has("bayesian"):
        columns = {
            "model": "model",
            "periods": "part",
            "WBIC": "wbic:.1f",
            "MCSE": "wbic_mcse:.2f",
            "-log evidence": "neg_log_evidence:.1f",
        }
        columns |= {
            "R-hat": "rhat_max:.3f",
            "ESS": "ess_min:.0f",
            "status": "status",
            "note": "note",
        }
        table = results["bayesian"].sort_values("status", kind="stable")
        yield Table(
            "bayesian",
            grid(table, columns),
            "The fits for WBIC, worst first. For one that is not ok, raise fitting.draws.",
        )


def _methods(study: CooperationStudy, results: Results) -> str:
    structures, simulation = results["structures"], study.simulation
    models = list(map(_described, study.models))
    noisy = f"probabilities plus normal noise of sd {simulation.noise:g}"
    feedback, in_sensitivity = (
        "drawn actions" if each.feedback == "actions" else noisy
        for each in (simulation, study.sensitivity)
    )
    exceptions = ""
    if feedback == noisy and any(model.fewa for model in study.models):
        exceptions = "fEWA learnt from drawn actions. "
    if results.has("sensitivity") and in_sensitivity != feedback:
        exceptions += f"The sensitivity analysis fed back {in_sensitivity}. "
    return (
        f"Following Nay & Vorobeychik (2016), we predicted {structures['decisions'].sum():,} "
        f"decisions in {counted(len(structures), 'game structure')}, leaving out one structure at "
        f"a time. The models were {', '.join(models)}. For each structure, {simulation.pairs:,} "
        f"pairs of agents played up to {simulation.periods} periods, with {feedback} fed back. "
        f"{exceptions}WBIC (Watanabe 2013) used normal priors of sd {study.prior_sd:g} on "
        "the standardised terms, with n the number of decisions."
    )


def _described(model: GameModel) -> str:
    parts = [f"{part} periods: {terms}" for part, terms in model.parts.items()]
    if model.fewa:
        parts = ["fEWA learning"]
    if model.shrinkage:
        parts.append("ridge shrinkage chosen within the training data")
    return f"{model.name} ({'; '.join(parts)})"
