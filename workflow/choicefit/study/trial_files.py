"""The keys that say where a table of trials is, and how it is laid out."""

from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    TypeAdapter,
    ValidationError,
    field_validator,
    model_serializer,
    model_validator,
)

from choicefit.limits import MAX_ARMS
from choicefit.study.common import Source
from choicefit.study.derived import Derived, RowRules
from choicefit.study.labels import label_key
from choicefit.study.section import OneOrMore, Section, Text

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
        wanted = self.wanted.items()
        headers = [header.casefold() for ours, header in wanted if not self.may_share_header(ours)]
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
        named = [ours for ours in type(self).model_fields if ours not in ("offered", "second")]
        headers = {ours: header for ours in named if (header := getattr(self, ours))}
        headers |= {f"offered[{at}]": header for at, header in enumerate(self.offered, 1)}
        taken = {
            header.casefold()
            for ours, header in headers.items()
            if not self.may_be_absent(ours) and not self.may_share_header(ours)
        }
        return {
            ours: header
            for ours, header in headers.items()
            if not self.may_be_absent(ours) or header not in taken
        }

    def may_share_header(self, ours: str) -> bool:
        return False

    def may_be_absent(self, ours: str) -> bool:
        return ours in ("block", "forced") and ours not in self.model_fields_set


class Data(Source):
    """Where the trials are and how they are laid out."""

    columns: Columns = Columns()
    """See below."""
    header: bool = True
    """With `false`, the files have none, and columns are named by their place: 1, 2 and so on."""
    derive: dict[Text, Derived] = {}
    """New columns by name, to use wherever a header is named. See below."""
    participant_from_file_name: Text | None = None
    """Take ids from the files' names, less their extensions: `"{id}"`, `"sub-{id}_*"`. With a
    file for each block or condition: `"sub-{id}_run-{block}"`, `"{id}_{condition}"`."""
    missed: OneOrMore = []
    """Codes in the choice column for a missed trial, besides blank and NA."""
    blank_reward: Literal["error", "no_feedback"] = "error"
    """What a choice with a blank reward is: an `error`, or a trial with `no_feedback`, which is
    scored and teaches nothing."""
    include_rows: RowRules = {}
    """Keep only the rows with one of these values in each of these columns: `{task: choice}`. Or
    with a number `above`, `at_least`, `below` or `at_most` another: `{rt: {above: 0.15}}`."""
    exclude_rows: RowRules = {}
    """Leave out the rows with these values: `{phase: [practice]}`. `""` matches an empty cell."""
    exclude_participants: OneOrMore = []
    """Ids to leave out."""
    min_trials: Annotated[int, Field(ge=FEWEST_TRIALS)] | None = None
    """Leave out people with fewer scored trials. Without it, fewer than 3 is an error."""

    @property
    def in_file_name(self) -> list[str]:
        """Our columns that come from the name of a file, or of a sheet."""
        patterns = f"{self.participant_from_file_name} {self.sheet}"
        fields = {"participant": "{id}", "block": "{block}", "condition": "{condition}"}
        return [name for name in fields if fields[name] in patterns]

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
                    f"the name of a file or a sheet gives the {name}: remove columns.{name}"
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
