"""The study file's reference page, generated from its schema so that it cannot drift."""

import inspect
import json
from collections.abc import Collection
from pathlib import Path
from typing import get_args

from pydantic.fields import FieldInfo

from choicefit.cooperation import schema as cooperation
from choicefit.social import schema as social
from choicefit.study import own_learner, schema, simulating
from choicefit.study.learner import CHOICE_RULE, LEARNERS, Parameter
from choicefit.study.priors import FAMILIES, AnyPrior
from choicefit.study.section import Section

_INTRODUCTION = """\
# The study file

<!-- Generated from the schemas by `./run reference`. -->

A study file is UTF-8 YAML, passed as `./run --configfile my.yaml`. `./run init` writes one. Or
start from [config/config.yaml](../config/config.yaml), or from
[config/zorowitz2023.yaml](../config/zorowitz2023.yaml), which maps a lab's own columns.

- It is complete in itself, and inherits nothing from `config/config.yaml`.
- Paths are relative to the working directory.
- Unknown and repeated keys are errors. Messages count list entries from 1, as in `models[2]`.
- Ids and labels stay as typed: `007` and `no` need no quotation marks.
- `--config seed=2 name=second_seed` replaces top-level keys for one run.
"""

_SECTIONS: dict[str, type[Section]] = {
    "Top level": schema.StudyFile,
    "`data`": schema.Data,
    "`data.columns`": schema.Columns,
    "`task`": schema.Task,
    "`task.payoffs`": simulating.Payoffs,
    "`parameters.<name>`": schema.ParameterDefaults,
    "`learners.<name>`": own_learner.OwnLearner,
    "`learners.<name>.parameters`, each entry": own_learner.OwnParameter,
    "`models`, each entry": schema.Model,
    "`fitting`": schema.Fitting,
    "`comparison`": schema.Comparison,
    "`demonstrator`": simulating.Demonstrator,
    "`recovery`": simulating.Recovery,
}

_OTHER_KINDS: dict[str, list[tuple[str, type[Section], Collection[str]]]] = {
    "cooperation": [
        ("Top level", cooperation.CooperationStudy, ()),
        ("`data`", cooperation.GameData, ()),
        ("`models`, each entry", cooperation.GameModel, ()),
        ("`simulation`", cooperation.Simulation, ()),
        ("`sensitivity`", cooperation.Sensitivity, ()),
        ("`new_games`, each entry", cooperation.NewGame, ()),
    ],
    "social_learning": [
        ("Top level", social.SocialStudy, ()),
        (
            "`data.columns`, beside a bandit study's",
            social.PairColumns,
            set(schema.Columns.model_fields) - {"condition"},
        ),
        ("`task`", social.Board, ()),
        ("`watching`", social.Watching, ()),
    ],
}
"""Each section with the keys that are not repeated."""


def write_reference(path: Path) -> None:
    path.write_text(reference_page(), encoding="utf-8")


def reference_page() -> str:
    parts = [_INTRODUCTION]
    for title, section in _SECTIONS.items():
        parts += [f"## {title}\n", _keys_table(section)]
    parts += ["## Parameters\n", "[The method](method.md#the-learners) has their equations.\n"]
    groups = {f"`{name}`": learner.own_parameters for name, learner in LEARNERS.items()}
    for title, parameters in (groups | {"Every learner": CHOICE_RULE}).items():
        if parameters:
            header = ["name", "meaning", "range", "neutral value", "default prior", "source"]
            parts += [f"### {title}\n", _table(header, list(map(_parameter_row, parameters)))]
    priors = [
        [f"`{family}`", ", ".join(f"`{key}`" for key in [*prior.model_fields][1:]), _doc(prior)]
        for family, prior in zip(FAMILIES, get_args(AnyPrior), strict=True)
    ]
    parts += [
        "## Priors\n",
        "Write a prior as `{dist: gamma, shape: 2, rate: 0.5}`. It must lie within its "
        "parameter's range, and may be narrower.\n",
        _table(["dist", "keys", "meaning"], priors),
    ]
    for kind, sections in _OTHER_KINDS.items():
        parts.append(f"## `kind: {kind}`\n")
        for title, section, less in sections:
            parts += [f"### {title}\n", _keys_table(section, less)]
    return "\n".join(parts)


def _keys_table(section: type[Section], less: Collection[str] = ()) -> str:
    rows = [
        [f"`{key}`", _default(field), (field.description or "").replace("\n", " ") + _range(field)]
        for key, field in section.model_fields.items()
        if key not in less
    ]
    return _table(["key", "default", "meaning"], rows)


def _parameter_row(each: Parameter) -> list[str]:
    prior = f"that of {each.neutral}" if isinstance(each.neutral, str) else str(each.prior or "")
    neutral = "" if each.neutral is None else str(each.neutral)
    return [f"`{each.name}`", each.meaning, each.range_in_words, neutral, prior, each.source]


def _doc(section: type[Section]) -> str:
    return inspect.getdoc(section) or ""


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


def _table(header: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])
