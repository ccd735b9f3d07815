"""Check a study file's keys against a schema, or say everything that is wrong with them."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from choicefit.errors import StudyError
from choicefit.study.priors import FAMILIES, AnyPrior
from choicefit.study.section import Section
from choicefit.words import suggestion


def validated[Schema: Section](
    schema: type[Schema], keys: Mapping[str, object], origin: str
) -> Schema:
    try:
        return schema.model_validate(keys)
    except ValidationError as error:
        raise study_error(origin, _schema_problems(schema, error.errors())) from None


def study_error(origin: str, problems: Iterable[str]) -> StudyError:
    return StudyError("\n".join(f"{origin}, {problem}" for problem in problems))


def _schema_problems(schema: type[Section], errors: list[ErrorDetails]) -> Iterator[str]:
    """A misspelt key is one problem, not an unknown key and a missing one."""
    advice = {
        error["loc"]: _advice_on_unknown(schema, error["loc"])
        for error in errors
        if error["type"] == "extra_forbidden"
    }
    for error in errors:
        place, key = error["loc"], _dotted(error["loc"])
        if place in advice:
            yield f"{key}: unknown key. {advice[place]}"
        elif error["type"] != "missing":
            yield f"{key}: {_in_words(error)}.".removeprefix(": ")
        elif not any(at[:-1] == place[:-1] and f'"{place[-1]}"' in advice[at] for at in advice):
            yield f"{key}: is required."


def _advice_on_unknown(schema: type[Section], place: tuple[int | str, ...]) -> str:
    keys = _keys_at(schema, place[:-1])
    if place[-1] == "scale" and "rate" in keys:
        return 'Give "rate" instead, which is 1 / scale.'
    return suggestion(str(place[-1]), keys)


def _in_words(error: ErrorDetails) -> str:
    value = error["input"]
    if error["type"] in ("union_tag_invalid", "union_tag_not_found"):
        return f"needs dist, one of {', '.join(FAMILIES)}"
    if error["type"] == "value_error":
        return error["msg"].removeprefix("Value error, ")
    if value is None:
        return "has no value. Give one, or remove the key"
    if error["type"] in ("model_type", "model_attributes_type", "dict_type"):
        return 'must hold keys, each written as "key: value"'
    if error["type"] == "string_type" and isinstance(value, dict):
        return "must be text. Put 'quotes' around it"
    message = error["msg"].replace("Input should", "must").partition(", unable to")[0]
    return f'{message}, not "{value}"' if isinstance(value, str) else message


def _dotted(place: tuple[int | str, ...]) -> str:
    """As in models[2].priors.tau, less the family that pydantic puts after a prior."""
    text = ""
    for at, part in enumerate(place):
        if isinstance(part, int):
            text += f"[{part + 1}]"
        elif not _is_family(place[: at + 1]):
            text += f".{part}"
    return text.lstrip(".")


def _is_family(place: tuple[int | str, ...]) -> bool:
    return place[-2:-1] == ("prior",) or place[-3:-2] == ("priors",)


def _keys_at(schema: type[Section], place: tuple[int | str, ...]) -> list[str]:
    if _is_family(place):
        return list(get_args(AnyPrior)[FAMILIES.index(str(place[-1]))].model_fields)
    section: Any = schema
    for part in place:
        if isinstance(section, type) and issubclass(section, Section):
            section = section.model_fields[str(part)].annotation
        else:
            section = get_args(section)[-1]  # what a list or a mapping holds
        if type(None) in get_args(section):
            section = get_args(section)[0]
    return list(section.model_fields)
