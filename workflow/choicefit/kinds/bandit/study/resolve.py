"""Turn a study file's models into sub-models, checking them against their learners."""

from collections.abc import Iterator
from dataclasses import dataclass

from choicefit.kinds.bandit.study.learner import Learner, built_in, built_in_names
from choicefit.kinds.bandit.study.parameter import Parameter
from choicefit.kinds.bandit.study.schema import Model, ParameterDefaults, StudyFile
from choicefit.kinds.bandit.study.submodel import SubModel
from choicefit.study.priors import AnyPrior
from choicefit.words import suggestion


@dataclass(frozen=True)
class Resolver:
    """For one model, whose learner is known to exist. `key` is its place in the study file."""

    key: str
    model: Model
    study: StudyFile
    written: Learner | None

    @property
    def learner(self) -> Learner:
        return self.written or built_in(self.model.learner)

    def submodel(self) -> SubModel:
        """Once there are no problems."""
        priors, fixed, tied = {}, {}, {}
        for name, parameter in self.learner.by_name.items():
            setting, neutral = self._setting(name), parameter.neutral
            if setting == name:
                priors[name] = self._prior(name)
            elif parameter.optional and setting == (
                self._setting(neutral) if isinstance(neutral, str) else neutral
            ):
                continue
            elif isinstance(setting, str):
                tied[name] = setting
            else:
                fixed[name] = setting
        return SubModel.model_validate(
            {
                "priors": priors,
                "fixed": fixed,
                "tied": tied,
                "vary": {name: self.model.vary[name] for name in priors if name in self.model.vary},
                "learner_name": self.model.learner,
                "written": self.written,
            }
        )

    def problems(self) -> list[str]:
        for check in (self._unknown_names, self._conflicts, self._gaps, self._misfits, self._mute):
            if found := list(check()):
                return found
        return []

    def _defaults(self, name: str) -> ParameterDefaults:
        return self.study.parameters.get(name, ParameterDefaults())

    def _prior(self, name: str) -> AnyPrior | None:
        parameter = self.learner.by_name[name]
        stated = self.model.priors.get(name, self._defaults(name).prior)
        # Another prior than alpha's would itself make the two rates differ.
        shared = self._prior(parameter.neutral) if isinstance(parameter.neutral, str) else None
        return stated or shared or parameter.prior

    def _setting(self, name: str, depth: int = 0) -> str | float | None:
        """The free parameter that it equals, or its value. None if it has neither."""
        if name in self.model.free:
            return name
        stated = (self.model.tie.get(name), self.model.fixed.get(name), self._defaults(name).fixed)
        neutral = self.learner.by_name[name].neutral
        setting = next((each for each in stated if each is not None), neutral)
        if isinstance(setting, str):
            is_circle = depth > len(self.learner.by_name)
            return None if is_circle else self._setting(setting, depth + 1)
        return setting

    def _unknown_names(self) -> Iterator[str]:
        model, known = self.model, self.learner.by_name
        named = {
            "free": model.free,
            "fixed": model.fixed,
            "priors": model.priors,
            "vary": model.vary,
        }
        for part, names in (named | {"tie": [*model.tie, *model.tie.values()]}).items():
            for name in names:
                if name not in known:
                    owners = [each for each in built_in_names() if name in built_in(each).by_name]
                    fault = f'{self.key}.{part}: "{name}" is not a parameter'
                    if owners:
                        yield f"{fault} of {model.learner}. It belongs to learner: {owners[0]}."
                    else:
                        yield f"{fault}. {suggestion(name, known)}"

    def _conflicts(self) -> Iterator[str]:
        model, key = self.model, self.key
        for name, parameter in self.learner.by_name.items():
            if model.free.count(name) > 1:
                yield f"{key}.free: {name} is listed twice."
            if name in model.free and not parameter.can_be_free:
                yield f"{key}.free: {name} cannot be estimated. Give it a fixed value."
            for part, names in {"fixed": list(model.fixed), "tie": list(model.tie)}.items():
                if name in model.free and name in names:
                    yield (
                        f"{key}.{part}.{name}: {name} is also free. Remove it from one of the two."
                    )
            if name in model.fixed and name in model.tie:
                yield f"{key}.tie.{name}: {name} is also fixed. Remove it from one of the two."
            if name in model.priors and name not in model.free:
                yield f"{key}.priors.{name}: {name} is not free. Free it, or remove the prior."
            if name in model.vary and name not in model.free:
                yield f"{key}.vary.{name}: {name} is not free. Free it, or remove this."

    def _gaps(self) -> Iterator[str]:
        for name, parameter in self.learner.by_name.items():
            if name in self.model.free and self._prior(name) is None:
                yield f"parameters.{name}.prior: is needed, because a model frees {name}."
            elif self._setting(name) is None and name in self.model.tie:
                yield f"{self.key}.tie.{name}: leads to no parameter that is free or has a value."
            elif self._setting(name) is None and parameter.neutral is None:
                yield f"parameters.{name}.fixed: is needed, because a model does not free {name}."

    def _misfits(self) -> Iterator[str]:
        """Priors and values that reach outside a parameter's range."""
        model, key, parameters = self.model, self.key, self.learner.by_name
        for name, parameter in parameters.items():
            defaults = self._defaults(name)
            yield from _outside(f"parameters.{name}.prior", parameter, defaults.prior)
            yield from _outside(f"parameters.{name}.fixed", parameter, defaults.fixed)
            yield from _outside(f"{key}.priors.{name}", parameter, model.priors.get(name))
            yield from _outside(f"{key}.fixed.{name}", parameter, model.fixed.get(name))
        for name, other in model.tie.items():
            parameter, setting = parameters[name], self._setting(name)
            if parameter.unit_power != parameters[other].unit_power:
                yield f"{key}.tie.{name}: {name} and {other} are in different units."
            elif isinstance(setting, str) and not parameter.can_be_free:
                yield f"{key}.tie.{name}: {name} cannot be estimated. Give it a fixed value."
            else:
                shared = self._prior(setting) if isinstance(setting, str) else setting
                yield from _outside(f"{key}.tie.{name}", parameter, shared)

    def _mute(self) -> Iterator[str]:
        model = self.submodel()
        for name, cause in parameters_without_effect(model).items():
            if name in model.free:
                yield (
                    f"{self.key}: {name} cannot affect the likelihood while {cause}. Do not free "
                    "it, or free them together: [[a, b], c] pairs two in every_subset_of."
                )
                return


