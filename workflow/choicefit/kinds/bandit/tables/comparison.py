"""Rank the models over the participants whom they all fit."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from choicefit.comparison.ranking import WinningRule, differences, support
from choicefit.kinds.bandit.study.learner import DELTA_RULE
from choicefit.kinds.bandit.study.schema import StudyFile
from choicefit.kinds.bandit.study.submodel import SubModel, shown_features
from choicefit.kinds.bandit.tables.caveats import caveats, favourites, favours
from choicefit.kinds.bandit.tables.criteria import CRITERIA
from choicefit.kinds.bandit.tables.families import families_table
from choicefit.kinds.bandit.tables.pooled import PooledTables
from choicefit.reading.groups import by_id


@dataclass(frozen=True)
class Comparison:
    model_comparison: pd.DataFrame
    families: pd.DataFrame
    participants: pd.DataFrame
    """Those in the sums."""
    excluded: pd.DataFrame
    winner: str | None
    caveats: list[str]
    """What undermines the winner, or why there is none."""
    scores: pd.DataFrame
    """By key and model, under the criterion that ranks. No rows where there is no winner."""
    errors: pd.DataFrame
    rule: WinningRule

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {
            "model_comparison": self.model_comparison,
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
    fits: pd.DataFrame | None,
    pooled: PooledTables,
) -> Comparison:
    """`people` has each fitted key's id, n_trials and chance; `left_out` those never fitted.

    Under the target pooled, there are no `fits` of single people.
    """
    criterion, why_another = _criterion(study, fits is not None, pooled)
    column, rule = CRITERIA[criterion].column, CRITERIA[criterion].rule(models)
    sources = [pooled.scores] if fits is None else [fits, pooled.scores]
    # Every sum is over the same people, and the paper's table is always among the sums.
    failed = _failed_people(sources, {"wbic", column})
    n_fitted, has_conditions = len(people), not people["id"].is_unique
    people = people.drop(list(failed)).rename_axis("participant")

    def by_key(name: str) -> pd.DataFrame:
        own = [
            each.pivot(index="participant", columns="model", values=name)
            for each in sources
            if name in each
        ]
        return (
            (own[0] if own else pd.DataFrame())
            .reindex(index=people.index, columns=list(models))
            .astype(float)
        )

    def matrix(name: str, power: int = 1) -> pd.DataFrame:
        """By person: their conditions are not independent, so they are added up first."""
        sums = (by_key(name) ** power).groupby(people["id"], sort=False).sum(skipna=False)
        return sums ** (1 / power)

    scores, own_scores = matrix(column), by_key(column)
    by_criterion = {
        key: differences(matrix(each.column), matrix(f"{each.column}_mcse", 2), each.rule(models))
        for key, each in CRITERIA.items()
    }
    participants = _participants_table(own_scores, people)
    table = _model_table(models, len(scores)).assign(ranked_by=criterion)
    votes = support(scores, study.seed, rule)
    if 10 * len(failed) > n_fitted:
        winner, scores, own_scores = None, scores.iloc[:0], own_scores.iloc[:0]
        votes[["win_share", "expected_frequency", "pxp"]] = math.nan
        for each in by_criterion.values():
            each["rank"] = math.nan
        counted = "participants' conditions" if has_conditions else "participants"
        doubts = [
            f"No winner is named: the fits of {len(failed)} of {n_fitted} {counted} "
            "failed, which is more than a tenth, so the rest may not be typical."
        ]
    else:
        winner = str(by_criterion[criterion]["rank"].idxmin())
        doubts = list(caveats(winner, scores, rule, by_criterion[criterion], votes))

    table = table.join(_sums(by_criterion, criterion)).join(votes)
    table.insert(
        table.columns.get_loc("delta_wbic"), "wbic_mcmc_sum", matrix("wbic_mcmc").sum(min_count=1)
    )
    table["chance_sum"] = participants["chance"].sum(min_count=1)
    table = table.astype({"n_best": "Int64"}).rename_axis("model").reset_index()
    doubts = [*why_another, *doubts, *_disagreement(table)]
    table["note"] = [" ".join(doubts) if winner in (model, None) else "" for model in models]
    return Comparison(
        model_comparison=table,
        families=families_table(models, scores, study.seed),
        participants=participants.reset_index(),
        excluded=pd.DataFrame(
            list(by_id(left_out | failed).items()), columns=["participant", "reason"]
        ),
        winner=winner,
        caveats=doubts,
        scores=own_scores,
        errors=by_key(f"{column}_mcse"),
        rule=rule,
    )


def _criterion(study: StudyFile, has_fits: bool, pooled: PooledTables) -> tuple[str, list[str]]:
    """The one that ranks, and why if it is not the one asked for."""
    asked = study.comparison.criterion
    obstacle = study.pooling_needs if pooled.scores.empty else "; ".join(pooled.failures)
    if not has_fits:
        if obstacle:
            return "held_out", [f"Run the whole study to rank by the evidence, because {obstacle}."]
        lacking = (
            f"The target pooled ranks by held-out prediction, and not by {CRITERIA[asked].name}."
        )
        return "held_out", [] if asked == "held_out" else [lacking]
    if asked == "held_out" and obstacle:
        return "evidence", [f"The models are ranked by the evidence, because {obstacle}."]
    return asked, []


def _disagreement(table: pd.DataFrame) -> Iterator[str]:
    winners = favourites(table)
    if len(table) > 1 and "wbic" in winners and "evidence" not in winners:
        yield "Some fits have no evidence, so WBIC was not checked against it."
    if len(set(winners.values())) > 1:
        yield f"The criteria disagree: {favours(winners)}."


def _failed_people(sources: list[pd.DataFrame], columns: set[str]) -> dict[str, str]:
    lacking = pd.concat(each[each.filter(sorted(columns)).isna().any(axis=1)] for each in sources)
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
        score = CRITERIA[name].column
        table[f"{score}_sum"], table[f"{score}_sum_mcse"] = each["sum"], each["sum_mcse"]
        for suffix in ("", "_se", "_mcse"):
            table[f"delta_{name}{suffix}"] = each[f"delta{suffix}"]
        table[f"rank_{name}"] = each["rank"].astype("Int64")
    return table
