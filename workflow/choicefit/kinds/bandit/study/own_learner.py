"""How a study file declares a learner that its user wrote."""

import math
import re
from typing import Annotated, Self

from pydantic import Field, field_validator, model_validator

from choicefit.kinds.bandit.study.learner import CHOICE_RULE, Learner, Parameter
from choicefit.limits import MAX_PARAMETERS
from choicefit.study.section import Section, Text

# A parameter's name heads a column of model_comparison.csv, and a variable of the saved draws.
_TAKEN = r"(model|learner|rank|note|pxp|chain|draw|log_lik|win_share|expected_frequency|chance_sum|n_participants|n_best)$|(wbic|neg_log_evidence|(delta|rank)_(wbic|evidence))"  # noqa: E501


class OwnParameter(Section):
    """One entry of the learner's theta."""

    name: Annotated[str, Field(pattern=r"^[A-Za-z]\w*$")]
    """Its prior and fixed value go under this name in `parameters`."""
    lower: float | None = None
    """Its lowest value, if it has one."""
    upper: float | None = None
    """Its highest value, if it has one."""
    unit_power: int
    """1 if it is in units of reward, -1 if it multiplies a reward as beta does, and otherwise 0."""
    neutral: float | None = None
    """Its value where a model neither frees nor fixes it."""

    @field_validator("name")
    @classmethod
    def _check_name(cls, name: str) -> str:
        if name in [each.name for each in CHOICE_RULE]:
            raise ValueError(f"every learner already has {name}: remove it, or rename yours")
        if re.match(_TAKEN, name):
            raise ValueError(f'"{name}" would clash with a column of the results. Rename it')
        return name

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        each = self.parameter
        if each.lower >= each.upper:
            raise ValueError("lower must be below upper")
        if self.neutral is not None and not each.lower <= self.neutral <= each.upper:
            raise ValueError(f"neutral must be {each.range_in_words}")
        return self

    @property
    def parameter(self) -> Parameter:
        lower = -math.inf if self.lower is None else self.lower
        upper = math.inf if self.upper is None else self.upper
        return Parameter(self.name, "", lower, upper, self.unit_power, self.neutral)


class OwnLearner(Section):
    """See [Write a learner](write-a-learner.md)."""

    file: Text
    """The Stan file with its three steps."""
    parameters: Annotated[list[OwnParameter], Field(max_length=MAX_PARAMETERS)]
    """A list, in the order of theta. See below."""

    @field_validator("parameters")
    @classmethod
    def _check_distinct(cls, parameters: list[OwnParameter]) -> list[OwnParameter]:
        names = [each.name for each in parameters]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"{repeated[0]} is listed twice")
        return parameters


class WrittenLearner(OwnLearner):
    """With its text, so that a run does not depend on the file staying as it was."""

    text: str

    def learner(self, name: str) -> Learner:
        parameters = tuple(each.parameter for each in self.parameters)
        return Learner(name, parameters, file=self.file, own_text=self.text)
