"""The keys of a study file. docs/study-file.md is generated from these classes."""

from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    PositiveFloat,
    TypeAdapter,
    ValidationError,
    field_validator,
    model_serializer,
    model_validator,
)

from choicefit.limits import MAX_ARMS, MAX_MODELS, MAX_TRIALS
from choicefit.study.common import NamedStudy, Source
from choicefit.study.labels import label_key
from choicefit.study.own_learner import OwnLearner
from choicefit.study.priors import Prior
from choicefit.study.section import OneOrMore, Section, Text, Texts
from choicefit.study.simulating import Demonstrator, Payoffs, Recovery

FEWEST_TRIALS = 3  # below this, WBIC's power 1 / log(n) exceeds 1


class Columns(Section):
    """Your file's header for each of our columns. Letter case and stray spaces are ignored."""

    participant: Text = "participant"
    """Who played. Ids are text."""
    block: Text | None = "block"
    """Used if the file has it. `null` ignores a column of this name."""
    trial: Text | None = "trial"
    """The trial's number. `null` says that the rows are in the order of play."""
    choice: Text = "choice"
    """The chosen arm, or blank on a missed trial."""
    reward: Text = "reward"
    """What the choice paid."""
    forced: Text | None = "forced"
    """1 or TRUE where the choice was not the participant's own. Used if the file has it."""
    condition: Text | None = None
    """Splits people, or one person's trials, into conditions that are fitted separately."""
    offered: OneOrMore = []
    """Where only some arms are on offer: the columns that each name one of them, or are blank."""

    @model_validator(mode="after")
    def _check_distinct(self) -> Self:
        headers = [header.casefold() for header in self.wanted.values()]
        for header in headers:
            if headers.count(header) > 1:
                raise ValueError(f'"{header}" is given for two columns')
        return self

    @model_serializer
    def _as_given(self) -> dict[str, object]:
        """A written default would turn "if the file has it" into "required"."""
        return {ours: header for ours, header in self if ours in self.model_fields_set}

    @property
    def wanted(self) -> dict[str, str]:
        """Ours to theirs. A default gives way where its header is given for another column."""
        headers = {ours: header for ours, header in self if header and ours != "offered"}
        headers |= {f"offered[{at}]": header for at, header in enumerate(self.offered, 1)}
        taken = {each.casefold() for ours, each in headers.items() if not self.may_be_absent(ours)}
        return {
            ours: header
            for ours, header in headers.items()
            if not self.may_be_absent(ours) or header not in taken
        }

    def may_be_absent(self, ours: str) -> bool:
        return ours in ("block", "forced") and ours not in self.model_fields_set


class Data(Source):
    """Where the trials are and how they are laid out."""

    columns: Columns = Columns()
    """See below."""
    participant_from_file_name: Text | None = None
    """Take ids from the files' names, less their extensions: `"{id}"`, `"sub-{id}_*"`. With a
    file for each block or condition: `"sub-{id}_run-{block}"`, `"{id}_{condition}"`."""
    missed: OneOrMore = []
    """Codes in the choice column for a missed trial, besides blank and NA."""
    include_rows: dict[Text, Texts] = {}
    """Keep only the rows with one of these values in each of these columns: `{task: choice}`."""
    exclude_rows: dict[Text, Texts] = {}
    """Leave out the rows with these values: `{phase: [practice]}`. `""` matches an empty cell."""
    exclude_participants: OneOrMore = []
    """Ids to leave out."""
    min_trials: Annotated[int, Field(ge=FEWEST_TRIALS)] | None = None
    """Leave out people with fewer scored trials. Without it, fewer than 3 is an error."""

    @property
    def in_file_name(self) -> list[str]:
        """Our columns that come from a file's name."""
        fields = {"participant": "{id}", "block": "{block}", "condition": "{condition}"}
        return [name for name in fields if fields[name] in (self.participant_from_file_name or "")]

    @field_validator("participant_from_file_name")
    @classmethod
    def _check_pattern(cls, pattern: str | None) -> str | None:
        if pattern is not None and (
            pattern.count("{id}") != 1 or max(map(pattern.count, ("{block}", "{condition}"))) > 1
        ):
            raise ValueError("must hold {id} once, and may hold {block} and {condition} once each")
        return pattern

    @model_validator(mode="after")
    def _check_file_name(self) -> Self:
        for name in self.in_file_name:
            if name in self.columns.model_fields_set:
                raise ValueError(
                    f"participant_from_file_name gives the {name}: remove columns.{name}"
                )
        return self


