"""A sub-model with every default and override applied."""

from collections.abc import Iterable, Mapping

from choicefit.kinds.bandit.study.learner import DELTA_RULE, LEARNERS, Learner
from choicefit.kinds.bandit.study.own_learner import WrittenLearner
from choicefit.study.priors import Prior, scaled
from choicefit.study.section import Section


class SubModel(Section):
    """Has no name, because a name does not change a fit. Keys follow the learner's order.

    A further mechanism that is in none of the three mappings is neutral.
    """

    priors: dict[str, Prior]
    fixed: dict[str, float]
    tied: dict[str, str] = {}
    """Each to a free parameter."""
    learner_name: str = DELTA_RULE.name
    written: WrittenLearner | None = None

    @property
    def free(self) -> list[str]:
        return list(self.priors)

    @property
    def learner(self) -> Learner:
        if self.written:
            return self.written.learner(self.learner_name)
        return LEARNERS[self.learner_name]

    @property
    def in_use(self) -> list[str]:
        stated = self.priors.keys() | self.fixed.keys() | self.tied.keys()
        return [name for name in self.learner.parameters if name in stated]

    @property
    def settings(self) -> dict[str, str | float]:
        """For the whole of theta: the free parameter that it equals, or its value."""
        settings: dict[str, str | float] = {}
        stated = {name: name for name in self.free} | self.tied | self.fixed
        for name, parameter in self.learner.parameters.items():
            neutral = parameter.neutral
            default = settings[neutral] if isinstance(neutral, str) else neutral or 0
            settings[name] = stated.get(name, default)
        return settings

    def theta(self, agents: Iterable[Mapping[str, float]]) -> list[list[float]]:
        """For each set of values of the free parameters."""
        settings = self.settings.values()
        return [
            [own[each] if isinstance(each, str) else each for each in settings] for own in agents
        ]

    def with_scaled_priors(self, factor: float) -> "SubModel":
        ranges = self.learner.parameters
        priors = {}
        for name, prior in self.priors.items():
            sharing = [ranges[each] for each, setting in self.settings.items() if setting == name]
            ends = max(each.lower for each in sharing), min(each.upper for each in sharing)
            priors[name] = scaled(prior, factor, *ends)
        return self.model_copy(update={"priors": priors})


def shown_parameters(models: Mapping[str, SubModel]) -> list[str]:
    """Those that tell models apart, and always the three of the paper's table."""
    everyone = models.values()
    names = dict.fromkeys(name for model in everyone for name in model.in_use)
    shown = {name for name in names if len({name in model.free for model in everyone}) > 1}
    if delta_rules := [model for model in everyone if model.learner == DELTA_RULE]:
        shown |= {"q_init", "tau", "alpha_f"}
        shown |= {name for name in ("alpha", "beta") for m in delta_rules if name not in m.free}
    shown |= {name for model in everyone for name in model.free if name not in ("alpha", "beta")}
    order = dict.fromkeys(name for model in everyone for name in model.learner.parameters)
    return [name for name in order if name in shown]
