"""A bandit study's part of docs/study-file.md."""

import inspect
from typing import get_args

from choicefit.kinds.bandit.study import schema, simulating
from choicefit.kinds.bandit.study.learner import (
    CHOICE_RULE,
    Declaration,
    WithoutEffect,
    built_in,
    built_in_names,
)
from choicefit.kinds.bandit.study.parameter import Parameter
from choicefit.study.covariates import Covariates
from choicefit.study.derived import Derived
from choicefit.study.key_tables import markdown_table, titled_keys
from choicefit.study.priors import FAMILIES, AnyPrior
from choicefit.study.section import Section

_SECTIONS: dict[str, type[Section]] = {
    "Top level": schema.StudyFile,
    "`data`": schema.BanditData,
    "`data.columns`": schema.BanditColumns,
    "`data.columns.second`": schema.Second,
    "`data.derive.<name>`": Derived,
    "`covariates`": Covariates,
    "`task`": schema.Task,
    "`task.payoffs`": simulating.Payoffs,
    "`parameters.<name>`": schema.ParameterDefaults,
    "`learners.<name>`": Declaration,
    "`learners.<name>.parameters`, each entry": Parameter,
    "`learners.<name>.without_effect`, each entry": WithoutEffect,
    "`models`, each entry": schema.Model,
    "`fitting`": schema.Fitting,
    "`comparison`": schema.Comparison,
    "`demonstrator`": simulating.Demonstrator,
    "`recovery`": simulating.Recovery,
    "`recovery.power`": simulating.Power,
    "`pictures.<title>`": simulating.Picture,
    "`regressors`": schema.Regressors,
    "`regressors.events`": schema.Events,
}


def reference() -> list[str]:
    parts = [titled_keys(f"## {title}", section) for title, section in _SECTIONS.items()]
    parts += ["## Parameters\n", "[Models](models.md#the-learners) has their equations.\n"]
    groups = {f"`{name}`": tuple(built_in(name).parameters) for name in built_in_names()}
    for title, parameters in (groups | {"Every learner": CHOICE_RULE}).items():
        if parameters:
            header = ["name", "meaning", "range", "neutral value", "default prior", "source"]
            parts += [
                f"### {title}\n",
                markdown_table(header, list(map(_parameter_row, parameters))),
            ]
    priors = [
        [f"`{family}`", ", ".join(f"`{key}`" for key in [*prior.model_fields][1:]), _doc(prior)]
        for family, prior in zip(FAMILIES, get_args(AnyPrior), strict=True)
    ]
    parts += [
        "## Priors\n",
        "Write a prior as `{dist: gamma, shape: 2, rate: 0.5}`. It must lie within its "
        "parameter's range, and may be narrower.\n",
        markdown_table(["dist", "keys", "meaning"], priors),
    ]
    return parts


def _parameter_row(each: Parameter) -> list[str]:
    prior = f"that of {each.neutral}" if isinstance(each.neutral, str) else str(each.prior or "")
    neutral = f"{each.neutral:g}" if isinstance(each.neutral, int | float) else each.neutral or ""
    return [f"`{each.name}`", each.meaning, each.range_in_words, neutral, prior, each.source]


def _doc(section: type[Section]) -> str:
    return inspect.getdoc(section) or ""
