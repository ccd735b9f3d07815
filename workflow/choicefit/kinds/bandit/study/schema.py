"""The keys of a study file. docs/study-file.md is generated from these classes."""

from typing import Annotated, Literal, Self

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    field_validator,
    model_validator,
)

from choicefit.kinds.bandit.study.learner import Declaration
from choicefit.kinds.bandit.study.simulating import Demonstrator, Payoffs, Picture, Recovery
from choicefit.limits import FEWEST_POOLED, MAX_MODELS, MAX_TRIALS
from choicefit.study.common import NamedStudy
from choicefit.study.covariates import Covariates
from choicefit.study.effort import Effort
from choicefit.study.priors import Prior
from choicefit.study.section import OneOrMore, Section, Text, as_list
from choicefit.study.trial_files import FEWEST_TRIALS, Arms, Columns, Data


class Second(Section):
    """A trial's second choice, which the reward then follows."""

    cue: Text
    """The state that the first choice led to."""
    choice: Text
    """One of `task.arms`, as the first is."""


class BanditColumns(Columns):
    """Any other key gives the header of a learner's column or outcome, or of a column in `vary`."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Text] = Field(init=False)

    cue: Text | None = None
    """What was shown. Under a built-in learner, each cue is a bandit of its own."""
    forgone: Text | None = None
    """With two arms on offer: what the other paid, or blank where that was not shown."""
    second: Second | None = None
    """Where a trial has two choices: `{cue: state, choice: choice_2}`."""

    @property
    def wanted(self) -> dict[str, str]:
        second = (
            {"cue": self.second.cue, "second choice": self.second.choice} if self.second else {}
        )
        return super().wanted | second

    @model_validator(mode="after")
    def _check_second(self) -> Self:
        if self.second and (self.cue or self.forgone or self.offered):
            raise ValueError("second does not go with cue, forgone or offered")
        return self

    @property
    def further(self) -> dict[str, str]:
        return self.__pydantic_extra__

    def header_of(self, name: str) -> str:
        """A name is its own default header."""
        return self.further.get(name) or self.wanted.get(name, name)

    def may_share_header(self, ours: str) -> bool:
        return ours == "cue"


class BanditData(Data):
    """Where the trials are and how they are laid out."""

    columns: BanditColumns = BanditColumns()
    """See below."""
    confirmed: OneOrMore = []
    """The [questions](trial-files.md#questions) whose answer is that the study is right as it
    is."""


class Task(Arms):
    """The bandit that people played."""

    reward_unit: PositiveFloat = 1
    """Rewards are divided by this. Priors, fixed values and estimates are in these model units."""
    prior_reward_scale: PositiveFloat = 1
    """The size of reward that the priors expect, in those units."""
    reset_between_blocks: bool | None = None
    """Whether learning starts afresh in each block. Required if the data have blocks."""
    count_offset: PositiveFloat = 1
    """Added to an arm's number of earlier choices in the uncertainty bonus."""
    payoffs: Payoffs | None = None
    """See below."""
    estimate_payoffs: Annotated[bool | OneOrMore, Field(union_mode="left_to_right")] = True
    """Without `payoffs`: whether to [estimate them](simulating.md#estimated-payoffs) from the
    trials. Or the columns that decide what each arm pays: `[best_arm]`."""
    trials: Annotated[int, Field(ge=FEWEST_TRIALS, le=MAX_TRIALS)] | None = None
    """For a study without `data`: the trials in each block."""
    blocks: Annotated[int, Field(ge=1, le=MAX_TRIALS)] = 1
    """For a study without `data`: the number of blocks."""

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        for means in self.payoffs.means_by_cue.values() if self.payoffs else ():
            if len(means) != len(self.arms):
                raise ValueError(f"payoffs.means has {len(means)} means for {len(self.arms)} arms")
        if (self.trials or 0) * self.blocks > MAX_TRIALS:
            raise ValueError(f"trials times blocks can be at most {MAX_TRIALS:,}")
        if self.blocks > 1 and self.reset_between_blocks is None:
            raise ValueError("with several blocks, reset_between_blocks is required")
        return self


class ParameterDefaults(Section):
    """One parameter's prior and fixed value, for every model that does not override them."""

    prior: Prior | None = None
    """Required if a model frees the parameter and it has no default prior."""
    source: str = ""
    """Where these came from, for the methods section. Say so if it was your data."""
    fixed: float | None = None
    """Its value where it is not free. Without it, the neutral value, if there is one."""


class Model(Section):
    """A sub-model."""

    name: Text
    """Its name in the tables."""
    like: Text | None = None
    """A [named model](models.md) to start from. The other keys then change it. An entry that is
    only such a name stands for that model."""
    learner: Text = "delta_rule"
    """A [built-in learner](models.md#the-learners), or one of `learners`."""
    free: OneOrMore = []
    """The parameters to estimate."""
    every_subset_of: list[OneOrMore] = []
    """Makes a model for every subset of these, freed beside `free`, and numbers their names. A
    list within the list is freed as one."""
    tie: dict[str, Text] = {}
    """Parameters that equal another: `{alpha_u: alpha}`."""
    vary: dict[str, Text] = {}
    """Free parameters that have a value for each label of a column: `{alpha: phase}`."""
    fixed: dict[str, float] = {}
    """Fixed values for this model alone."""
    priors: dict[str, Prior] = {}
    """Priors for this model alone."""

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, keys: object) -> object:
        return {"name": keys, "like": keys} if isinstance(keys, str) else keys


