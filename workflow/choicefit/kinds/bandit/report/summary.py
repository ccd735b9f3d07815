"""What a run ends with: the answer, what undermines it, and where the files are."""

from collections.abc import Iterator

from choicefit.files import RESULTS
from choicefit.kinds.bandit.report import findings, grids
from choicefit.kinds.bandit.study.schema import StudyFile
from choicefit.kinds.bandit.tables.criteria import CRITERIA
from choicefit.report.text import aligned, bullets, page, title, where_files_are, wrapped
from choicefit.results import Results
from choicefit.words import counted


def summary(study: StudyFile, results: Results) -> str:
    sections = [*_comparison(study, results), *_checks(results)] if study.data else [title(study)]
    if results.has("recovery_models"):
        heading = "How often the true model wins"
        sections += [
            wrapped(findings.recovery(results, study)),
            f"{heading}\n{aligned(grids.recovered_models(results))}",
            aligned(grids.recovered_parameters(results)),
        ]
    if results.has("recovery_power"):
        sections.append(f"{wrapped(findings.power(results))}\n{aligned(grids.power(results))}")
    ending = where_files_are(study)
    if study.data and "fits" not in results:
        folder = RESULTS / study.name
        ending = f"The tables are in {folder}/. Run the whole study for WBIC and the report."
    return f"\n{page([*sections, ending])}\n"


def _comparison(study: StudyFile, results: Results) -> Iterator[str]:
    best, against = results["model_comparison"].iloc[0], findings.contradiction(results)
    yield f"{title(study)}: {counted(best['n_participants'], 'participant')} in every sum"
    yield aligned(grids.models(results, findings.shows_wins(results)))
    verdict, remarks = "No winner", findings.headline(results)
    if results.winner:
        verdict = f"Winner by {CRITERIA[best['ranked_by']].name}: {results.winner}"
    if against:
        verdict = f"{wrapped(against)}\n{verdict}"
    if simplest := findings.simplest(results):
        remarks.insert(0, simplest)
    if best["n_participants"]:
        remarks.append(f"Choosing at random would score {best['chance_sum']:.1f}.")
    yield f"{verdict}\n{bullets(remarks)}"
    if caption := findings.group_caption(results):
        yield f"{wrapped(caption)}\n{aligned(grids.group(results))}"
    if results.has("families"):
        heading = "Models that free a parameter, against those that fix it (a gain favours free)"
        yield f"{heading}\n{aligned(grids.families(results))}"
    if results.has("prior_sensitivity"):
        heading = wrapped(findings.sensitivity(results, study))
        yield f"{heading}\n{aligned(grids.sensitivity(results))}"
    if results.has("condition_models"):
        yield wrapped(findings.conditions(results))
    if findings.has_rows_of_winner(results, "effects"):
        yield f"{wrapped(findings.effects(results))}\n{aligned(grids.effects(results))}"
    if findings.has_rows_of_winner(results, "condition_parameters"):
        yield aligned(grids.condition_parameters(results))
    if findings.has_rows_of_winner(results, "correlations"):
        yield aligned(grids.correlations(results))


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
    if results.has("pooled_scores"):
        yield _with_troubles(*findings.pooling(results), "pooled_scores.csv")
    if "fits" in results:
        lines = [
            f"{row.status}: {'the intervals of ' if row.fit == 'intervals' else ''}participant "
            f"{row.who} "
            f"under {row.model}: {row.note}"
            for row in findings.troubles(results).itertuples()
        ]
        yield _with_troubles(
            findings.convergence(results), lines, "fits.csv and posterior_checks.csv"
        )


def _with_troubles(heading: str, lines: list[str], tables: str) -> str:
    return f"{heading}\n{bullets(findings.first_few(lines, tables))}".strip()
