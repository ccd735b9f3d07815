"""One participant's trials, as the learner sees them."""

from dataclasses import dataclass, field

import numpy as np

from choicefit.arrays import Floats, Ints


@dataclass(frozen=True)
class Trials:
    """In order of play, less the missed ones. The fields are those of stan/trials.stan."""

    arms: int
    count_offset: float
    step: Ints
    """Counts from 1 wherever learning starts afresh."""
    choice: Ints
    """From 1 to `arms`."""
    reward: Floats
    """In model units."""
    scored: Ints
    """0 on a forced trial, otherwise 1."""
    offered: Ints = field(default_factory=lambda: np.empty((0, 0), np.int32))
    """A row a trial: the arms on offer from the highest down, then zeros. Empty if all are."""

    @property
    def n_scored(self) -> int:
        return int(self.scored.sum())

    @property
    def chance(self) -> float:
        """Minus the log-likelihood of choosing at random."""
        n_offered = np.count_nonzero(self.offered, axis=1) if self.offered.size else self.arms
        return float((self.scored * np.log(n_offered)).sum())

    @property
    def as_stan_data(self) -> dict[str, object]:
        sizes = {"N": len(self.step), "W": self.offered.shape[1]}
        return vars(self) | sizes | {"offered": self.offered.ravel()}
