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

    @cached_property
    def _by_person(self) -> dict[str, NDArray[np.intp]]:
        known = np.flatnonzero(self.rows["order"] >= 0)
        who = self.rows["who"][known]
        ends = np.bincount(who, minlength=len(self.people)).cumsum()
        groups = np.split(known[np.lexsort((self.rows["order"][known], who))], ends[:-1])
        return dict(zip(self.people.tolist(), groups, strict=True))
