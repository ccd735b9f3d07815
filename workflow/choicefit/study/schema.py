"""The keys of a study file. docs/study-file.md is generated from these classes."""

import codecs
import re
from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    NonNegativeInt,
    PositiveFloat,
    TypeAdapter,
    ValidationError,
    field_validator,
    model_serializer,
    model_validator,
)

from choicefit.limits import MAX_ARMS, MAX_MODELS
from choicefit.study.labels import label_key
from choicefit.study.priors import Prior
from choicefit.study.section import OneOrMore, Section, Text, Texts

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

    @model_validator(mode="after")
    def _check_distinct(self) -> Self:
        headers = [header.casefold() for header in self.wanted.values()]
        for header in headers:
            if headers.count(header) > 1:
                raise ValueError(f'"{header}" is given for two columns')
        return self

    @model_serializer
    def _as_given(self) -> dict[str, str | None]:
        """A written default would turn "if the file has it" into "required"."""
        return {ours: header for ours, header in self if ours in self.model_fields_set}

    @property
    def wanted(self) -> dict[str, str]:
        """Ours to theirs. A default gives way where its header is given for another column."""
        given = {ours: header for ours, header in self if ours in self.model_fields_set}
        taken = {header.casefold() for header in given.values() if header}
        return {
            ours: header
            for ours, header in self
            if header and (ours in given or not self.may_be_absent(ours) or header not in taken)
        }

    def may_be_absent(self, ours: str) -> bool:
        return ours in ("block", "forced") and ours not in self.model_fields_set


class Data(Section):
    """Where the trials are and how they are laid out."""

    path: Texts
    """A file, a glob, a list of these, or one http(s) address."""
    sha256: Annotated[str, Field(pattern="^[0-9a-fA-F]{64}$")] | None = None
    """The file's checksum. Required with an address."""
    simulated: bool = False
    """Label the results as coming from simulated data."""
    encoding: Text = "utf-8"
    """Of text files, such as `cp1252`, `shift_jis` or `utf-16`."""
    sheet: Text | None = None
    """The Excel sheet to read, where several hold trials."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark. Needed only where the numbers leave it open, as `1,250` does."""
    columns: Columns = Columns()
    """See below."""
    participant_from_file_name: Text | None = None
    """Take ids from the files' names, less their extensions: `"{id}"`, `"sub-{id}_*"`. With a
    file for each block: `"sub-{id}_run-{block}"`."""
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
    def is_address(self) -> bool:
        return any(re.match("https?://", path, re.IGNORECASE) for path in self.path)

    @property
    def in_file_name(self) -> list[str]:
        """Our columns that come from a file's name."""
        fields = {"participant": "{id}", "block": "{block}"}
        return [name for name in fields if fields[name] in (self.participant_from_file_name or "")]

    @field_validator("encoding")
    @classmethod
    def _check_encoding(cls, name: str) -> str:
        try:
            "a".encode(name)
        except LookupError:
            raise ValueError(f'"{name}" is not a known encoding') from None
        return codecs.lookup(name).name

    @field_validator("participant_from_file_name")
    @classmethod
    def _check_pattern(cls, pattern: str | None) -> str | None:
        if pattern is not None and (pattern.count("{id}") != 1 or pattern.count("{block}") > 1):
            raise ValueError('must hold {id} once, and may hold {block} once: "sub-{id}_{block}"')
        return pattern

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        if (self.is_address or self.sha256) and len(self.path) > 1:
            raise ValueError("an address or a sha256 goes with one path only")
        if self.is_address and not self.sha256:
            raise ValueError("an address needs sha256, the checksum of the file")
        for name in self.in_file_name:
            if name in self.columns.model_fields_set:
                raise ValueError(
                    f"participant_from_file_name gives the {name}: remove columns.{name}"
                )
        return self


class Task(Section):
    """The bandit that people played."""

    arms: list[Text]
    """A number, for arms labelled from 1, or the labels: `[0, 1, 2]`, `[left, right]`."""
    reward_unit: PositiveFloat = 1
    """Rewards are divided by this. Priors, fixed values and estimates are in the result."""
    prior_reward_scale: PositiveFloat = 1
    """The size of reward that the priors expect, in those units."""
    reset_between_blocks: bool | None = None
    """Whether learning starts afresh in each block. Required if the data have blocks."""
    count_offset: PositiveFloat = 1
    """Added to an arm's number of earlier choices in the uncertainty bonus."""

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


class ParameterDefaults(Section):
    """One parameter's prior and fixed value, for every model that does not override them."""

    prior: Prior | None = None
    """Required if a model frees the parameter."""
    fixed: float | None = None
    """Its value where it is not free. Without it, the neutral value, if there is one."""


class Model(Section):
    """A sub-model."""

    name: Text
    """Its name in the tables."""
    free: Annotated[OneOrMore, Field(min_length=1)]
    """The parameters to estimate."""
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


class StudyFile(Section):
    """The top level."""

    name: Text
    """Results go to `results/<name>/`. Letters, digits, spaces, `_`, `-` and `.`."""
    seed: NonNegativeInt = 1
    """The same study and seed give the same tables."""
    data: Data
    """See below."""
    task: Task
    """See below."""
    parameters: dict[str, ParameterDefaults] = {}
    """By parameter name. See below."""
    models: Annotated[list[Model], Field(min_length=1, max_length=MAX_MODELS)]
    """A list. See below."""
    fitting: Fitting = Fitting()
    """See below."""
    comparison: Comparison = Comparison()
    """See below."""

    @field_validator("name")
    @classmethod
    def _check_name(cls, name: str) -> str:
        if not re.fullmatch(r"\w[\w .-]{0,59}", name):
            raise ValueError(
                "names a folder, so it must start with a letter or digit and have at most 60 "
                'letters, digits, spaces, "_", "-" and "."'
            )
        return name
