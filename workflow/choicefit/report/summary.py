"""What a run ends with: the answer, what undermines it, and where the files are."""

from pathlib import Path

import pandas as pd

from choicefit.comparison.caveats import CRITERION_NAMES
from choicefit.comparison.comparison import Comparison
from choicefit.comparison.fits import FAR_FROM_EVIDENCE
from choicefit.fitting.records import PosteriorFit
from choicefit.report.text import aligned, bullets, page, title
from choicefit.study.learner import PARAMETERS
from choicefit.study.schema import StudyFile
from choicefit.words import counted, listed

_TROUBLES_SHOWN = 12


def summary(
    study: StudyFile,
    comparison: Comparison,
    demonstrator: pd.DataFrame,
    posterior: dict[tuple[str, str], PosteriorFit],
    folder: Path,
) -> str:
    criterion = study.comparison.criterion
    verdict = (
        f"Winner by {CRITERION_NAMES[criterion]}: {comparison.winner}"
        if comparison.winner
        else "No winner"
    )
    sections = [
        f"{title(study)}: {counted(len(comparison.participants), 'participant')} in every sum",
        _models(comparison.model_comparison, criterion),
        f"{verdict}\n{bullets([*comparison.caveats, *_remarks(comparison)])}".strip(),
        _families(comparison.families),
        _demonstrator(demonstrator),
        _troubles(comparison.fits, posterior),
        f"The tables are in {folder}/.",
    ]
    return f"\n{page(sections)}\n"


def _cells(values: pd.Series, spec: str) -> list[str]:
    return ["" if pd.isna(value) else format(value, spec) for value in values]


def _grid(columns: dict[str, list[str]]) -> str:
    return aligned(list(columns), zip(*columns.values(), strict=True))


def _models(table: pd.DataFrame, criterion: str) -> str:
    free = {name: ["x" * value for value in table[name]] for name in PARAMETERS if name in table}
    return _grid(
        {
            "model": list(table["model"]),
            **free,
            "sum of WBIC": _cells(table["wbic_sum"], ".1f"),
            "-log evidence": _cells(table["neg_log_evidence_sum"], ".1f"),
            "rank": _cells(table["rank"], "d"),
            "behind by": _cells(table[f"delta_{criterion}"], ".1f"),
            "SE": _cells(table[f"delta_{criterion}_se"], ".1f"),
            "wins": _cells(table["win_share"], ".0%"),
            "best for": _cells(table["n_best"], "d"),
            "pxp": _cells(table["pxp"], ".2f"),
        }
    )


def _remarks(comparison: Comparison) -> list[str]:
    people, fits, remarks = comparison.participants, comparison.fits, []
    if len(people):
        remarks.append(f"Choosing at random would score {people['chance'].sum():.1f}.")
    if guessers := list(people["participant"][~people["better_than_chance"]]):
        remarks.append(
            f"No model beats chance for {len(guessers):,} of the people: {listed(guessers)}."
        )
    if len(far := fits[fits["wbic_far_from_evidence"]]):
        remarks.append(
            f"WBIC is over {FAR_FROM_EVIDENCE} away from minus the log evidence in "
            f"{counted(len(far), 'fit')}, of {listed(list(far['participant'].unique()))}."
        )
    if len(comparison.excluded):
        remarks.append(
            f"Left out: {listed(list(comparison.excluded['participant']))}. See excluded.csv."
        )
    return remarks


def _families(table: pd.DataFrame) -> str:
    if table.empty:
        return ""
    columns = {
        "parameter": list(table["parameter"]),
        "gain": _cells(table["gain"], ".1f"),
        "SE": _cells(table["gain_se"], ".1f"),
        "best for": _cells(table["n_best"], "d"),
        "pxp": _cells(table["pxp"], ".2f"),
        "": [
            "" if balanced else "(mixed with what else these models free)"
            for balanced in table["balanced"]
        ],
    }
    heading = "Models that free a parameter, against those that fix it (a gain favours free)"
    return f"{heading}\n{_grid(columns)}"


def _demonstrator(table: pd.DataFrame) -> str:
    if table.empty:
        return ""
    columns = {
        "parameter": list(table["parameter"]),
        "model units": _cells(table["median_map"], ".4g"),
        "data's units": _cells(table["median_map_raw"], ".4g"),
        "": ["" if free else "(fixed)" for free in table["free"]],
    }
    gap = "\nEmpty where there is no MAP: see estimates.csv." * bool(
        table["median_map"].isna().any()
    )
    return f"Demonstrator: the median MAP under {table['model'].iloc[0]}\n{_grid(columns)}{gap}"


def _troubles(fits: pd.DataFrame, posterior: dict[tuple[str, str], PosteriorFit]) -> str:
    rows = fits.loc[fits["status"] != "ok", ["status", "participant", "model", "note"]]
    troubles = [
        f"{status}: {who} under {model}: {note}" for status, who, model, note in rows.to_numpy()
    ]
    troubles += [
        f"{fit.checks.status}: the intervals of {who} under {model}: {fit.checks.reason}"
        for (who, model), fit in posterior.items()
        if fit.checks.status != "ok"
    ]
    total = counted(len(fits) + len(posterior), "fit")
    if not troubles:
        return f"Convergence: all {total} are ok ({len(posterior):,} of them for intervals)."
    shown = sorted(troubles)[:_TROUBLES_SHOWN]
    if hidden := len(troubles) - len(shown):
        shown.append(f"{hidden:,} more: see the status in fits.csv and estimates.csv")
    return f"Convergence: {len(troubles):,} of {total} are marginal or failed.\n{bullets(shown)}"
