"""How a learner is declared: in a study file, or beside its Stan in stan/learners/."""

import re
from functools import cache, cached_property
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from choicefit.kinds.bandit.study.parameter import Name, Parameter, ValueOrName
from choicefit.limits import MAX_PARAMETERS
from choicefit.stan.build import SOURCES, source_text
from choicefit.study.section import Section, Text
from choicefit.study.yaml_file import read_keys

DELTA_RULE = "delta_rule"
"""The default, and the only learner with a fast pass."""

# A parameter's name heads a column of model_comparison.csv, and a variable of the saved draws.
_TAKEN = r"(model|learner|rank|note|pxp|chain|draw|log_lik|win_share|expected_frequency|chance_sum|aic_sum|bic_sum|n_participants|n_best|ranked_by|fixed_or_tied)$|(wbic|neg_log_evidence|held_out_sum|(delta|rank)_(wbic|evidence|held_out))"  # noqa: E501

_NEEDS = ("forgone", "negative_reward", "rewards_on_both_sides")

CHOICE_RULE = tuple(
    Parameter.model_validate(keys)
    for keys in read_keys(SOURCES / "bandit/choice_rule.yaml")["parameters"]
)


class WithoutEffect(Section):
    when: dict[Name, ValueOrName]
    """While each of these parameters has this value, or equals this other one, ..."""
    parameters: list[Name]
    """... these cannot affect the likelihood, so a model that frees one is refused."""


class Declaration(Section):
    """See [Write a learner](write-a-learner.md)."""

    file: Text
    """The Stan file with its three blocks."""
    description: str = ""
    """What the methods section calls it."""
    equations: list[str] = []
    """Lines of text for the methods section. Without them, it shows the Stan code."""
    arms: int | None = None
    """The number of arms that it needs, if it is for one task."""
    states: int | None = None
    """The number of states that it needs after a first choice, if it needs a second choice."""
    asks: list[Literal["go", "losses", "net reward", "set_size", "errors"]] = []
    """The [questions](trial-files.md#questions) on how the trials are coded that apply to it."""
    parameters: Annotated[list[Parameter], Field(max_length=MAX_PARAMETERS)]
    """A list. See below."""
    columns: list[Name] = []
    """Columns of numbers that are known before the choice, such as a set size."""
    outcomes: list[Name] = []
    """Columns of further outcomes, such as a loss. They are divided by `task.reward_unit`."""
    without_effect: list[WithoutEffect] = []
    """A list. See below."""

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        own, shared = [each.name for each in self.parameters], [each.name for each in CHOICE_RULE]
        names = [*own, *self.columns, *self.outcomes]
        for name in names:
            if names.count(name) > 1:
                raise ValueError(f"{name} is listed twice")
            if name in shared:
                raise ValueError(f"every learner already has {name}: remove it, or rename yours")
        for at, each in enumerate(self.parameters):
            if re.match(_TAKEN, each.name):
                raise ValueError(
                    f'"{each.name}" would clash with a column of the results. Rename it'
                )
            if each.needs not in (None, *_NEEDS, *self.columns):
                raise ValueError(f"{each.name} needs {', '.join(_NEEDS)} or one of the columns")
            if isinstance(each.neutral, str) and each.neutral not in own[:at]:
                raise ValueError(
                    f"the neutral of {each.name} is no number, and no earlier parameter"
                )
        for question, is_possible in {
            "go": self.arms == 2,
            "net reward": {"gain", "loss"} <= set(self.outcomes),
            "set_size": "set_size" in self.columns,
        }.items():
            if question in self.asks and not is_possible:
                raise ValueError(f'asks has "{question}", without the arms or columns for it')
        for rule in self.without_effect:
            for named in (*rule.when, *rule.when.values(), *rule.parameters):
                if isinstance(named, str) and named not in (*own, *shared):
                    raise ValueError(f'without_effect: "{named}" is not one of the parameters')
        return self


class Learner(Declaration):
    """With its text, so that a run does not depend on the file staying as it was."""

    text: str

    def __hash__(self) -> int:
        return hash(self.text)

    @cached_property
    def by_name(self) -> dict[str, Parameter]:
        """With those of the choice rule, in the order of theta."""
        return {each.name: each for each in (*self.parameters, *CHOICE_RULE)}

    @property
    def effectless(self) -> list[WithoutEffect]:
        """With the choice rule's own cases."""
        return [
            *self.without_effect,
            WithoutEffect(when={"kappa": 0}, parameters=["alpha_c"]),
            WithoutEffect(when={"alpha_c": 0}, parameters=["kappa"]),
            WithoutEffect(when={"lapse": 1}, parameters=list(self.by_name)[:-1]),
        ]


def built_in_names() -> list[str]:
    return sorted(path.stem for path in SOURCES.glob("learners/*.yaml"))


@cache
def built_in(name: str) -> Learner:
    keys = read_keys(SOURCES / f"learners/{name}.yaml")
    return Learner(**keys, text=source_text(f"learners/{name}"))
