"""What a reader should know before quoting the winner, in plain words."""

import numpy as np
import pandas as pd
from scipy import special

from choicefit.comparison.ranking import decisive_people
from choicefit.words import listed

CRITERION_NAMES = {"wbic": "WBIC", "evidence": "the evidence"}


def caveats(
    winner: str,
    scores: pd.DataFrame,
    criterion: str,
    by_criterion: dict[str, pd.DataFrame],
    votes: pd.DataFrame,
) -> list[str]:
    if scores.shape[1] == 1:
        return [f"{winner} is the only model, so nothing was compared."]
    found = []
    if close := _too_close(by_criterion[criterion].drop(winner), len(scores)):
        found.append(f"{winner} cannot be told apart from {listed(close)}.")
    if len(scores) == 1:
        found.append("With one participant, the ranking says nothing about other people.")
    if decisive := decisive_people(scores):
        who = decisive[0] if len(decisive) == 1 else f"any one of {listed(decisive)}"
        found.append(f"One person decides the winner: it changes without {who}.")
    if any(each["sum"].isna().any() for each in by_criterion.values()):
        found.append("Some fits have no evidence, so WBIC was not checked against it.")
    else:
        best = {name: each["sum"].idxmin() for name, each in by_criterion.items()}
        if best["wbic"] != best["evidence"]:
            found.append(
                f"WBIC and the evidence disagree: WBIC favours {best['wbic']}, and the evidence "
                f"favours {best['evidence']}."
            )
    if votes["pxp"].max() > votes["pxp"][winner] + 0.05:
        found.append(
            f"If people differ in their models, {votes['pxp'].idxmax()} is the likeliest to be "
            f"the commonest (pxp {votes['pxp'].max():.2f})."
        )
    return found


def _too_close(rivals: pd.DataFrame, n_people: int) -> list[str]:
    """Those whose difference has a 95% interval that reaches 0."""
    margin = 1.96 * rivals["delta_mcse"]
    if n_people > 1:
        margin = np.maximum(margin, special.stdtrit(n_people - 1, 0.975) * rivals["delta_se"])
    return list(rivals[rivals["delta"] <= margin].sort_values("delta").index)
