"""The scores by which models can be ranked."""

from collections.abc import Mapping
from dataclasses import dataclass

from choicefit.comparison.ranking import LOWEST_SUM, WinningRule
from choicefit.kinds.bandit.study.submodel import SubModel


@dataclass(frozen=True)
class Criterion:
    column: str
    """Of one person's score."""
    name: str
    """In a sentence."""
    simpler_wins_within: float = 0
    """In nats."""

    def rule(self, models: Mapping[str, SubModel]) -> WinningRule:
        if not self.simpler_wins_within:
            return LOWEST_SUM
        return WinningRule(self.simpler_wins_within, tuple(len(m.free) for m in models.values()))


CRITERIA = {
    "wbic": Criterion("wbic", "WBIC"),
    "evidence": Criterion("neg_log_evidence", "the evidence"),
    # A group learns a needless parameter's value, so freeing it costs only 0.5 to 2 nats in all.
    "held_out": Criterion("held_out", "held-out prediction", simpler_wins_within=4),
}
