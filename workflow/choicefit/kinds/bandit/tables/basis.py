"""Which criterion ranks the models, over which people, and whether a winner can be named."""

from dataclasses import dataclass, field

import pandas as pd

from choicefit.kinds.bandit.study.schema import StudyFile
from choicefit.kinds.bandit.tables.criteria import CRITERIA
from choicefit.kinds.bandit.tables.pooled import PooledTables


@dataclass(frozen=True)
class Basis:
    criterion: str
    failed: dict[str, str] = field(default_factory=dict)
    """Those who leave every sum, each with the reason."""
    remarks: list[str] = field(default_factory=list)
    """Why it is not the criterion asked for, or why there is no winner."""
    has_winner: bool = True


def basis_of(
    study: StudyFile, people: pd.DataFrame, fits: pd.DataFrame | None, pooled: PooledTables
) -> Basis:
    """Under the target pooled, there are no `fits` of single people."""
    criterion, remarks = study.comparison.criterion, []
    obstacle = study.pooling_needs if pooled.scores.empty else "; ".join(pooled.failures)
    if fits is None and obstacle:
        advice = (
            f"No winner is named, because {obstacle}. The whole study can rank by the evidence."
        )
        return Basis("held_out", remarks=[advice], has_winner=False)
    if fits is None and criterion != "held_out":
        asked, criterion = CRITERIA[criterion].name, "held_out"
        remarks.append(f"The target pooled ranks by held-out prediction, and not by {asked}.")
    elif criterion == "held_out" and obstacle:
        criterion = "evidence"
        remarks.append(f"The models are ranked by the evidence, because {obstacle}.")

    def is_many(failed: dict[str, str]) -> bool:
        return 10 * len(failed) > len(people)

    def lacking(columns: set[str]) -> dict[str, str]:
        failed = _lacking([each for each in (fits, pooled.scores) if each is not None], columns)
        if pooled.scores.empty:
            return failed
        # A held-out score cannot be parted by condition, so the whole person leaves.
        with_them = people.index[people["id"].isin(people["id"][list(failed)])]
        return dict.fromkeys(with_them, "a fit of another of their conditions failed") | failed

    column = CRITERIA[criterion].column
    # All sums are over the same people. A few leave to keep the paper's table among them.
    if is_many(failed := lacking({column, "wbic"})):
        failed = lacking({column})
    if is_many(failed):
        counted = "participants" if people["id"].is_unique else "participants' conditions"
        remarks.append(
            f"No winner is named: the fits of {len(failed)} of {len(people)} {counted} "
            "failed, which is more than a tenth, so the rest may not be typical."
        )
    return Basis(criterion, failed, remarks, has_winner=not is_many(failed))


def _lacking(sources: list[pd.DataFrame], columns: set[str]) -> dict[str, str]:
    rows = pd.concat(each[each.filter(sorted(columns)).isna().any(axis=1)] for each in sources)
    reasons = "under " + rows["model"] + ", " + rows["note"]
    return {str(who): "; ".join(own) for who, own in reasons.groupby(rows["participant"])}
