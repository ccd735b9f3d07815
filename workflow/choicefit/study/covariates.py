"""The keys that say what is known of each person."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from choicefit.limits import MAX_COVARIATES
from choicefit.study.common import Source
from choicefit.study.derived import RowRules
from choicefit.study.section import OneOrMore, Text


class Covariates(Source):
    """Facts about people. See [Compare groups](compare-groups.md)."""

    path: OneOrMore = []
    """A table with a row for each person, or its address. Without it, the trial files."""
    participant: Text | None = None
    """Its column of ids. Without it, the same header as in the trial files."""
    columns: Annotated[OneOrMore, Field(max_length=MAX_COVARIATES)] = []
    """The covariates' headers. Each acts on every free parameter."""
    labels: dict[Text, list[Text]] = {}
    """A column's labels, with the one that the others are compared with first:
    `{group: [control, patient]}`. Needed where they are numbers."""
    numbers: OneOrMore = []
    """Columns that are amounts as they stand, though they look like codes."""
    blank: Literal["error", "leave_out"] = "error"
    """`leave_out` drops from the study those with a blank, or with no row."""
    include_rows: RowRules = {}
    """Keep only the people with one of these values in each of these columns."""
    exclude_rows: RowRules = {}
    """Leave out the people with these values: `{failed_attention: 1}`."""

    @model_validator(mode="after")
    def _check_columns(self) -> Self:
        names = [name.casefold() for name in self.columns]
        if not (names or self.include_rows or self.exclude_rows):
            raise ValueError("give the covariates' headers in columns")
        for name in self.columns:
            if names.count(name.casefold()) > 1:
                raise ValueError(f'columns has "{name}" twice')
            if name in ("typical", "sd"):
                raise ValueError(f'"{name}" is a term of pooled_group.csv. Rename the column')
        for name in (*self.labels, *self.numbers):
            if name not in self.columns:
                raise ValueError(f'"{name}" is in labels or numbers, but not in columns')
        return self
