"""Read a study file into a checked study, or say everything that is wrong with it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from choicefit.errors import StudyError
from choicefit.files import IS_INSTALLED, PROJECT, STUDY_FILE
from choicefit.study.models import resolved_models
from choicefit.study.priors import FAMILIES, AnyPrior
from choicefit.study.resolve import suggestion
from choicefit.study.schema import StudyFile
from choicefit.study.section import Section
from choicefit.study.submodel import SubModel


@dataclass(frozen=True)
class Study:
    file: StudyFile
    models: dict[str, SubModel]


class _TextLoader(yaml.SafeLoader):
    """Leaves scalars as text for the schema to type: YAML itself reads 007 as 7, no as false."""

    yaml_implicit_resolvers = {
        first: [(tag, pattern) for tag, pattern in rules if tag.endswith(("null", "merge"))]
        for first, rules in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        """YAML would silently keep the last of two equal keys."""
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(
                    problem=f'the key "{key.value}" is repeated', problem_mark=key.start_mark
                )
            seen.add(str(key.value))
        return node


def only_study_file(configfiles: Sequence[Path]) -> Path:
    if len(configfiles) > 1:
        raise StudyError("--configfile takes one study file. Put targets such as check before it.")
    default = STUDY_FILE if IS_INSTALLED else PROJECT / "config/config.yaml"
    return configfiles[0] if configfiles else default


def load_study(path: Path) -> Study:
    return checked_study(read_keys(path), str(path))


def overridden_keys(path: Path, overrides: Mapping[str, object]) -> dict[str, Any]:
    """`overrides` replace top-level keys, as Snakemake's --config does."""
    if not isinstance(overrides.get("name", ""), str):
        raise StudyError("--config name: Snakemake read it as a number. Start it with a letter.")
    return read_keys(path) | dict(overrides)


def checked_study(keys: Mapping[str, object], origin: str) -> Study:
    file = validated(StudyFile, keys, origin)
    models, problems = resolved_models(file)
    if problems:
        raise _error(origin, problems)
    return Study(file, models)


def validated[Schema: Section](
    schema: type[Schema], keys: Mapping[str, object], origin: str
) -> Schema:
    try:
        return schema.model_validate(keys)
    except ValidationError as error:
        raise _error(origin, _schema_problems(schema, error.errors())) from None


def _error(origin: str, problems: Iterable[str]) -> StudyError:
    return StudyError("\n".join(f"{origin}, {problem}" for problem in problems))


def read_keys(path: Path) -> dict[str, Any]:
    try:
        keys = yaml.load(path.read_text(encoding="utf-8"), _TextLoader)
    except FileNotFoundError:
        raise StudyError(f"there is no study file {path}. Paths start from {Path.cwd()}.") from None
    except UnicodeDecodeError:
        raise StudyError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except yaml.MarkedYAMLError as error:
        lines = sorted({m.line + 1 for m in (error.context_mark, error.problem_mark) if m})
        raise StudyError(
            f"{path}, line {' to '.join(map(str, lines))}: not valid YAML: {error.problem}. "
            "Indent evenly with spaces, and put 'quotes' around a value that holds *, { or \\."
        ) from None
    except yaml.YAMLError as error:
        raise StudyError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(keys, dict):
        raise StudyError(f"{path} must hold keys such as name, data, task and models.")
    return keys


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