class Arms(Section):
    arms: list[Text]
    """A number, for arms labelled from 1, or the labels: `[0, 1, 2]`, `[left, right]`."""

    @property
    def arms_in_brief(self) -> str:
        return ", ".join(
            self.arms if len(self.arms) <= 8 else [*self.arms[:2], "...", self.arms[-1]]
        )

    @field_validator("arms", mode="before")
    @classmethod
    def _label_arms(cls, arms: object) -> object:
        try:
            count = len(arms) if isinstance(arms, list) else TypeAdapter(int).validate_python(arms)
        except ValidationError:
            raise ValueError("must be a number of arms, or their labels in [brackets]") from None
        if not 2 <= count <= MAX_ARMS:
            raise ValueError(f"there must be 2 to {MAX_ARMS:,} arms, not {count:,}")
        return arms if isinstance(arms, list) else [str(arm + 1) for arm in range(count)]

    @field_validator("arms")
    @classmethod
    def _check_distinct(cls, arms: list[str]) -> list[str]:
        first_spelling: dict[str, str] = {}
        for arm in arms:
            if (key := label_key(arm)) in first_spelling:
                raise ValueError(f'"{first_spelling[key]}" and "{arm}" are the same label')
            first_spelling[key] = arm
        return arms


class Task(Arms):
    """The bandit that people played."""

    reward_unit: PositiveFloat = 1
    """Rewards are divided by this. Priors, fixed values and estimates are in the result."""
    prior_reward_scale: PositiveFloat = 1
    """The size of reward that the priors expect, in those units."""
    reset_between_blocks: bool | None = None
    """Whether learning starts afresh in each block. Required if the data have blocks."""
    count_offset: PositiveFloat = 1
    """Added to an arm's number of earlier choices in the uncertainty bonus."""
    payoffs: Payoffs | None = None
    """See below."""
    trials: Annotated[int, Field(ge=FEWEST_TRIALS, le=MAX_TRIALS)] | None = None
    """For a study without `data`: the trials in each block."""
    blocks: Annotated[int, Field(ge=1, le=MAX_TRIALS)] = 1
    """For a study without `data`: the number of blocks."""

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        if self.payoffs and len(self.payoffs.means) not in (0, len(self.arms)):
            raise ValueError(
                f"payoffs.means has {len(self.payoffs.means)} means for {len(self.arms)} arms"
            )
        if (self.trials or 0) * self.blocks > MAX_TRIALS:
            raise ValueError(f"trials times blocks can be at most {MAX_TRIALS:,}")
        if self.blocks > 1 and self.reset_between_blocks is None:
            raise ValueError("with several blocks, reset_between_blocks is required")
        return self


class ParameterDefaults(Section):
    """One parameter's prior and fixed value, for every model that does not override them."""

    prior: Prior | None = None
    """Required if a model frees the parameter and it has no default prior."""
    fixed: float | None = None
    """Its value where it is not free. Without it, the neutral value, if there is one."""


