"""Turn a study file's models into sub-models, checking them against the learner."""

import difflib
from collections.abc import Iterable, Iterator

from choicefit.study.labels import label_key
from choicefit.study.learner import PARAMETERS
from choicefit.study.priors import AnyPrior
from choicefit.study.schema import Model, ParameterDefaults, StudyFile
from choicefit.study.submodel import SubModel


def suggestion(word: str, options: Iterable[str]) -> str:
    options = list(options)
    if close := difflib.get_close_matches(word.casefold(), options, n=1):
        return f'Did you mean "{close[0]}"?'
    return f"Use one of: {', '.join(options)}."


def submodel(study: StudyFile, model: Model) -> SubModel:
    priors, fixed = {}, {}
    for name in PARAMETERS:
        if name in model.free:
            priors[name] = _prior(study, model, name)
        else:
            fixed[name] = _fixed_value(study, model, name)
    return SubModel.model_validate({"priors": priors, "fixed": fixed})


def study_problems(study: StudyFile) -> Iterator[str]:
    """What is wrong between keys that are each valid alone."""
    for name, defaults in study.parameters.items():
        key = f"parameters.{name}"
        if name not in PARAMETERS:
            yield _unknown_parameter(key, name)
        else:
            yield from _prior_problems(f"{key}.prior", name, defaults.prior)
            yield from _value_problems(f"{key}.fixed", name, defaults.fixed)
    names = [model.name for model in study.models]
    for place, model in enumerate(study.models):
        key = f"models[{place + 1}]"
        if model.name in names[:place]:
            yield f'{key}.name: "{model.name}" is repeated. Give each model its own name.'
        yield from _model_problems(key, study, model)
    if isinstance(study.fitting.posterior, list):
        for name in study.fitting.posterior:
            if name not in names:
                yield f'fitting.posterior: "{name}" is not a model. {suggestion(name, names)}'
    arms = {label_key(arm) for arm in study.task.arms}
    for code in study.data.missed:
        if label_key(code) in arms:
            yield f'data.missed: "{code}" is also an arm. Remove it here or from task.arms.'


def duplicate_models(study: StudyFile) -> Iterator[str]:
    """Two copies of one model would split its support."""
    first_name: dict[str, str] = {}
    for place, model in enumerate(study.models, 1):
        first = first_name.setdefault(submodel(study, model).model_dump_json(), model.name)
        if first != model.name:
            yield f'models[{place}]: "{model.name}" is the same model as "{first}". Remove one.'


def _prior(study: StudyFile, model: Model, name: str) -> AnyPrior | None:
    return model.priors.get(name, study.parameters.get(name, ParameterDefaults()).prior)


def _fixed_value(study: StudyFile, model: Model, name: str) -> float | None:
    value = model.fixed.get(name, study.parameters.get(name, ParameterDefaults()).fixed)
    return PARAMETERS[name].neutral if value is None else value


def _model_problems(key: str, study: StudyFile, model: Model) -> Iterator[str]:
    named = {"free": model.free, "fixed": list(model.fixed), "priors": list(model.priors)}
    unknown = [(part, name) for part in named for name in named[part] if name not in PARAMETERS]
    if unknown:
        yield from (_unknown_parameter(f"{key}.{part}", name) for part, name in unknown)
        return
    for name in PARAMETERS:
        yield from _prior_problems(f"{key}.priors.{name}", name, model.priors.get(name))
        yield from _value_problems(f"{key}.fixed.{name}", name, model.fixed.get(name))
        if model.free.count(name) > 1:
            yield f"{key}.free: {name} is listed twice."
        if name in model.free:
            if name in model.fixed:
                yield f"{key}.fixed.{name}: {name} is also free. Remove it from one of the two."
            if _prior(study, model, name) is None:
                yield f"parameters.{name}.prior: is needed, because a model frees {name}."
        else:
            if name in model.priors:
                yield f"{key}.priors.{name}: {name} is not free. Free it, or remove the prior."
            if _fixed_value(study, model, name) is None:
                yield f"parameters.{name}.fixed: is needed, because a model does not free {name}."


def _unknown_parameter(key: str, name: str) -> str:
    return f'{key}: "{name}" is not a parameter. {suggestion(name, PARAMETERS)}'


def _prior_problems(key: str, name: str, prior: AnyPrior | None) -> Iterator[str]:
    parameter = PARAMETERS[name]
    if prior and not parameter.lower <= prior.support[0] < prior.support[1] <= parameter.upper:
        yield (
            f"{key}: {prior} reaches outside the range of {name}, which is "
            f"{parameter.range_in_words}. Choose a prior that stays inside it."
        )


def _value_problems(key: str, name: str, value: float | None) -> Iterator[str]:
    parameter = PARAMETERS[name]
    if value is not None and not parameter.lower <= value <= parameter.upper:
        yield f"{key}: {value:g} is out of range. {name} must be {parameter.range_in_words}."
