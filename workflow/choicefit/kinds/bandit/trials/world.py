"""The lotteries that each row of the input stood before."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from choicefit.kinds.bandit.trials.lotteries import Indices, Lotteries


@dataclass(frozen=True)
class World:
    lotteries: Lotteries
    situations: Indices
    """By row of the layout, or -1. With second choices, a column for each cue: a second choice's
    situation depends on the state that the first led to."""

    def met(self, rows: Indices, cue: Any) -> Indices:
        """The situations under these cues."""
        return np.asarray(self.situations[rows, cue - 1 if self.situations.shape[1] > 1 else 0])

    def at(self, rows: Indices) -> Self:
        """With only the situations of these rows."""
        used, renumbered = np.unique(self.situations[rows], return_inverse=True)
        return type(self)(self.lotteries.only(used), renumbered.reshape(len(rows), -1))

    def save(self, path: Path) -> None:
        own = self.lotteries
        arrays: dict[str, Any] = {f"prize {name}": each for name, each in own.prizes.items()}
        np.savez(
            path,
            situations=self.situations,
            start=own.start,
            stop=own.stop,
            chance=own.chance,
            sd=own.sd,
            **arrays,
        )

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as saved:
            prizes = {key[6:]: saved[key] for key in saved if key.startswith("prize ")}
            lotteries = Lotteries(
                saved["start"], saved["stop"], saved["chance"], prizes, float(saved["sd"])
            )
            return cls(lotteries, saved["situations"])
