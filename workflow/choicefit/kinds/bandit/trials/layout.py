"""Where each row of the input stands in the task, for whatever is reported or played by row."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from choicefit.arrays import Ints

ROW = np.dtype(
    [
        ("who", "i4"),  # in `people`
        ("block", "i4"),  # in `blocks`
        ("trial", "f8"),
        ("order", "i4"),  # in the person's order of play, or -1 where that is unknown
        ("place", "i4"),  # in the person's Trials, or -1 on a missed trial
        ("stage", "i4"),  # a trial with a second choice has a row for each
    ]
)
_GAPS = range(2, 11)


@dataclass(frozen=True)
class Layout:
    rows: NDArray[np.void]
    """In the order of the input."""
    people: NDArray[np.str_]
    blocks: NDArray[np.str_]
    """Empty where the data have none."""

    def with_second_choices(self) -> Self:
        rows = self.rows.repeat(2)
        rows["stage"][1::2] = 2
        for name in ("order", "place"):
            rows[name] = np.where(rows[name] < 0, -1, 2 * rows[name] + rows["stage"] - 1)
        return replace(self, rows=rows)

    def in_order_of_play(self, who: str) -> NDArray[np.intp]:
        return self._by_person[who]

    def played(self, who: str) -> NDArray[np.intp]:
        """In the order of the person's Trials."""
        rows = self.in_order_of_play(who)
        place: Ints = self.rows["place"][rows]
        return rows[place >= 0][place[place >= 0].argsort()]

    def positions(self, who: str, resets: bool) -> Ints:
        """By row in the order of play: its trial's place since learning started, from 1.

        A short gap in the numbers stands for trials that were dropped, or never recorded.
        """
        rows = self.rows[self.in_order_of_play(who)]
        trials = rows[rows["stage"] == 1]
        starts = np.diff(trials["block"], prepend=-1) != 0 if resets else trials["order"] == 0
        rise = np.diff(trials["trial"], prepend=np.inf)
        steps = np.where(
            rise > 0, np.where(starts, 1, rise), trials["trial"] - self.first_number + 1
        )
        steps = np.where(np.isin(steps, _GAPS) & self._numbers_count_trials, steps, 1).astype(
            np.int32
        )
        total = steps.cumsum()
        positions = total - np.maximum.accumulate(np.where(starts, total - steps, 0))
        return np.repeat(positions, len(rows) // len(trials)).astype(np.int32)

    @cached_property
    def first_number(self) -> float:
        """Many programs count from 0. A start above 1 is more often from dropping trials."""
        return float(self.rows["trial"][self.rows["order"] >= 0].min(initial=1))

    @cached_property
    def _numbers_count_trials(self) -> bool:
        """They may instead count rows or seconds, or the trials of several conditions in turn."""
        rises = np.diff(self.rows["trial"][np.concatenate(list(self._by_person.values()))])
        return bool((rises >= 1).sum() > 2 * (rises[rises > 1] - 1).sum())

    @cached_property
    def _by_person(self) -> dict[str, NDArray[np.intp]]:
        known = np.flatnonzero(self.rows["order"] >= 0)
        who = self.rows["who"][known]
        ends = np.bincount(who, minlength=len(self.people)).cumsum()
        groups = np.split(known[np.lexsort((self.rows["order"][known], who))], ends[:-1])
        return dict(zip(self.people.tolist(), groups, strict=True))
