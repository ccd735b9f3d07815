"""How a learner declares one of its parameters."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from choicefit.study.priors import Prior
from choicefit.study.section import Section

Name = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]*$")]
ValueOrName = Annotated[float | Name, Field(union_mode="left_to_right")]


class Parameter(Section):
    name: Name
    """Its name in the learner's Stan, under `parameters` and in the models."""
    meaning: str = ""
    """What it stands for."""
    lower: float | None = None
    """Its lowest value, if it has one."""
    upper: float | None = None
    """Its highest value, if it has one."""
    unit_power: int
    """1 if it is in units of reward, -1 if it multiplies a reward as beta does, and otherwise 0."""
    neutral: ValueOrName | None = None
    """Where a model neither frees nor fixes it: its value, or an earlier parameter to equal."""
    prior: Prior | None = None
    """Its prior where the study gives none."""
    source: str = ""
    """Who proposed it."""
    optional: bool = False
    """Whether it stays out of the tables while it is neutral."""
    set_as: Literal["free_or_fixed", "constant", "switch"] = "free_or_fixed"
    """A `constant` cannot be estimated. Nor can a `switch`, which is 0 or 1."""
    needs: Name | None = None
    """What the data must have for it to act: `forgone` outcomes, a `negative_reward`,
    `rewards_on_both_sides` of its value, or one of `columns`, which is otherwise not read."""

    @property
    def bounds(self) -> tuple[float, float]:
        return (
            -math.inf if self.lower is None else self.lower,
            math.inf if self.upper is None else self.upper,
        )

    @property
    def can_be_free(self) -> bool:
        return self.set_as == "free_or_fixed"

    def allows(self, value: float) -> bool:
        lower, upper = self.bounds
        return value in (0, 1) if self.set_as == "switch" else lower <= value <= upper

    @property
    def range_in_words(self) -> str:
        if self.set_as == "switch":
            return "0 or 1"
        if self.upper is None:
            return "any number" if self.lower is None else f"{self.lower:g} or more"
        if self.lower is None:
            return f"{self.upper:g} or less"
        return f"from {self.lower:g} to {self.upper:g}"

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        lower, upper = self.bounds
        if lower >= upper:
            raise ValueError("lower must be below upper")
        if isinstance(self.neutral, float) and not self.allows(self.neutral):
            raise ValueError(f"neutral must be {self.range_in_words}")
        if self.prior and not lower <= self.prior.support[0] < self.prior.support[1] <= upper:
            raise ValueError(f"the prior must stay within the range, {self.range_in_words}")
        if self.optional and self.neutral is None:
            raise ValueError("an optional parameter needs a neutral value")
        return self
