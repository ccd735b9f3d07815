"""What a run ends with: the answer, what undermines it, and where the files are."""

from collections.abc import Iterator

from choicefit.kinds.bandit.report import findings, grids
from choicefit.kinds.bandit.study.schema import StudyFile
from choicefit.kinds.bandit.tables.caveats import CRITERION_NAMES
from choicefit.report.text import aligned, bullets, page, title, where_files_are, wrapped
from choicefit.results import Results
from choicefit.words import counted

_TROUBLES_SHOWN = 12


def summary(study: StudyFile, results: Results) -> str:
    sections = [*_comparison(study, results), *_checks(results)] if study.data else [title(study)]
    if results.has("recovery_models"):
        heading = "How often the true model wins"
        sections += [
            wrapped(findings.recovery(results, study)),
            f"{heading}\n{aligned(grids.recovered_models(results))}",
            aligned(grids.recovered_parameters(results)),
        ]
    return f"\n{page([*sections, where_files_are(study)])}\n"


def _comparison(study: StudyFile, results: Results) -> Iterator[str]:
    criterion, best = study.comparison.criterion, results["model_comparison"].iloc[0]
    yield f"{title(study)}: {counted(best['n_participants'], 'participant')} in every sum"
    yield aligned(grids.models(results, criterion))
    verdict = (
        f"Winner by {CRITERION_NAMES[criterion]}: {results.winner}"
        if results.winner
        else "No winner"
    )
    remarks = findings.doubts(results)
    if best["n_participants"]:
        remarks.append(f"Choosing at random would score {best['chance_sum']:.1f}.")
    yield f"{verdict}\n{bullets(remarks)}"
    if results.has("families"):
        heading = "Models that free a parameter, against those that fix it (a gain favours free)"
        yield f"{heading}\n{aligned(grids.families(results))}"
    if results.has("prior_sensitivity"):
        heading = wrapped(findings.sensitivity(results, study))
        yield f"{heading}\n{aligned(grids.sensitivity(results, criterion))}"
    if results.has("condition_models"):
        yield wrapped(findings.conditions(results))
    if results.has("condition_parameters"):
        yield aligned(grids.condition_parameters(results))


def _checks(results: Results) -> Iterator[str]:
    if results.has("demonstrator"):
        table = results["demonstrator"]
        has_gap = table["median_map"].isna().any()
        gap = "\nEmpty where there is no MAP: see estimates.csv." if has_gap else ""
        heading = f"Demonstrator: the median MAP under {table['model'].iloc[0]}"
        yield f"{heading}\n{aligned(grids.demonstrator(results))}{gap}"
    if results.has("demonstrator_test"):
        yield wrapped(findings.demonstrator(results))
    if results.has("predictive_checks"):
        yield wrapped(findings.predictive(results))
    troubles = findings.troubles(results)
    shown = [
        f"{row.status}: {'the intervals of ' if row.fit == 'intervals' else ''}{row.who} "
        f"under {row.model}: {row.note}"
        for row in troubles[:_TROUBLES_SHOWN].itertuples()
    ]
    if hidden := len(troubles) - len(shown):
        shown.append(f"{hidden:,} more: see fits.csv and posterior_checks.csv")
    yield f"{findings.convergence(results)}\n{bullets(shown)}".strip()
