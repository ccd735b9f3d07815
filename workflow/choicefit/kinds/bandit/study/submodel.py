"""A sub-model with every default and override applied."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Self

from choicefit.kinds.bandit.study.learner import DELTA_RULE, Learner, built_in
from choicefit.pooling.design import FreeParameter
from choicefit.study.priors import Prior, scaled
from choicefit.study.section import Section


class SubModel(Section):
    """Has no name, because a name does not change a fit. Keys follow the learner's order.

    An optional parameter that is in none of the three mappings is neutral.
    """

    priors: dict[str, Prior]
    """Of what is estimated. With `labels`, a varying alpha is alpha[stable] and so on."""
    fixed: dict[str, float]
    tied: dict[str, str] = {}
    """Each to a free parameter."""
    vary: dict[str, str] = {}
    """The column by which a free parameter differs."""
    labels: dict[str, list[str]] = {}
    """Of each such column, once the data have been read."""
    learner_name: str = DELTA_RULE
    written: Learner | None = None
    """A user's own learner."""

    @property
    def free(self) -> list[str]:
        return list(self.priors)

    @property
    def freed(self) -> list[str]:
        """The learner's parameters that are free, each once however many values it has."""
        return list(dict.fromkeys(map(parameter_of, self.priors)))

    @property
    def free_parameters(self) -> list[FreeParameter]:
        """As a pooled fit takes them."""
        columns = {name: self.vary.get(name, "") for name in self.freed}
        return [
            FreeParameter(name, self.priors[self.values_of(name)[0]], by, self.labels.get(by, ()))
            for name, by in columns.items()
        ]

    @property
    def features(self) -> list[str]:
        """What tells models apart: a parameter that is free, or one that varies by a column."""
        return [*self.freed, *(f"{name}[{column}]" for name, column in self.vary.items())]

    @property
    def learner(self) -> Learner:
        return self.written or built_in(self.learner_name)

    @property
    def in_use(self) -> list[str]:
        stated = {*self.freed, *self.fixed, *self.tied}
        return [name for name in self.learner.by_name if name in stated]

    @property
    def settings(self) -> dict[str, str | float]:
        """For each of the learner's parameters: the free one that it equals, or its value."""
        settings: dict[str, str | float] = {}
        stated = {name: name for name in self.freed} | self.tied | self.fixed
        for name, parameter in self.learner.by_name.items():
            neutral = parameter.neutral
            default = settings[neutral] if isinstance(neutral, str) else neutral or 0
            settings[name] = stated.get(name, default)
        return settings

    @property
    def held(self) -> dict[str, str]:
        """In words, each tie or fixed value that is not neutral. These can add a mechanism too."""
        known = self.learner.by_name
        return {
            name: f"{name} = {setting if isinstance(setting, str) else format(setting, '.10g')}"
            for name, setting in (self.tied | self.fixed).items()
            if setting != known[name].neutral
        }

    def values_of(self, freed: str) -> list[str]:
        """The names in `free` that stand for this parameter."""
        return [name for name in self.priors if parameter_of(name) == freed]

    @property
    def theta_sources(self) -> list[str | float]:
        """The parameters under their first labels and then, with `vary`, all of `free`."""
        settings = self.settings.values()
        first = [self.values_of(each)[0] if isinstance(each, str) else each for each in settings]
        return [*first, *self.free] if self.vary else first

    def slots(self, label_numbers: Mapping[str, int]) -> list[int]:
        """Each parameter's place in theta, from 1, given each column's label, from 1."""
        slots, settings = [], self.settings.values()
        for place, setting in enumerate(settings, 1):
            if isinstance(setting, str) and setting in self.vary:
                name = self.values_of(setting)[label_numbers[self.vary[setting]] - 1]
                place = len(settings) + 1 + self.free.index(name)
            slots.append(place)
        return slots

    def theta(self, agents: Iterable[Mapping[str, float]]) -> list[list[float]]:
        """For each set of values of the free parameters."""
        sources = self.theta_sources
        return [
            [own[each] if isinstance(each, str) else each for each in sources] for own in agents
        ]

    def with_labels(self, labels: Mapping[str, Sequence[str]]) -> Self:
        priors: dict[str, Prior] = {}
        for name, prior in self.priors.items():
            if name in self.vary:
                priors |= {f"{name}[{label}]": prior for label in labels[self.vary[name]]}
            else:
                priors[name] = prior
        own = {column: list(labels[column]) for column in self.vary.values()}
        return self.model_copy(update={"priors": priors, "labels": own})

    def with_scaled_priors(self, factor: float) -> Self:
        parameters, priors = self.learner.by_name, {}
        for name, prior in self.priors.items():
            sharing = [
                each for each, source in self.settings.items() if source == parameter_of(name)
            ]
            lowers, uppers = zip(*(parameters[each].bounds for each in sharing), strict=True)
            priors[name] = scaled(prior, factor, max(lowers), min(uppers))
        return self.model_copy(update={"priors": priors})


def parameter_of(name: str) -> str:
    """alpha, of alpha[stable]."""
    return name.partition("[")[0]


def shown_features(models: Mapping[str, SubModel]) -> list[str]:
    """Those that tell models apart, and always the three of the paper's table."""
    everyone = models.values()
    features = dict.fromkeys(name for model in everyone for name in model.features)
    shown = {name for name in features if name not in ("alpha", "beta")}
    shown |= {name for name in features for model in everyone if name not in model.features}
    if delta_rules := [model for model in everyone if model.learner_name == DELTA_RULE]:
        shown |= {"q_init", "tau", "alpha_f"}
        shown |= {name for name in ("alpha", "beta") for m in delta_rules if name not in m.freed}
    order = dict.fromkeys(name for model in everyone for name in model.learner.by_name)
    return [name for name in order | features if name in shown]
