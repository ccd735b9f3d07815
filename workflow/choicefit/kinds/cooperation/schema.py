"""The keys of a cooperation study."""

import re
from typing import Annotated, Literal, Self

from formulaic import Formula, SimpleFormula
from formulaic.errors import FormulaicError
from pydantic import AfterValidator, Field, NonNegativeFloat, PositiveFloat, model_validator

from choicefit.limits import MAX_MODELS
from choicefit.study.common import NamedStudy, Source
from choicefit.study.effort import Effort
from choicefit.study.section import Section, Text
from choicefit.words import suggestion

PAYOFFS = ("r", "s", "t", "p")
SWITCHES = ("infin", "contin", "risk")
DESIGN = ("error", "delta", *SWITCHES, "r1", "r2")
PREDICTORS = (*DESIGN, "period", "my_previous", "other_previous")
Feedback = Literal["probabilities", "actions"]
Share = Annotated[float, Field(ge=0, le=1)]


def predictors_in(formula: str) -> list[str]:
    return [name for name in PREDICTORS if name in re.findall(r"\w+", formula)]


def _checked_formula(formula: str) -> str:
    """formulaic runs a formula as Python, so only our own words may reach it."""
    if strange := re.search(r"[^A-Za-z0-9_+\-*:() \n]", formula):
        raise ValueError(f'cannot hold "{strange[0]}". Give only the terms, as in: r1 + r1:delta')
    for word in re.findall(r"\w+", formula):
        if word not in (*PREDICTORS, "log", "I", "0", "1", "2", "3"):
            raise ValueError(f'"{word}" is not a predictor. {suggestion(word, PREDICTORS)[:-1]}')
    try:
        terms = Formula(" ".join(formula.split()))
    except (FormulaicError, SyntaxError) as error:
        raise ValueError(f"is not a formula: {str(error).splitlines()[0].rstrip('.')}") from None
    if not isinstance(terms, SimpleFormula) or not len(terms):
        raise ValueError("has no terms")
    return " ".join(formula.split())


Terms = Annotated[Text, AfterValidator(_checked_formula)]


class GameData(Source):
    """The published `.rda` file, or a table with a row for each decision."""

    columns: dict[
        Literal[
            "structure",
            "study",
            "game",
            "player",
            "period",
            "decision",
            "other_decision",
            "error",
            "delta",
            "infin",
            "contin",
            "risk",
            "r",
            "s",
            "t",
            "p",
        ],
        Text,
    ] = {}
    """Your table's header for any of our columns."""


class GameModel(Section):
    """Give `formula`, or `first` and `later`, or `fewa`."""

    name: Text
    """Its name in the tables."""
    formula: Terms | None = None
    """One logistic regression for every period. In period 1, the previous moves are fair coins."""
    first: Terms | None = None
    """A logistic regression for period 1."""
    later: Terms | None = None
    """Another for the later periods."""
    fewa: bool = False
    """Functional experience-weighted attraction learning."""
    shrinkage: bool = False
    """Shrink the coefficients by as much as best predicts studies left out of the training data."""

    @model_validator(mode="after")
    def _check_form(self) -> Self:
        if (
            bool(self.first) != bool(self.later)
            or bool(self.formula) + bool(self.first) + self.fewa != 1
        ):
            raise ValueError("give formula, or first and later, or fewa: true")
        return self

    @property
    def parts(self) -> dict[str, str]:
        """The formula for each span of periods."""
        if self.first and self.later:
            return {"first": self.first, "later": self.later}
        return {"all": self.formula or "0 + attraction"}


class Simulation(Section):
    """How a pair of agents plays."""

    feedback: Feedback = "probabilities"
    """What an agent sees of the last period: noisy `probabilities`, as in the paper, or drawn
    `actions`. fEWA always sees actions."""
    noise: NonNegativeFloat = 0.3
    """The sd of the noise on a probability."""
    pairs: Annotated[int, Field(ge=100, le=20_000)] = 2000
    """Simulated for each game."""
    periods: Annotated[int, Field(ge=2, le=50)] = 8
    """The longest series."""


class Sensitivity(Section):
    """How the first model's average cooperation depends on the design."""

    points: Annotated[int, Field(ge=50, le=10_000)] = 1000
    """Of the Latin hypercube."""
    feedback: Feedback = "actions"
    """As under `simulation`."""
    ranges: dict[
        Literal["error", "delta", "infin", "contin", "risk", "r1", "r2"], tuple[Share, Share]
    ] = {}
    """The lowest and highest value of a variable. Without one, those in the data."""

    @model_validator(mode="after")
    def _check_ranges(self) -> Self:
        for name, (lowest, highest) in self.ranges.items():
            if lowest > highest or (name in SWITCHES and not {lowest, highest} <= {0, 1}):
                raise ValueError(
                    f"ranges.{name} must rise{', and be of 0 or 1' if name in SWITCHES else ''}"
                )
        return self


class NewGame(Section):
    """A game to predict with the first model."""

    name: Text
    """Its name in the tables."""
    r: float
    """The payoff if both cooperate. For fEWA, in the units of the data."""
    s: float
    """For cooperating with a defector."""
    t: float
    """For defecting on a cooperator."""
    p: float
    """If both defect."""
    delta: Share
    """The chance that the game goes on. For a fixed length n, 1 - 1 / n."""
    error: Annotated[float, Field(ge=0, le=0.5)] = 0
    """The chance that a move is flipped."""
    infin: bool = True
    """Whether the end is left to chance."""
    contin: bool = False
    """Whether time is continuous."""
    risk: bool = False
    """Whether payoffs are risky."""

    @model_validator(mode="after")
    def _check_dilemma(self) -> Self:
        if not self.t >= self.r > self.p >= self.s:
            raise ValueError("a Prisoner's Dilemma needs t >= r > p >= s")
        return self


class CooperationStudy(NamedStudy):
    """The top level."""

    kind: Literal["cooperation"]
    """`cooperation`."""
    data: GameData
    """See below."""
    models: Annotated[list[GameModel], Field(min_length=1, max_length=MAX_MODELS)]
    """A list. The others are tested against the first. See below."""
    simulation: Simulation = Simulation()
    """See below."""
    sensitivity: Sensitivity = Sensitivity()
    """See below."""
    new_games: Annotated[list[NewGame], Field(max_length=100)] = []
    """A list. See below."""
    prior_sd: PositiveFloat = 2.5
    """For WBIC: of the normal prior on the intercept and on each standardised coefficient."""
    fitting: Effort = Effort()
    """For WBIC: `chains`, `draws`, `retries` and `wbic_mcse`, as in a bandit study."""

    @property
    def is_simulated(self) -> bool:
        return self.data.simulated

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        for key, names in {
            "models": [m.name for m in self.models],
            "new_games": [g.name for g in self.new_games],
        }.items():
            if repeated := [name for name in names if names.count(name) > 1]:
                raise ValueError(f'{key}: the name "{repeated[0]}" is repeated')
        return self
