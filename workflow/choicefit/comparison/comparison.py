"""Rank the models over the participants whom they all fit."""

import math
from dataclasses import dataclass

import pandas as pd

from choicefit.comparison.caveats import caveats
from choicefit.comparison.families import families_table
from choicefit.comparison.fits import fits_table
from choicefit.comparison.ranking import differences, support
from choicefit.fitting.records import TemperedFit
from choicefit.study.learner import PARAMETERS
from choicefit.study.schema import StudyFile
from choicefit.study.submodel import SubModel
from choicefit.trials.dataset import by_id

_SCORE_COLUMNS = {"wbic": "wbic", "evidence": "neg_log_evidence"}


@dataclass(frozen=True)
class Comparison:
    model_comparison: pd.DataFrame
    fits: pd.DataFrame
    families: pd.DataFrame
    participants: pd.DataFrame
    """Those in the sums."""
    excluded: pd.DataFrame
    winner: str | None
    caveats: list[str]
    """What undermines the winner, or why there is none."""


def compare(
    study: StudyFile,
    models: dict[str, SubModel],
    n_trials: dict[str, int],
    left_out: dict[str, str],
    stored: dict[tuple[str, str], TemperedFit],
) -> Comparison:
    """`left_out` has those whom the study file kept from being fitted."""
    fits = fits_table(stored, n_trials, study.fitting)
    criterion = study.comparison.criterion
    failed = _failed_people(fits, _SCORE_COLUMNS[criterion])
    people = pd.Index([who for who in n_trials if who not in failed], name="participant")

    def matrix(column: str) -> pd.DataFrame:
        wide = fits.pivot(index="participant", columns="model", values=column)
        return wide.reindex(index=people, columns=list(models))

    scores = matrix(_SCORE_COLUMNS[criterion])
    by_criterion = {
        name: differences(matrix(column), matrix(f"{column}_mcse"))
        for name, column in _SCORE_COLUMNS.items()
    }
    participants = _participants_table(scores, n_trials, len(study.task.arms))
    votes = support(scores, study.seed)
    if 10 * len(failed) > len(n_trials):
        winner, scores = None, scores.iloc[:0]
        votes[["win_share", "expected_frequency", "pxp"]] = math.nan
        for each in by_criterion.values():
            each["rank"] = math.nan
        doubts = [
            f"No winner is named: the fits of {len(failed)} of {len(n_trials)} participants "
            "failed, which is more than a tenth, so the rest may not be typical."
        ]
    else:
        winner = str(by_criterion[criterion]["sum"].idxmin())
        doubts = caveats(winner, scores, criterion, by_criterion, votes)

    table = _model_table(models, len(people), by_criterion, criterion).join(votes)
    table.insert(
        table.columns.get_loc("delta_wbic"), "wbic_mcmc_sum", matrix("wbic_mcmc").sum(min_count=1)
    )
    table["chance_sum"] = participants["chance"].sum(min_count=1)
    table["note"] = [" ".join(doubts) if winner in (model, None) else "" for model in models]
    return Comparison(
        model_comparison=table.astype({"n_best": "Int64"}).rename_axis("model").reset_index(),
        fits=fits,
        families=families_table(models, scores, study.seed),
        participants=participants.reset_index(),
        excluded=pd.DataFrame(
            list(by_id(left_out | failed).items()), columns=["participant", "reason"]
        ),
        winner=winner,
        caveats=doubts,
    )


def _failed_people(fits: pd.DataFrame, score: str) -> dict[str, str]:
    lacking = fits[fits[score].isna()]
    reasons = "under " + lacking["model"] + ", " + lacking["note"]
    return {str(who): "; ".join(own) for who, own in reasons.groupby(lacking["participant"])}


def _participants_table(scores: pd.DataFrame, n_trials: dict[str, int], arms: int) -> pd.DataFrame:
    table = pd.DataFrame({"n_trials": [n_trials[who] for who in scores.index]}, scores.index)
    table["best_model"] = scores.idxmin(axis=1)
    table["best_score"] = scores.min(axis=1)
    table["chance"] = table["n_trials"] * math.log(arms)
    table["better_than_chance"] = table["best_score"] < table["chance"]
    return table


def _model_table(
    models: dict[str, SubModel],
    n_people: int,
    by_criterion: dict[str, pd.DataFrame],
    criterion: str,
) -> pd.DataFrame:
    table = pd.DataFrame(index=list(models))
    for name, parameter in PARAMETERS.items():
        is_free = [name in model.free for model in models.values()]
        if parameter.optional or not all(is_free):
            table[name] = is_free
    table["n_participants"] = n_people
    table["rank"] = by_criterion[criterion]["rank"].astype("Int64")
    for name, each in by_criterion.items():
        score = _SCORE_COLUMNS[name]
        table[f"{score}_sum"], table[f"{score}_sum_mcse"] = each["sum"], each["sum_mcse"]
        for suffix in ("", "_se", "_mcse"):
            table[f"delta_{name}{suffix}"] = each[f"delta{suffix}"]
        table[f"rank_{name}"] = each["rank"].astype("Int64")
    return table
