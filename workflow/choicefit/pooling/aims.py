"""How precise a pooled fit must be, and how much may be spent on it."""

from dataclasses import dataclass

import numpy as np

from choicefit.pooling.group import GroupSample
from choicefit.pooling.person import Weights
from choicefit.study.effort import Effort

MARGINAL = 4
"""A fit is marginal with down to this many times fewer effective points than its aim."""
MOST_ERROR = 0.1
"""Of a group's median, in posterior sds."""
_MOST_BYTES = 1e9
_MOST_TERMS = 2**26


@dataclass(frozen=True)
class Aims:
    """The effective sample sizes to reach, and how many points may be spent on that."""

    person_ess: float
    group_ess: float
    held_out_ess: float
    marginal_variance: float
    """The most that one person may add to the variance of the group's log-likelihood."""
    most_points: int
    most_groups: int
    most_terms: float
    """Groups times points, for a person over all rounds. The time goes with it."""
    rounds: int

    @classmethod
    def of(cls, effort: Effort, n_people: int, dimensions: int) -> "Aims":
        affordable = _MOST_BYTES / (4 * (dimensions + 2) * n_people)
        return cls(
            person_ess=1.5 / effort.wbic_mcse**2,
            group_ess=effort.chains * effort.draws * 2 / 3,
            held_out_ess=1 / effort.wbic_mcse**2,
            marginal_variance=min(1 / n_people, 0.01),
            most_points=min(2048 * 2**effort.retries, 2 ** max(int(np.log2(affordable)), 12)),
            most_groups=2048 * 2**effort.retries,
            # Late rounds can still rescue a fit, and with few people they are cheap.
            most_terms=_MOST_TERMS * max(128 / n_people, 1) * 2**effort.retries,
            rounds=4 + 2 * effort.retries,
        )

    def shortfall(self, weights: Weights) -> float:
        """How many times as many points this person needs."""
        return max(
            self.person_ess / weights.ess,
            (weights.marginal_variance - 1 / weights.ess) / self.marginal_variance,
        )

    def is_met_by(self, group: GroupSample) -> bool:
        return group.ess >= self.group_ess and bool(group.ess_without.min() >= self.held_out_ess)

    def needs_more_points(self, group: GroupSample) -> bool:
        """From everyone: where the likelihood is flat, their errors add up to move a median."""
        return self.is_met_by(group) and bool(group.median_errors[:, 1].max() > 0.85 * MOST_ERROR)
