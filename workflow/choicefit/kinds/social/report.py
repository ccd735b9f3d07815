"""The report of a social-learning study."""

from collections.abc import Iterator

import pandas as pd

from choicefit.jobs.analysis import AnalysisPlan
from choicefit.kinds.social import figures
from choicefit.kinds.social.schema import SocialStudy
from choicefit.kinds.social.tables import BENCHMARKS, by_condition
from choicefit.report.credits import in_full, software
from choicefit.report.document import Block, Chart, Report, Table
from choicefit.report.grid import grid
from choicefit.report.style import pages
from choicefit.results import Results
from choicefit.words import counted

_MOST_PAGES_SHOWN = 12


def social_report(plan: AnalysisPlan[SocialStudy], results: Results) -> Report:
    study = plan.study
    sections: dict[str, list[Block]] = {
        "The answer": list(_answer(results)),
        "Timing of independence": list(_independence(study, results)),
        "Exploration": list(_exploration(results)),
        "Learning curves": list(_curves(study, results)),
        "Choice maps": list(_maps(study, results)),
        "Methods": [
            _methods(study, results),
            software(plan.versions, study.seed),
            in_full("Suganuma et al. 2025"),
        ],
    }
    return Report(study.name, study.is_simulated, sections)


def _answer(results: Results) -> Iterator[Block]:
    pairs, tests = results["pairs"], results.rows("exploration_tests", benchmark="own").dropna()
    text = (
        f"Of {counted(len(pairs), 'participant')}, {pairs['first_chance'].sum():,} switched "
        "to playing alone at the first chance."
    )
    if differing := [
        f"{row.first} and {row.second}" for row in tests.itertuples() if row.p_holm < 0.05
    ]:
        text += (
            " Against their own experience, exploration differs between "
            f"{'; '.join(differing)} (adjusted p < 0.05)."
        )
    elif len(tests):
        text += (
            " Against their own experience, no two conditions are shown to differ in exploration."
        )
    yield text
    if lacking := pairs["exploration_own"].isna().sum():
        never = pairs["switch_trial"].isna().sum()
        yield [
            f"{counted(lacking, 'participant')} made under two choices alone ({never:,} never "
            "switched), and so have no such rate."
        ]


def _independence(study: SocialStudy, results: Results) -> Iterator[Block]:
    columns = {
        "condition": "condition",
        "participants": "n",
        "at the first chance": "n_first_chance",
    }
    columns |= {
        "share": "share_first_chance:.1%",
        "never": "n_never",
        "median trial": "median_switch_trial:g",
    }
    yield Table(
        "independence",
        grid(results["independence"], columns),
        "Who switched to playing alone, and when.",
    )
    earliest = study.watching.earliest_switch
    yield Chart(
        "independence",
        figures.independence(results["pairs"], earliest),
        f"The first chance is trial {earliest}.",
    )


def _exploration(results: Results) -> Iterator[Block]:
    caption = (
        "The share of choices alone that were not of the best arm known so far. A dot for "
        "each participant."
    )
    yield Chart("exploration", figures.exploration(results["pairs"]), caption)
    columns = {
        "benchmark": "benchmark",
        "condition": "condition",
        "participants": "n",
        "median": "median:.2f",
    }
    caption = " ".join(f'"{name}" is {words}.' for name, words in BENCHMARKS.items())
    yield Table(
        "exploration",
        grid(
            results["exploration"], columns | {"quartiles": "lower_quartile to upper_quartile:.2f"}
        ),
        caption,
    )
    if results.has("exploration_tests"):
        columns = {name: name for name in ("benchmark", "first", "second")} | {
            "W": "W:.10g",
            "p": "p:.2g",
            "Holm's p": "p_holm:.2g",
        }
        yield Table(
            "exploration_tests",
            grid(results["exploration_tests"], columns),
            "Wilcoxon rank-sum tests.",
        )


def _paged(pairs: pd.DataFrame, size: int) -> Iterator[tuple[str, str, pd.DataFrame, bool]]:
    """Each page's part of a file name, its title, its pairs, and whether the report shows it."""
    groups = by_condition(pairs)
    for number, (condition, own) in enumerate(groups.items(), 1):
        for page, rows in enumerate(all_pages := pages(list(own.index), size), 1):
            is_shown = page <= _MOST_PAGES_SHOWN // len(groups)
            is_last_shown = page == _MOST_PAGES_SHOWN // len(groups) < len(all_pages)
            more = " The rest are in figures/." if is_last_shown else ""
            yield (
                f"{number}_{page}",
                f"{condition}, page {page} of {len(all_pages)}.{more}",
                own.loc[rows],
                is_shown,
            )


def _curves(study: SocialStudy, results: Results) -> Iterator[Block]:
    for name, title, pairs, is_shown in _paged(results["pairs"], 24):
        figure = figures.learning_curves(pairs, results["pair_curves"], study.watching)
        yield Chart(
            f"learning_curves_{name}", figure, f"{title} Rewards, with LOESS lines.", is_shown
        )


def _maps(study: SocialStudy, results: Results) -> Iterator[Block]:
    board = figures.board_of(study.task)
    for name, title, pairs, is_shown in _paged(
        results["pairs"], figures.maps_across(board) * max(50 // (len(board) + 2), 1)
    ):
        figure = figures.choice_maps(pairs, results["choice_maps"], board)
        yield Chart(
            f"choice_maps_{name}",
            figure,
            f"{title} Each arm is labelled with its mean reward.",
            is_shown,
        )


def _methods(study: SocialStudy, results: Results) -> str:
    tests = "Conditions were compared by Wilcoxon rank-sum tests with Holm's correction. "
    return (
        f"The analyses follow Suganuma et al. (2025). The demonstrator was {study.watching.lead} "
        "trials ahead, and a participant could play alone from their trial "
        f"{study.watching.earliest_switch}. A choice counted as exploration if its arm did not "
        "have the highest mean reward so far, among the participant's own trials or, for the "
        "combined benchmark, those and the watched trials of the demonstrator's best arm. "
        f"{tests if results.has('exploration_tests') else ''}Lines are "
        "local linear LOESS fits with a span of 0.75."
    )