class Fitting(Effort):
    """How hard to work on each fit, and what to keep."""

    posterior: Literal["winner", "all"] | list[Text] = "winner"
    """Which models get intervals: `winner`, `all`, or a list of models besides the winner."""
    keep_draws: bool = False
    """Save the draws of every fit, to open in arviz."""

    @property
    def effort(self) -> Effort:
        return Effort(**self.model_dump(include=set(Effort.model_fields)))

    @field_validator("posterior", mode="before")
    @classmethod
    def _list_one_model(cls, value: object) -> object:
        return [value] if isinstance(value, str) and value not in ("winner", "all") else value


class Events(Section):
    """The columns that BIDS events files need."""

    onset: Text
    """The column of each trial's onset, in seconds from the start of its run."""
    duration: Annotated[NonNegativeFloat | Text, Field(union_mode="left_to_right")] = 0
    """In seconds, or the column that has it."""
    run: Text | None = None
    """The column of the scanner's run, if there are several."""


class Regressors(Section):
    """Everything that a model computes on each trial, beside the input's own columns."""

    models: OneOrMore = []
    """Without it, the winner."""
    at: Annotated[list[Literal["map", "pooled", "group"]], BeforeValidator(as_list)] = ["map"]
    """Any of: each person's `map`, their `pooled` median, and the `group`'s typical values."""
    events: Events | None = None
    """Also write them as BIDS events files. See below."""


class Comparison(Section):
    """How the models are ranked."""

    criterion: Literal["held_out", "wbic", "evidence"] = "held_out"
    """Rank by how well a pooled fit predicts `held_out` people, by `wbic` as the paper does, or
    by the log `evidence`."""
    prior_factor: Annotated[float, Field(gt=1, le=10)] = 2
    """How much wider and narrower the target `sensitivity` makes the priors."""


class StudyFile(NamedStudy):
    """The top level."""

    kind: Literal["bandit"] = "bandit"
    """Or [`cooperation`](cooperation.md) or [`social_learning`](social-learning.md), which have
    keys of their own."""
    data: BanditData | None = None
    """See below. Only `recovery` runs without it."""
    task: Task
    """See below."""
    covariates: Covariates | None = None
    """See below."""
    correlations: bool = False
    """Let the pooled fit's parameters correlate between people, and report that."""
    parameters: dict[str, ParameterDefaults] = {}
    """By parameter name. See below."""
    learners: dict[Text, Declaration] = {}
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
    regressors: Regressors | None = None
    """See below."""
    pictures: dict[Text, Picture] = {}
    """By title: more plots of the people against the winner. See below."""

    @property
    def is_simulated(self) -> bool:
        return self.data is None or any(source.simulated for source in self.sources)

    @property
    def recovery_source(self) -> str:
        return self.recovery.source or ("fitted" if self.data else "priors")

    @property
    def grouping_columns(self) -> list[str]:
        """Those whose labels the pictures, or the estimate of the payoffs, go by."""
        names = [name for picture in self.pictures.values() for name in picture.columns]
        by = self.task.estimate_payoffs
        return names if isinstance(by, bool) else [*names, *by]

    @property
    def has_conditions(self) -> bool:
        return bool(
            self.data and (self.data.columns.condition or "condition" in self.data.in_file_name)
        )

    @property
    def pooling_needs(self) -> str:
        each = ", and 2 in each condition" if self.has_conditions else ""
        return f"a pooled fit needs at least {FEWEST_POOLED} participants{each}"

    @property
    def named_models(self) -> dict[str, list[str]]:
        """The models that other keys refer to."""
        posterior, playing = self.fitting.posterior, self.demonstrator.model
        power = self.recovery.power
        return {
            "fitting.posterior": posterior if isinstance(posterior, list) else [],
            "demonstrator.model": [playing] if playing else [],
            "regressors.models": self.regressors.models if self.regressors else [],
            "recovery.models": self.recovery.models,
            "recovery.power.model": [power.model] if power and power.model else [],
        }

    @model_validator(mode="after")
    def _check_design(self) -> Self:
        if self.data and (self.task.trials or self.task.blocks > 1):
            raise ValueError(
                "task.trials and task.blocks are for a study without data. Remove them"
            )
        if not self.data and not self.task.trials:
            raise ValueError("data: is required. To plan a study without any, give task.trials")
        if self.covariates and not self.data:
            raise ValueError("covariates: need data. To plan a study, see recovery.power")
        if self.covariates and "condition" in self.covariates.columns and self.has_conditions:
            raise ValueError("covariates.columns: condition is a covariate already. Remove it here")
        if not self.data and self.recovery.source == "fitted":
            raise ValueError("recovery.source: fitted needs data")
        return self
