"""What a pooled fit leaves in the store."""

from collections.abc import Iterable
from typing import Self

from choicefit.fitting.records import Number, Record, Status

GROUP_FAILED = "the group's fit failed"
LOW_RELIABILITY = 0.5
LEVELS = (0.5, 0.025, 0.975, 0.4, 0.6)


class Interval(Record):
    median: float
    lower: Number
    upper: Number
    mcse: Number
    """Of the median."""

    @classmethod
    def of(cls, quantiles: Iterable[float], error_in_mass: float) -> Self:
        """From the quantiles at LEVELS."""
        median, lower, upper, below, above = quantiles
        mcse = error_in_mass * (above - below) / 0.2
        return cls(median=median, lower=lower, upper=upper, mcse=mcse)


class Effect(Record):
    """Of one step on one parameter, for someone who is otherwise average."""

    parameter: str
    term: str
    step: str
    unbounded: Interval
    p_positive: float
    in_sds: Interval
    start: float
    end: float
    change: Interval
    """With the two before, on the parameter's own scale."""


class Level(Record):
    """A parameter's typical value where a covariate has this one."""

    parameter: str
    covariate: str
    value: str
    typical: Interval


class Correlation(Record):
    first: str
    second: str
    """The same as the first, for its correlation between visits."""
    estimate: Interval
    p_positive: float


class PooledGroup(Record):
    """A failed fit keeps its checks, and no numbers to misuse."""

    status: Status
    reason: str = ""
    ess: Number = None
    pareto_k: Number = None
    typical: dict[str, Interval] = {}
    """On each parameter's own scale."""
    sd: dict[str, Interval] = {}
    """On the unbounded scale."""
    reliability: dict[str, Interval] = {}
    effects: list[Effect] = []
    condition_pairs: list[Effect] = []
    """For each parameter and pair of conditions, the step from the later to the earlier."""
    levels: list[Level] = []
    correlations: list[Correlation] = []


class PooledPerson(Record):
    """At one visit. The checks and the score are the whole person's."""

    status: Status
    reason: str = ""
    ess: Number = None
    pareto_k: Number = None
    held_out: Number = None
    held_out_mcse: Number = None
    parameters: dict[str, Interval] = {}
    draws: dict[str, list[float]] = {}
    """A few, for simulating."""
    mostly_prior: list[str] = []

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
