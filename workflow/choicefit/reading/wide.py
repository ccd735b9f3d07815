"""From a row for each person, with headers such as choice_1 and choice_2, to a row a trial."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

from choicefit.errors import DataError
from choicefit.reading.problems import quoted

TRIAL = "{trial}"


@dataclass(frozen=True)
class Unstacking:
    header: list[str]
    """The person's own columns, then each pattern that was found, and then the trial."""
    own: list[int]
    by_trial: dict[int, list[int | None]]

    @classmethod
    def of(cls, header: Sequence[str], keys: Sequence[str], patterns: Iterable[str]) -> Self:
        """`keys` and `patterns` are header_keys."""
        found: dict[str, dict[int, int]] = {}
        for pattern in patterns:
            expression = re.escape(pattern).replace(re.escape(TRIAL), r"(\d{1,9})", 1)
            for at, key in enumerate(keys):
                # pandas and R tell a repeated header apart by a number after a dot.
                if not (match := re.fullmatch(expression + r"(\.+\d+)?", key)):
                    continue
                if (trial := int(match[1])) in found.setdefault(pattern, {}):
                    raise DataError(
                        f"two columns are trial {trial} of {quoted(pattern)}. If they are of two "
                        "blocks, number the trials on, or give each block a row."
                    )
                found[pattern][trial] = at
        stacked = {at for places in found.values() for at in places.values()}
        own = [at for at in range(len(header)) if at not in stacked]
        trials = sorted({trial for places in found.values() for trial in places})
        by_trial = {trial: [places.get(trial) for places in found.values()] for trial in trials}
        return cls([*(header[at] for at in own), *found, "trial"], own, by_trial)

    def rows(self, rows: Iterable[tuple[int, Sequence[Any]]]) -> Iterator[tuple[int, list[Any]]]:
        for line, row in rows:
            cells = dict[int | None, Any](enumerate(row))
            for trial, places in self.by_trial.items():
                if any(cells.get(at) not in (None, "") for at in places):
                    yield line, [*(cells.get(at, "") for at in (*self.own, *places)), str(trial)]
