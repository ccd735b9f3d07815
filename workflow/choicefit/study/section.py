"""What every part of the study file has in common."""

from typing import Annotated

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
)

from choicefit.study.labels import plain_text


class Section(BaseModel):
    """Immutable, with no unknown keys and no infinite numbers."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        validate_default=True,  # so that a default of 1 and a written 1 give the same key
        coerce_numbers_to_str=True,  # for values from --config
    )


def as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


Text = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1), AfterValidator(plain_text)
]
OneOrMore = Annotated[list[Text], BeforeValidator(as_list)]
Texts = Annotated[list[str], BeforeValidator(as_list), Field(min_length=1)]
"""Exactly as typed."""
