"""The study file's keys for simulating: what the arms pay, the demonstrator, and recovery."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    field_validator,
    model_validator,
)

from choicefit.limits import FEWEST_POOLED, MAX_AGENTS, MAX_PARTICIPANTS
from choicefit.study.labels import label_key
from choicefit.study.section import OneOrMore, Section, Text


class Payoffs(Section):
    """What the arms pay, in the data's own reward units. Only simulation needs it."""

    means: list[float] | dict[Text, list[float]] = []
    """Each arm's mean reward, in the order of `task.arms`. Or such a list for each cue."""
    schedule: Text | None = None
    """Instead, a table of `arm` and `mean`, by any of `participant`, `condition`, `block`,
    `trial` and `cue`. It can also give [lotteries](simulating.md#the-payoffs)."""
    noise: Literal["normal", "bernoulli"] = "normal"
    """`normal` around the mean, or `bernoulli` between two outcomes."""
    sd: NonNegativeFloat | None = None
    """Of normal noise."""
    outcomes: tuple[float, float] = (0, 1)
    """Of Bernoulli noise: the low one and the high one. With 0 and 1, a mean is a probability."""
    categories: list[float] = []
    """The lowest mean of each category of quality, from the worst category up."""

    @property
    def means_by_cue(self) -> dict[str, list[float]]:
        """One list for all the cues is under the label ""."""
        if isinstance(self.means, dict):
            return self.means
        return {"": self.means} if self.means else {}

    @field_validator("means", mode="wrap")
    @classmethod
    def _check_means(cls, means: object, validate: Callable[[object], Any]) -> Any:
        try:
            checked = validate(means)
        except ValidationError:
            raise ValueError("must be a list of numbers, or such a list for each cue") from None
        if isinstance(checked, dict) and len(set(map(label_key, checked))) < len(checked):
            raise ValueError("has one cue twice")
        return checked

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.means) == bool(self.schedule):
            raise ValueError("give either means or schedule")
        if (self.sd is None) == (self.noise == "normal"):
            raise ValueError("normal noise needs sd, and noise: bernoulli takes none")
        if self.noise == "normal" and self.outcomes != (0, 1):
            raise ValueError("outcomes go with noise: bernoulli")
        for key, values in {"outcomes": self.outcomes, "categories": self.categories}.items():
            if any(low >= high for low, high in pairwise(values)):
                raise ValueError(f"{key} must be in rising order")
        return self


class Demonstrator(Section):
    """The agents that play at the median MAP. They need stated payoffs."""

    model: Text | None = None
    """Whose median MAP they use. Without it, the winner's."""
    agents: Annotated[int, Field(ge=2, le=MAX_AGENTS)] = 185
    """How many play."""
    margin: PositiveFloat = 0.5
    """The largest difference from the people that counts as equivalent, as Cohen's d."""
    watched_from: PositiveInt | None = None
    """The first trial that a follower can watch. The figure shades the earlier ones."""
    earliest_switch: PositiveInt | None = None
    """The agent's trial after which a follower may play alone. The figure marks it."""


class Picture(Section):
    """One measure of the free choices, in groups of trials."""

    measure: Literal["choice", "stay", "reward"]
    """How often an arm is chosen, how often the last choice is repeated, or the mean reward."""
    by: Annotated[OneOrMore, Field(min_length=1, max_length=2)]
    """What goes along the axis, and what has a line each: any column, `trial`, `repetition` of the
    cue, `last_reward` (high or low) or `last_transition` (common or rare)."""
    arm: Text | None = None
    """For `choice`: the arm. Without it, each arm has a line."""
    bin: PositiveInt = 1
    """How many trials, or repetitions, count as one group."""

    @property
    def columns(self) -> list[str]:
        return [
            name
            for name in self.by
            if name not in ("trial", "repetition", "last_reward", "last_transition")
        ]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.measure == "choice" and not self.arm and len(self.by) > 1:
            raise ValueError("with a line for each arm, by takes one name. Or name an arm")
        return self


class Power(Section):
    """Plants an effect in simulated studies, and counts those that find it."""

    effect: dict[Text, float]
    """By parameter, in sds between people: `{alpha: 0.5}`. The others have none."""
    people: Annotated[
        list[Annotated[int, Field(ge=FEWEST_POOLED, le=MAX_PARTICIPANTS)]],
        BeforeValidator(lambda sizes: sizes if isinstance(sizes, list) else [sizes]),
        Field(min_length=1),
    ]
    """In a study, in all. A list tries several sizes."""
    design: Literal["groups", "visits", "number"] = "groups"
    """Two equal `groups`, two `visits` of each person, or a normally distributed `number`."""
    model: Text | None = None
    """Needed if the study has several."""
    typical: dict[Text, float] = {}
    """By parameter. Without it, that of your data's pooled fit, or else the prior's median."""
    sd: dict[Text, PositiveFloat] = {}
    """Between people, on the unbounded scale. Without it, likewise."""
    retest: Annotated[float, Field(gt=-1, lt=1)] = 0.7
    """For `visits`: the correlation between a person's two true values."""
    studies: Annotated[int, Field(ge=2, le=10_000)] = 50
    """Simulated for each size."""

    def model_among(self, names: Iterable[str]) -> str:
        return self.model or next(iter(names))


class Recovery(Section):
    """For the target `recovery`."""

    source: Literal["fitted", "priors"] | None = None
    """Where true parameters come from: people's `fitted` estimates, or the `priors`. Without it,
    the estimates if the study has data."""
    people: Annotated[int, Field(ge=30, le=MAX_PARTICIPANTS)] = 30
    """Simulated people for each model."""
    group_size: Annotated[int, Field(ge=1, le=MAX_PARTICIPANTS)] | None = None
    """People in a simulated study. Without it, as many as in yours, where a person counts once
    for each of their conditions; or, with no data, `people`."""
    models: OneOrMore = []
    """The models to simulate and to compare. Without it, all."""
    power: Power | None = None
    """See below."""
