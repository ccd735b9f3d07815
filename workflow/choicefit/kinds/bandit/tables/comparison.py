"""Rank the models over the participants whom they all fit."""

import math
from dataclasses import dataclass

import pandas as pd

from choicefit.comparison.ranking import best_for, differences, support
from choicefit.kinds.bandit.study.learner import DELTA_RULE
from choicefit.kinds.bandit.study.schema import StudyFile
from choicefit.kinds.bandit.study.submodel import SubModel, shown_features
from choicefit.kinds.bandit.tables.basis import basis_of
from choicefit.kinds.bandit.tables.caveats import caveats, disagreement
from choicefit.kinds.bandit.tables.criteria import CRITERIA
from choicefit.kinds.bandit.tables.families import families_table
from choicefit.kinds.bandit.tables.pooled import PooledTables
from choicefit.study.labels import naturally_sorted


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
    """By key and model, under the next. No rows where there is no winner."""
    criterion_by_key: str
    """That which ranks, unless it scores a person's conditions only together."""
    errors: pd.DataFrame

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
    """`people` has each fitted key's id, n_trials and chance; `left_out` those never fitted."""
    basis = basis_of(study, people, fits, pooled)
    criterion, failed = basis.criterion, basis.failed
    column, rule = CRITERIA[criterion].column, CRITERIA[criterion].rule(models)
    sources = [
        each
        for each in (fits, _shared_out(pooled.scores, people))
        if each is not None and len(each)
    ]
    is_by_person = criterion == "held_out" and not people["id"].is_unique
    key_criterion = "evidence" if is_by_person else criterion
    key_column = CRITERIA[key_criterion].column
    people = people.drop(list(failed)).rename_axis("participant")

    def by_key(name: str) -> pd.DataFrame:
        wide = pd.DataFrame(dtype=float)
        for source in sources:
            if name in source:
                wide = source.pivot(index="participant", columns="model", values=name)
        return wide.reindex(index=people.index, columns=list(models))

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
    if basis.has_winner:
        winner = str(by_criterion[criterion]["rank"].idxmin())
        votes = support(scores, study.seed, rule)
        doubts = list(caveats(winner, scores, rule, by_criterion[criterion], votes))
    else:
        # A count of people is still true, unless a model has no scores to compete with.
        n_best = best_for(scores) if len(scores.dropna()) else math.nan
        winner, scores, doubts = None, scores.iloc[:0], []
        votes = support(scores, study.seed).assign(n_best=n_best)
        for each in by_criterion.values():
            each["rank"] = math.nan

    table = table.join(_sums(by_criterion, criterion)).join(votes)
    table.insert(table.columns.get_loc("delta_wbic"), "wbic_mcmc_sum", math.nan)
    for name in ("wbic_mcmc", "aic", "bic"):
        table[f"{name}_sum"] = matrix(name).sum(skipna=False, min_count=1)
    table["chance_sum"] = participants["chance"].sum(min_count=1)
    table = table.astype({"n_best": "Int64"}).rename_axis("model").reset_index()
    computed = [key for key, each in CRITERIA.items() if any(each.column in s for s in sources)]
    doubts = [*basis.remarks, *doubts, *disagreement(table, computed)]
    table["note"] = [" ".join(doubts) if winner in (model, None) else "" for model in models]
    return Comparison(
        model_comparison=table,
        families=families_table(models, scores, study.seed),
        participants=participants.reset_index(),
        excluded=pd.DataFrame(
            list(naturally_sorted(left_out | failed).items()), columns=["participant", "reason"]
        ),
        winner=winner,
        caveats=doubts,
        scores=by_key(key_column).dropna().iloc[: None if winner else 0],
        criterion_by_key=key_criterion,
        errors=by_key(f"{key_column}_mcse"),
    )


def _shared_out(scores: pd.DataFrame, people: pd.DataFrame) -> pd.DataFrame:
    """A held-out score is a whole person's. Their keys share it as they do the score of chance."""
    shares = people["chance"] / people.groupby("id")["chance"].transform("sum")
    share = scores["participant"].map(shares).astype(float)
    return scores.assign(
        held_out=scores["held_out"] * share, held_out_mcse=scores["held_out_mcse"] * share**0.5
    )


def _participants_table(scores: pd.DataFrame, people: pd.DataFrame) -> pd.DataFrame:
    table, has_every_score = people[["n_trials"]].copy(), scores.notna().all(axis=None)
    scores = scores.dropna(axis=1)
    table["best_model"] = scores.idxmin(axis=1) if scores.size else None
    table["best_score"] = scores.min(axis=1)
    table["chance"] = people["chance"]
    is_better = table["best_score"] < table["chance"] - 1e-6  # as random is not
    table["better_than_chance"] = is_better.astype("boolean").where(is_better | has_every_score)
    return table


def _model_table(models: dict[str, SubModel], n_people: int) -> pd.DataFrame:
    table = pd.DataFrame(index=list(models))
    learners = [model.learner_name for model in models.values()]
    if set(learners) != {DELTA_RULE}:
        table["learner"] = learners
    for name in shown_features(models):
        table[name] = [name in model.features for model in models.values()]
    if any(held := [_held_apart(model, models) for model in models.values()]):
        table["fixed_or_tied"] = held
    table["n_participants"] = n_people
    return table


def _held_apart(model: SubModel, models: dict[str, SubModel]) -> str:
    """Its ties, and any fixed value that another model of the learner fixes differently."""
    kin = [each for each in models.values() if each.learner_name == model.learner_name]
    return "; ".join(
        words
        for name, words in model.held.items()
        if name in model.tied
        or any(name not in each.freed and each.held.get(name) != words for each in kin)
    )


def _sums(by_criterion: dict[str, pd.DataFrame], criterion: str) -> pd.DataFrame:
    table = by_criterion[criterion][["rank"]].astype("Int64")
    for name, each in by_criterion.items():
        score = CRITERIA[name].column
        table[f"{score}_sum"], table[f"{score}_sum_mcse"] = each["sum"], each["sum_mcse"]
        for suffix in ("", "_se", "_mcse"):
            table[f"delta_{name}{suffix}"] = each[f"delta{suffix}"]
        table[f"rank_{name}"] = each["rank"].astype("Int64")
    return table
