"""What a pooled fit leaves in the store."""

from typing import Self

from choicefit.fitting.records import Number, Record, Status

GROUP_FAILED = "the group's fit failed"


class Interval(Record):
    median: float
    lower: Number
    upper: Number
    mcse: Number
    """Of the median."""


class PooledGroup(Record):
    """A failed fit keeps its checks, and no numbers to misuse."""

    status: Status
    reason: str = ""
    ess: Number = None
    pareto_k: Number = None
    typical: dict[str, Interval] = {}  # noqa: RUF012
    """On each parameter's own scale."""
    sd: dict[str, Interval] = {}  # noqa: RUF012
    """On the unbounded scale."""


class PooledPerson(Record):
    status: Status
    reason: str = ""
    ess: Number = None
    pareto_k: Number = None
    held_out: Number = None
    held_out_mcse: Number = None
    parameters: dict[str, Interval] = {}  # noqa: RUF012
    draws: dict[str, list[float]] = {}  # noqa: RUF012
    """A few, for simulating."""

    @property
    def medians(self) -> dict[str, float]:
        return {name: each.median for name, each in self.parameters.items()}


class PooledFit(Record):
    group: PooledGroup
    people: list[PooledPerson]

    @classmethod
    def failure(cls, reason: str, n_people: int) -> Self:
        nobody = PooledPerson(status="failed", reason=GROUP_FAILED)
        return cls(group=PooledGroup(status="failed", reason=reason), people=[nobody] * n_people)
