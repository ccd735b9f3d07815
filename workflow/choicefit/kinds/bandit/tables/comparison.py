"""Rank the models over the participants whom they all fit."""

import math
from dataclasses import dataclass

import pandas as pd

from choicefit.comparison.fits import fits_table
from choicefit.comparison.ranking import differences, support
from choicefit.fitting.records import TemperedFit
from choicefit.kinds.bandit.study.learner import DELTA_RULE
from choicefit.kinds.bandit.study.schema import StudyFile
from choicefit.kinds.bandit.study.submodel import SubModel, shown_features
from choicefit.kinds.bandit.tables.caveats import caveats
from choicefit.kinds.bandit.tables.families import families_table
from choicefit.reading.groups import by_id

SCORE_COLUMNS = {"wbic": "wbic", "evidence": "neg_log_evidence"}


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
    scores: pd.DataFrame
    """By key and model, under the study's criterion. No rows where there is no winner."""
    errors: pd.DataFrame

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {
            "model_comparison": self.model_comparison,
            "fits": self.fits,
            "families": self.families,
            "participants": self.participants,
            "excluded": self.excluded,
            "caveats": pd.DataFrame({"caveat": self.caveats}, dtype="str"),
        }


def compare(
    study: StudyFile,
    models: dict[str, SubModel],
    people: pd.DataFrame,
    left_out: dict[str, str],
    stored: dict[tuple[str, str], TemperedFit],
) -> Comparison:
    """`people` has each fitted key's id, n_trials and chance; `left_out` those never fitted."""
    n_trials = people["n_trials"].to_dict()
    counted = "participants" if people["id"].is_unique else "participants' conditions"
    fits = fits_table(stored, n_trials, study.fitting)
    criterion = study.comparison.criterion
    failed = _failed_people(fits, SCORE_COLUMNS[criterion])
    people = people.drop(list(failed)).rename_axis("participant")

    def by_key(column: str) -> pd.DataFrame:
        wide = fits.pivot(index="participant", columns="model", values=column)
        return wide.reindex(index=people.index, columns=list(models))

    def matrix(column: str, power: int = 1) -> pd.DataFrame:
        """By person: their conditions are not independent, so they are added up first."""
        return (by_key(column) ** power).groupby(people["id"], sort=False).sum(skipna=False) ** (
            1 / power
        )

    scores = matrix(SCORE_COLUMNS[criterion])
    by_criterion = {
        name: differences(matrix(column), matrix(f"{column}_mcse", power=2))
        for name, column in SCORE_COLUMNS.items()
    }
    own_scores, own_errors = (by_key(SCORE_COLUMNS[criterion] + end) for end in ("", "_mcse"))
    participants = _participants_table(own_scores, people)
    table = _model_table(models, len(scores))
    votes = support(scores, study.seed)
    if 10 * len(failed) > len(n_trials):
        winner, scores, own_scores = None, scores.iloc[:0], own_scores.iloc[:0]
        votes[["win_share", "expected_frequency", "pxp"]] = math.nan
        for each in by_criterion.values():
            each["rank"] = math.nan
        doubts = [
            f"No winner is named: the fits of {len(failed)} of {len(n_trials)} {counted} "
            "failed, which is more than a tenth, so the rest may not be typical."
        ]
    else:
        winner = str(by_criterion[criterion]["sum"].idxmin())
        doubts = caveats(winner, scores, criterion, by_criterion, votes)

    table = table.join(_sums(by_criterion, criterion)).join(votes)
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
        scores=own_scores,
        errors=own_errors,
    )


def _failed_people(fits: pd.DataFrame, score: str) -> dict[str, str]:
    lacking = fits[fits[score].isna()]
    reasons = "under " + lacking["model"] + ", " + lacking["note"]
    return {str(who): "; ".join(own) for who, own in reasons.groupby(lacking["participant"])}


def _participants_table(scores: pd.DataFrame, people: pd.DataFrame) -> pd.DataFrame:
    table = people[["n_trials"]].copy()
    table["best_model"] = scores.idxmin(axis=1)
    table["best_score"] = scores.min(axis=1)
    table["chance"] = people["chance"]
    table["better_than_chance"] = table["best_score"] < table["chance"] - 1e-6  # as random is
    return table


def _model_table(models: dict[str, SubModel], n_people: int) -> pd.DataFrame:
    table = pd.DataFrame(index=list(models))
    learners = [model.learner_name for model in models.values()]
    if set(learners) != {DELTA_RULE}:
        table["learner"] = learners
    for name in shown_features(models):
        table[name] = [name in model.features for model in models.values()]
    table["n_participants"] = n_people
    return table


def _sums(by_criterion: dict[str, pd.DataFrame], criterion: str) -> pd.DataFrame:
    table = by_criterion[criterion][["rank"]].astype("Int64")
    for name, each in by_criterion.items():
        score = SCORE_COLUMNS[name]
        table[f"{score}_sum"], table[f"{score}_sum_mcse"] = each["sum"], each["sum_mcse"]
        for suffix in ("", "_se", "_mcse"):
            table[f"delta_{name}{suffix}"] = each[f"delta{suffix}"]
        table[f"rank_{name}"] = each["rank"].astype("Int64")
    return table
