"""One participant's trials, as the learner sees them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Trials:
    """In order of play, less the missed ones. The fields are those of Stan's data block."""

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

    @property
    def n_scored(self) -> int:
        return int(self.scored.sum())
