"""The models that a study can ask for by name: see stan/named_models.yaml."""

from functools import cache

from choicefit.kinds.bandit.study.learner import built_in
from choicefit.kinds.bandit.study.schema import Model, StudyFile
from choicefit.stan.build import SOURCES
from choicefit.study.yaml_file import read_keys
from choicefit.words import suggestion


class NamedModel(Model):
    """Its fixed values are in the data's own units."""

    theirs: dict[str, str] = {}
    """The source's name for each parameter that we call something else."""
    note: str = ""


@cache
def named_models() -> dict[str, NamedModel]:
    entries = read_keys(SOURCES / "named_models.yaml").items()
    return {name: NamedModel(name=name, **keys) for name, keys in entries}


def with_named_models(study: StudyFile) -> tuple[StudyFile, list[str]]:
    """With each entry that is `like` one written out, and the problems."""
    models, problems = [], []
    for place, entry in enumerate(study.models, 1):
        named = named_models().get(entry.like or "")
        if entry.like and not named:
            advice = suggestion(entry.like, named_models())
            problems.append(f'models[{place}]: "{entry.like}" is not a named model. {advice}')
        elif named and (
            named.learner in study.learners
            or entry.learner not in (named.learner, Model.model_fields["learner"].default)
        ):
            problems.append(
                f"models[{place}]: {named.name} needs the built-in learner {named.learner}."
            )
        models.append(_changed(named, entry, study) if named else entry)
    return study.model_copy(update={"models": models}), problems


def _changed(named: NamedModel, entry: Model, study: StudyFile) -> Model:
    """The entry's keys come first, and then the study's priors, and then the named model's."""
    switched = [name for item in entry.every_subset_of for name in item]
    settled = {*entry.free, *entry.fixed, *entry.tie}
    free = [*(name for name in named.free if name not in {*settled, *switched}), *entry.free]
    stated = {name for name, own in study.parameters.items() if own.prior}
    priors = {
        name: prior for name, prior in named.priors.items() if name in {*free, *switched} - stated
    }
    parameters, unit = built_in(named.learner).by_name, study.task.reward_unit
    fixed = {
        name: value / unit ** parameters[name].unit_power for name, value in named.fixed.items()
    }
    changes = {
        "learner": named.learner,
        "free": free,
        "fixed": {name: each for name, each in fixed.items() if name not in settled} | entry.fixed,
        "tie": {name: each for name, each in named.tie.items() if name not in settled} | entry.tie,
        "priors": priors | entry.priors,
    }
    return entry.model_copy(update=changes)
