"""What a reader should know before quoting the winner, in plain words."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import special

from choicefit.comparison.ranking import WinningRule, decisive_people, gaps_to
from choicefit.kinds.bandit.tables.criteria import CRITERIA
from choicefit.words import listed, named_people

TOO_CLOSE = "cannot be told apart from"


def caveats(
    winner: str,
    scores: pd.DataFrame,
    rule: WinningRule,
    gaps: pd.DataFrame,
    votes: pd.DataFrame,
) -> Iterator[str]:
    """`gaps` are the differences in `scores`."""
    if scores.shape[1] == 1:
        yield f"{winner} is the only model, so nothing was compared."
        return
    rivals = gaps_to(winner, scores, gaps["sum_mcse"]).drop(winner)
    if close := _too_close(rivals, len(scores)):
        yield f"{winner} {TOO_CLOSE} {listed(close)}."
    if rule.nats and _hangs_on_the_limit(gaps, rule):
        yield (
            f"A gap is within Monte Carlo error of the limit of {rule.nats:g} nats, so another "
            "seed may change the winner."
        )
    if len(scores) == 1:
        yield "With one participant, the ranking says nothing about other people."
    if decisive := decisive_people(scores, rule):
        who = (
            named_people(decisive) if len(decisive) == 1 else f"any one of {named_people(decisive)}"
        )
        yield f"One person decides the winner: it changes without {who}."
    if votes["pxp"].max() > votes["pxp"][winner] + 0.05:
        commonest = votes["pxp"].idxmax()
        n_free = pd.Series(rule.n_free or 0, scores.columns)
        was_passed_over = (
            gaps["delta"][commonest] < rule.nats and n_free[commonest] > n_free[winner]
        )
        if not was_passed_over:
            yield (
                f"If people differ in their models, {commonest} is the likeliest to be "
                f"the commonest (pxp {votes['pxp'].max():.2f})."
            )


def disagreement(table: pd.DataFrame, computed: list[str]) -> Iterator[str]:
    """Between the criteria that were computed, from the table of models."""
    winners = favourites(table)
    if len(table) > 1 and winners:
        for name in (CRITERIA[key].name for key in computed if key not in winners):
            yield f"Some fits have no score by {name}, so the winner was not checked against it."
    if len(set(winners.values())) > 1:
        yield f"The criteria disagree: {favours(winners)}."


def favourites(table: pd.DataFrame) -> dict[str, str]:
    """The winner by each criterion that has one, from the table of models."""
    firsts = {key: table["model"][table[f"rank_{key}"].isin([1])] for key in CRITERIA}
    return {key: models.iloc[0] for key, models in firsts.items() if len(models)}


def favours(winners: dict[str, str]) -> str:
    """As in: WBIC and the evidence favour m7, and held-out prediction favours m8."""
    names: dict[str, list[str]] = {}
    for key, model in winners.items():
        names.setdefault(model, []).append(CRITERIA[key].name)
    clauses = [
        f"{_and(own)} favour{'s' if len(own) == 1 else ''} {model}" for model, own in names.items()
    ]
    return _and(clauses, ", and ")


def _and(words: list[str], last: str = " and ") -> str:
    return last.join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _hangs_on_the_limit(gaps: pd.DataFrame, rule: WinningRule) -> bool:
    nearest = (gaps["delta"] - rule.nats).abs().idxmin()
    margin, sums = 1.96 * gaps["delta_mcse"][nearest], gaps["sum"].to_numpy()
    strict, lax = (replace(rule, nats=max(rule.nats + each, 0)) for each in (-margin, margin))
    return bool((strict.winners(sums) != lax.winners(sums)).any())


def _too_close(rivals: pd.DataFrame, n_people: int) -> list[str]:
    """Those whose difference has a 95% interval that reaches 0."""
    margin = 1.96 * rivals["delta_mcse"]
    if n_people > 1:
        margin = np.maximum(margin, special.stdtrit(n_people - 1, 0.975) * rivals["delta_se"])
    return list(rivals[rivals["delta"].abs() <= margin].sort_values("delta").index)
