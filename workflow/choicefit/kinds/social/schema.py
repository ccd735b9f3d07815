"""The keys of a social-learning study."""

from typing import Literal, Self

from pydantic import NonNegativeInt, PositiveInt, model_validator

from choicefit.study.common import NamedStudy
from choicefit.study.labels import label_key
from choicefit.study.section import Section, Text
from choicefit.study.trial_files import Arms, Columns, Data


class PairColumns(Columns):
    """As in a bandit study, and these."""

    condition: Text | None = "condition"
    """What the participant was shown. `null` puts everyone in one condition."""
    pair: Text = "pair"
    """The id of the participant's demonstrator."""
    phase: Text = "phase"
    """Whether they watched on this trial, or played alone."""


class Participants(Data):
    """As in a bandit study. Trials are numbered from 1, through both phases."""

    columns: PairColumns = PairColumns()
    """See below."""


class Board(Arms):
    """The bandit, as it was laid out."""

    grid: list[list[Text | None]] = []
    """The arms' labels, row by row as on the screen, `null` for a gap. Without it, in order."""
    means: list[float] = []
    """Each arm's mean reward, to label it with. Without it, the mean of what it paid."""

    @model_validator(mode="after")
    def _check_board(self) -> Self:
        placed = sorted(label_key(arm) for row in self.grid for arm in row if arm)
        if self.grid and placed != sorted(map(label_key, self.arms)):
            raise ValueError("grid must hold each arm once")
        if len({len(row) for row in self.grid}) > 1:
            raise ValueError("grid's rows must be equally long. Write null for a gap")
        if len(self.means) not in (0, len(self.arms)):
            raise ValueError(f"means has {len(self.means)} means for {len(self.arms)} arms")
        return self


class Watching(Section):
    """The timing of the experiment."""

    lead: NonNegativeInt = 15
    """On their trial t, a participant watches the demonstrator's trial t + lead."""
    earliest_switch: PositiveInt = 16
    """The participant's first trial that may be played alone."""
    phases: tuple[Text, Text] = ("watching", "alone")
    """The phase column's two labels: for watching, and for playing alone."""


class SocialStudy(NamedStudy):
    """The top level."""

    kind: Literal["social_learning"]
    """`social_learning`."""
    data: Participants
    """The participants' trials, with the keys of a bandit study's `data`."""
    demonstrators: Data
    """Their demonstrators' trials, such as a bandit study's `agents.csv`. The keys of `data`."""
    task: Board
    """See below."""
    watching: Watching = Watching()
    """See below."""

    @property
    def is_simulated(self) -> bool:
        return self.data.simulated

    @model_validator(mode="after")
    def _check_columns(self) -> Self:
        for key, data in {"data": self.data, "demonstrators": self.demonstrators}.items():
            if data.min_trials or data.columns.offered or data.blank_reward != "error":
                raise ValueError(
                    f"{key}: min_trials, blank_reward and columns.offered are for bandit studies"
                )
        if not self.data.columns.trial:
            raise ValueError("data.columns.trial: is needed, to align each pair")
        return self
