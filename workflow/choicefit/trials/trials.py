"""One participant's trials, as the learner sees them."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Trials:
    """In order of play, less the missed ones. The fields are those of stan/trials.stan."""

    arms: int
    count_offset: float
    step: NDArray[np.int32]
    """Counts from 1 wherever learning starts afresh."""
    choice: NDArray[np.int32]
    """From 1 to `arms`."""
    reward: NDArray[np.float64]
    """In model units."""
    scored: NDArray[np.int32]
    """0 on a forced trial, otherwise 1."""
    offered: NDArray[np.int32] = field(default_factory=lambda: np.empty((0, 0), np.int32))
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
