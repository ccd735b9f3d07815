"""The learners in stan/learners/, each with its parameters in the order of its theta."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from choicefit.study.priors import AnyPrior, Beta, Gamma, LogNormal, Normal


@dataclass(frozen=True)
class Parameter:
    name: str
    meaning: str
    lower: float
    upper: float
    unit_power: int
    """Multiplying by reward_unit to this power gives the value in the data's own units."""
    neutral: float | str | None = None
    """The value, or the other parameter, at which its mechanism drops out."""
    prior: AnyPrior | None = None
    """Where the study gives none."""
    source: str = ""
    is_further: bool = False
    """Whether it stays out of a model, and of the tables, while it is neutral."""
    can_be_free: bool = True

    @property
    def range_in_words(self) -> str:
        if math.isinf(self.upper):
            return "any number" if math.isinf(self.lower) else f"{self.lower:g} or more"
        if math.isinf(self.lower):
            return f"{self.upper:g} or less"
        return f"from {self.lower:g} to {self.upper:g}"


@dataclass(frozen=True)
class Mute:
    """While `values` hold, `parameters` cannot affect the likelihood."""

    values: Mapping[str, float]
    parameters: tuple[str, ...]


@dataclass(frozen=True)
class Learner:
    name: str
    own_parameters: tuple[Parameter, ...]
    own_mutes: tuple[Mute, ...] = field(default=(), compare=False)
    file: str = ""
    """Where a user's own learner came from."""
    own_text: str = ""

    @property
    def parameters(self) -> dict[str, Parameter]:
        return {each.name: each for each in (*self.own_parameters, *CHOICE_RULE)}

    @property
    def mutes(self) -> list[Mute]:
        return [
            *self.own_mutes,
            Mute({"kappa": 0}, ("alpha_c",)),
            Mute({"alpha_c": 0}, ("kappa",)),
            Mute({"lapse": 1}, tuple(self.parameters)[:-1]),
        ]


_INF = math.inf
_PAPER = "Suganuma et al. 2025"
_RATE = Beta(dist="beta", a=2, b=2)
_SPREAD = Gamma(dist="gamma", shape=2, rate=5)


def _further(
    name: str,
    meaning: str,
    ends: tuple[float, float],
    neutral: float | str,
    prior: AnyPrior,
    source: str,
) -> Parameter:
    return Parameter(name, meaning, *ends, 0, neutral, prior, source, is_further=True)


CHOICE_RULE = (
    _further(
        "kappa",
        "pull towards recent choices",
        (-_INF, _INF),
        0,
        Normal(dist="normal", mean=0, sd=2),
        "Wilson & Collins 2019",
    ),
    _further(
        "alpha_c",
        "weight of the last choice among recent ones",
        (0, 1),
        1,
        _RATE,
        "Wilson & Collins 2019",
    ),
    _further(
        "lapse",
        "share of choices made at random",
        (0, 1),
        0,
        Beta(dist="beta", a=1, b=9),
        "Aylward et al. 2018",
    ),
)
"""Follow every learner's own. See stan/functions/choice_rule.stan."""

_BETA = Parameter("beta", "inverse temperature", 0, _INF, -1, source=_PAPER)
_Q_INIT = Parameter("q_init", "every arm's starting value", -_INF, _INF, 1, source=_PAPER)
_TAU = Parameter("tau", "weight of the uncertainty bonus", 0, _INF, 1, 0, source=_PAPER)

DELTA_RULE = Learner(
    "delta_rule",
    (
        Parameter("alpha", "learning rate", 0, 1, 0, source=_PAPER),
        *(_BETA, _Q_INIT, _TAU),
        Parameter(
            "alpha_f", "share of its learning that an unchosen arm keeps", 0, 1, 0, 1, source=_PAPER
        ),
        _further(
            "alpha_neg",
            "learning rate after a negative prediction error",
            (0, 1),
            "alpha",
            _RATE,
            "Frank et al. 2007",
        ),
        _further(
            "alpha_u",
            "learning rate of the arms offered and not chosen",
            (0, 1),
            0,
            _RATE,
            "Gläscher et al. 2009",
        ),
        _further(
            "rho",
            "weight of a negative reward",
            (0, _INF),
            1,
            LogNormal(dist="log_normal", mu=0, sigma=0.7),
            "Tversky & Kahneman 1992",
        ),
    ),
    (
        Mute({"beta": 0}, ("alpha", "q_init", "tau", "alpha_f", "alpha_neg", "alpha_u", "rho")),
        Mute({"alpha": 0, "alpha_neg": 0, "alpha_u": 0}, ("q_init", "alpha_f", "rho")),
        Mute({"alpha": 0, "alpha_neg": 0, "alpha_u": 0, "tau": 0}, ("beta",)),
        Mute({"alpha_f": 0}, ("alpha_u",)),
    ),
)

_DAW = "Daw et al. 2006"
_SDS = ("sd_init", "sd_noise", "sd_drift")
KALMAN = Learner(
    "kalman",
    (
        *(_BETA, _Q_INIT, _TAU),
        Parameter(
            "sd_init", "uncertainty about each arm at the start", 0, _INF, 1, None, _SPREAD, _DAW
        ),
        Parameter("sd_noise", "noise expected in a reward", 0, _INF, 1, None, _SPREAD, _DAW),
        Parameter(
            "sd_drift",
            "drift expected in an arm each trial",
            0,
            _INF,
            1,
            0,
            Gamma(dist="gamma", shape=2, rate=20),
            _DAW,
        ),
        Parameter(
            "decay", "share of its distance from q_init that an arm keeps", 0, 1, 0, 1, _RATE, _DAW
        ),
    ),
    (
        Mute({"beta": 0}, ("q_init", "tau", *_SDS, "decay")),
        Mute({"decay": 0}, ("beta", "q_init", "tau", *_SDS)),
        Mute({"sd_init": 0, "sd_drift": 0}, ("beta", "q_init", "tau", "sd_noise", "decay")),
    ),
)

WIN_STAY_LOSE_SHIFT = Learner(
    "win_stay_lose_shift",
    (
        Parameter(
            "p_win", "chance of staying after a win", 0, 1, 0, None, _RATE, "Wilson & Collins 2019"
        ),
        Parameter(
            "p_lose",
            "chance of leaving after a loss",
            0,
            1,
            0,
            None,
            _RATE,
            "Wilson & Collins 2019",
        ),
        Parameter(
            "threshold",
            "a reward above this is a win; always fixed",
            -_INF,
            _INF,
            1,
            can_be_free=False,
        ),
    ),
)

RANDOM = Learner("random", (), (Mute({"kappa": 0}, ("lapse",)),))

LEARNERS = {each.name: each for each in (DELTA_RULE, KALMAN, WIN_STAY_LOSE_SHIFT, RANDOM)}
