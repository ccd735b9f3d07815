"""A schema as tables for the manual."""

import json
from collections.abc import Collection

from pydantic.fields import FieldInfo

from choicefit.study.section import Section


def titled_keys(heading: str, section: type[Section], less: Collection[str] = ()) -> str:
    """`less` has the keys that are not repeated."""
    rows = [
        [f"`{key}`", _default(field), (field.description or "").replace("\n", " ") + _range(field)]
        for key, field in section.model_fields.items()
        if key not in less
    ]
    return f"{heading}\n\n{markdown_table(['key', 'default', 'meaning'], rows)}"


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    if isinstance(field.default, Section) or field.default in (None, [], {}):
        return ""
    return f"`{json.dumps(field.default).strip('"')}`"


def _range(field: FieldInfo) -> str:
    limits = {
        end: getattr(rule, end)
        for rule in field.metadata
        for end in ("ge", "le")
        if hasattr(rule, end)
    }
    return f" From {limits['ge']:,} to {limits['le']:,}." if len(limits) == 2 else ""


def markdown_table(header: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])