def parameters_without_effect(model: SubModel) -> dict[str, str]:
    """The parameters that cannot affect the likelihood, each with the cause."""
    settings, causes = model.settings, dict[str, str]()
    for case in model.learner.effectless:
        values = {
            n: settings[each] if isinstance(each, str) else each for n, each in case.when.items()
        }
        if values.items() <= settings.items():
            facts = [
                f"{n} is {each if isinstance(each, str) else f'{each:g}'}"
                for n, each in case.when.items()
            ]
            causes |= dict.fromkeys(case.parameters, " and ".join(facts))
    acting = [setting for name, setting in settings.items() if name not in causes]
    return {name: cause for name, cause in causes.items() if name not in acting}


def canonical_form(model: SubModel) -> str:
    """Equal for two statements of the same model, whichever of two tied parameters is free."""
    silent = parameters_without_effect(model)
    settings = {name: each for name, each in model.settings.items() if name not in silent}
    values = list(settings.values())
    return repr(
        [model.learner.text]
        + [
            (name, values.index(each), model.priors[each], model.vary.get(each))
            if isinstance(each, str)
            else (name, each + 0.0)
            for name, each in settings.items()
        ]
    )


def _outside(key: str, parameter: Parameter, stated: AnyPrior | float | None) -> Iterator[str]:
    name, (lower, upper) = parameter.name, parameter.bounds
    if isinstance(stated, int | float):
        if not parameter.allows(stated):
            yield f"{key}: {stated:g} is out of range. {name} must be {parameter.range_in_words}."
    elif stated and not lower <= stated.support[0] < stated.support[1] <= upper:
        yield (
            f"{key}: {stated} reaches outside the range of {name}, which is "
            f"{parameter.range_in_words}. Choose a prior that stays inside it."
        )