class Model(Section):
    """A sub-model."""

    name: Text
    """Its name in the tables."""
    learner: Text = "delta_rule"
    """`delta_rule`, `kalman`, `win_stay_lose_shift`, `random`, or one of `learners`."""
    free: OneOrMore = []
    """The parameters to estimate."""
    every_subset_of: list[OneOrMore] = []
    """Makes a model for every subset of these, freed beside `free`, and numbers their names. A
    list within the list is freed as one."""
    tie: dict[str, Text] = {}
    """Parameters that equal another: `{alpha_u: alpha}`."""
    fixed: dict[str, float] = {}
    """Fixed values for this model alone."""
    priors: dict[str, Prior] = {}
    """Priors for this model alone."""


class Effort(Section):
    """The settings that can change a fit's numbers."""

    chains: Annotated[int, Field(ge=4, le=64)] = 4
    """Chains for each fit, and for each peak where there are several."""
    draws: Annotated[int, Field(ge=10, le=100_000)] = 300
    """Draws a chain at the first try."""
    retries: Annotated[int, Field(ge=0, le=6)] = 4
    """How often a fit that misses its checks is tried again, with more effort."""
    wbic_mcse: PositiveFloat = 0.07
    """The Monte Carlo error to reach, for WBIC and for the log evidence."""


class Fitting(Effort):
    """How hard to work on each fit, and what to keep."""

    posterior: Literal["winner", "all"] | list[Text] = "winner"
    """Which models get intervals: `winner`, `all`, or a list of models besides the winner."""
    keep_draws: bool = False
    """Save every chain's draws, to open in arviz."""

    @property
    def effort(self) -> Effort:
        return Effort(**self.model_dump(include=set(Effort.model_fields)))

    @field_validator("posterior", mode="before")
    @classmethod
    def _list_one_model(cls, value: object) -> object:
        return [value] if isinstance(value, str) and value not in ("winner", "all") else value


class Comparison(Section):
    """How the models are ranked."""

    criterion: Literal["wbic", "evidence"] = "wbic"
    """Rank by `wbic`, as the paper does, or by the log `evidence`."""
    prior_factor: Annotated[float, Field(gt=1, le=10)] = 2
    """How much wider and narrower the target `sensitivity` makes the priors."""


class StudyFile(NamedStudy):
    """The top level."""

    kind: Literal["bandit"] = "bandit"
    """Or [`cooperation`](cooperation.md) or [`social_learning`](social-learning.md), which have
    keys of their own."""
    data: Data | None = None
    """See below. Only `recovery` runs without it."""
    task: Task
    """See below."""
    parameters: dict[str, ParameterDefaults] = {}
    """By parameter name. See below."""
    learners: dict[Text, OwnLearner] = {}
    """Your own learners, by name. See below."""
    models: Annotated[list[Model], Field(min_length=1, max_length=MAX_MODELS)]
    """A list. See below."""
    fitting: Fitting = Fitting()
    """See below."""
    comparison: Comparison = Comparison()
    """See below."""
    demonstrator: Demonstrator = Demonstrator()
    """See below."""
    recovery: Recovery = Recovery()
    """See below."""

    @property
    def is_simulated(self) -> bool:
        return self.data is None or self.data.simulated

    @property
    def recovery_source(self) -> str:
        return self.recovery.source or ("fitted" if self.data else "priors")

    @property
    def named_models(self) -> dict[str, list[str]]:
        """The models that other keys refer to."""
        posterior, playing = self.fitting.posterior, self.demonstrator.model
        return {
            "fitting.posterior": posterior if isinstance(posterior, list) else [],
            "demonstrator.model": [playing] if playing else [],
            "recovery.models": self.recovery.models,
        }

    @model_validator(mode="after")
    def _check_design(self) -> Self:
        if self.data and (self.task.trials or self.task.blocks > 1):
            raise ValueError(
                "task.trials and task.blocks are for a study without data. Remove them"
            )
        if not self.data and not self.task.trials:
            raise ValueError("data: is required. To plan a study without any, give task.trials")
        if not self.data and self.recovery.source == "fitted":
            raise ValueError("recovery.source: fitted needs data")
        return self
