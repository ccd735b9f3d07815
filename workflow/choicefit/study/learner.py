"""The parameters of the learner in stan/learners/delta_rule.stan, in the order of its theta."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Parameter:
    meaning: str
    lower: float
    upper: float
    unit_power: int
    """Multiplying by reward_unit to this power gives the value in the data's own units."""
    neutral: float | None = None
    """The value at which its mechanism drops out."""
    optional: bool = True

    @property
    def range_in_words(self) -> str:
        if math.isinf(self.lower):
            return "any number"
        if math.isinf(self.upper):
            return f"{self.lower:g} or more"
        return f"from {self.lower:g} to {self.upper:g}"


PARAMETERS = {
    "alpha": Parameter("learning rate", 0, 1, 0, optional=False),
    "beta": Parameter("inverse temperature", 0, math.inf, -1, optional=False),
    "q_init": Parameter("every arm's starting value", -math.inf, math.inf, 1),
    "tau": Parameter("weight of the uncertainty bonus", 0, math.inf, 1, neutral=0),
    "alpha_f": Parameter("share of its learning that an unchosen arm keeps", 0, 1, 0, neutral=1),
}
