"""The keys that make a column from others, and those that pick rows. Nothing here is code."""

import operator
from typing import Annotated, Any, Self

from pydantic import Field, ValidationError, WrapValidator, model_validator

from choicefit.study.labels import label_key
from choicefit.study.section import Section, Text, Texts

_Several = Annotated[list[Text], Field(min_length=2)] | None


class Derived(Section):
    """A column that is made from the file's own, or from those derived before it."""

    column: Text | None = None
    """The column that `values` or `columns` goes by."""
    values: dict[str, str] = {}
    """What each of its labels stands for: `{win: 1, lose: 0}`. Others stay as they are."""
    columns: dict[str, Text] = {}
    """For each of its labels, the column to take the cell from: `{left: left_symbol}`."""
    sum: _Several = None
    """Columns to add. A `-` before a name subtracts it: `[gain, -loss]`."""
    product: _Several = None
    """Columns to multiply."""
    join: _Several = None
    """Columns whose labels together make one, as a site and a number make an id."""

    @property
    def sources(self) -> list[str]:
        several = [name.removeprefix("-") for name in self.sum or ()] or self.product or self.join
        return several or [str(self.column), *self.columns.values()]

    @model_validator(mode="after")
    def _check(self) -> Self:
        ways = [self.values, self.columns, self.sum, self.product, self.join]
        if len(list(filter(None, ways))) != 1 or bool(self.column) != any(ways[:2]):
            raise ValueError("give column with values or columns; or else sum, product or join")
        labels = list(map(label_key, self.values or self.columns))
        if len(set(labels)) < len(labels):
            raise ValueError("has one label twice")
        return self


class Bounds(Section):
    above: float | None = None
    at_least: float | None = None
    below: float | None = None
    at_most: float | None = None

    def holds(self, number: float) -> bool:
        tests = (operator.gt, operator.ge, operator.lt, operator.le)
        pairs = zip(tests, dict(self).values(), strict=True)
        return all(test(number, bound) for test, bound in pairs if bound is not None)

    @property
    def is_empty(self) -> bool:
        lower = [bound for bound in (self.above, self.at_least) if bound is not None]
        upper = [bound for bound in (self.below, self.at_most) if bound is not None]
        return bool(lower and upper) and not self.holds((max(lower) + min(upper)) / 2)


def _check_rule(rule: object, validate: Any) -> Any:
    try:
        checked = validate(rule)
    except ValidationError:
        checked = Bounds()
    if checked == Bounds():
        raise ValueError("must be values, or a number under above, at_least, below or at_most")
    if isinstance(checked, Bounds) and checked.is_empty:
        raise ValueError(
            "no number meets all of these bounds at once. To drop the rows at both ends, keep "
            "those between them, as in include_rows: {rt: {at_least: 0.15, at_most: 3}}"
        )
    return checked


RowRules = dict[Text, Annotated[Texts | Bounds, WrapValidator(_check_rule)]]
