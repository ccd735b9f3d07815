"""A study file's whole list of models, and what is wrong between keys that are valid alone."""

from collections.abc import Iterator
from pathlib import Path

from choicefit.kinds.bandit.study.factorial import expanded
from choicefit.kinds.bandit.study.learner import DELTA_RULE, Learner, built_in, built_in_names
from choicefit.kinds.bandit.study.named import named_models, with_named_models
from choicefit.kinds.bandit.study.resolve import Resolver, canonical_form
from choicefit.kinds.bandit.study.schema import StudyFile
from choicefit.kinds.bandit.study.submodel import SubModel
from choicefit.limits import MAX_MODELS
from choicefit.study.labels import folded, label_key
from choicefit.words import suggestion


def resolved_models(study: StudyFile) -> tuple[dict[str, SubModel], list[str]]:
    """The models by name, or the problems."""
    if (count := sum(2 ** len(entry.every_subset_of) for entry in study.models)) > MAX_MODELS:
        return {}, [f"models: expands to {count:,} models, but there can be at most {MAX_MODELS}."]
    study, problems = with_named_models(study)
    if problems:
        return {}, problems
    written, problems = _written_learners(study)
    if problems := problems or list(_unknown_learners(study)):
        return {}, problems
    resolvers = [
        Resolver(f"models[{place}]", model, study, written.get(model.learner))
        for place, entry in enumerate(study.models, 1)
        for model in expanded(entry)
    ]
    problems += _name_problems(study, resolvers)
    problems += _priors_by_other_names(study, resolvers)
    problems += _column_problems(study, resolvers)
    problems += [problem for resolver in resolvers for problem in resolver.problems()]
    if problems:
        return {}, list(dict.fromkeys(problems))
    models = {resolver.model.name: resolver.submodel() for resolver in resolvers}
    return models, [*_duplicates(resolvers, models), *_power_problems(study, models)]


def _written_learners(study: StudyFile) -> tuple[dict[str, Learner], list[str]]:
    written, problems = {}, []
    for name, own in study.learners.items():
        if name == DELTA_RULE:
            problems.append(f"learners.{name}: a built-in learner has this name. Rename yours.")
        try:
            text = Path(own.file).expanduser().read_text(encoding="utf-8-sig")
            written[name] = Learner(**dict(own), text=text)
        except OSError as error:
            problems.append(f"learners.{name}.file: {own.file}: {error.strerror}.")
        except UnicodeDecodeError:
            problems.append(f"learners.{name}.file: {own.file} is not UTF-8 text. Save it as such.")
    return written, problems


def _unknown_learners(study: StudyFile) -> Iterator[str]:
    known = [*built_in_names(), *study.learners]
    for place, entry in enumerate(study.models, 1):
        if entry.learner not in known:
            advice = suggestion(entry.learner, known)
            yield f'models[{place}].learner: "{entry.learner}" is not a learner. {advice}'
        elif "learner" not in entry.model_fields_set:
            is_named = entry.name in named_models() and not entry.free
            if entry.name in study.learners or is_named:
                meant = f"{'like' if is_named else 'learner'}: {entry.name}"
                yield f"models[{place}]: its name is only a label. Add {meant}, or rename it."


def _name_problems(study: StudyFile, resolvers: list[Resolver]) -> Iterator[str]:
    known = [name for learner in built_in_names() for name in built_in(learner).by_name]
    known += [each.name for own in study.learners.values() for each in own.parameters]
    for name in study.parameters:
        if name not in known:
            advice = suggestion(name, dict.fromkeys(known))
            yield f'parameters.{name}: "{name}" is not a parameter. {advice}'
    names: list[str] = []
    for resolver in resolvers:
        if (name := resolver.model.name) in names:
            yield f'{resolver.key}.name: "{name}" is repeated. Give each model its own name.'
        names.append(name)
    for key, asked in study.named_models.items():
        for name in asked:
            if name not in names:
                yield f'{key}: "{name}" is not a model. {suggestion(name, names)}'
    arms = {label_key(arm) for arm in study.task.arms}
    for title, picture in study.pictures.items():
        if picture.arm and label_key(picture.arm) not in arms:
            yield f'pictures.{title}.arm: "{picture.arm}" is not one of task.arms.'
        if "last_transition" in picture.by and not (study.data and study.data.columns.second):
            yield f"pictures.{title}.by: last_transition needs data.columns.second."
    for code in study.data.missed if study.data else []:
        if label_key(code) in arms:
            yield f'data.missed: "{code}" is also an arm. Remove it here or from task.arms.'


def _priors_by_other_names(study: StudyFile, resolvers: list[Resolver]) -> Iterator[str]:
    """The source's name for a parameter may be ours for another, whose prior nothing would use."""
    freed = {name for resolver in resolvers for name in resolver.model.free}
    idle = {name for name, own in study.parameters.items() if own.fixed is None} - freed
    for named in (named_models()[entry.like] for entry in study.models if entry.like):
        for ours, theirs in named.theirs.items():
            if theirs in idle - built_in(named.learner).by_name.keys() and ours in freed:
                yield (
                    f"parameters.{theirs}: no model frees it. In {named.name}, its name is {ours}. "
                    "Rename it if you meant that, and otherwise remove it."
                )


def _column_problems(study: StudyFile, resolvers: list[Resolver]) -> Iterator[str]:
    learners = [resolver.learner for resolver in resolvers] + list(study.learners.values())
    known_before = [*study.grouping_columns, *(name for own in learners for name in own.columns)]
    known_before += [column for entry in study.models for column in entry.vary.values()]
    outcomes = [name for own in learners for name in own.outcomes]
    if not study.data:
        return
    columns = study.data.columns
    keys = [*type(columns).model_fields, *known_before, *outcomes]
    for name in columns.further.keys() - set(keys):
        yield f"data.columns.{name}: unknown key. {suggestion(name, keys)}"
    data = study.data
    used = [*map(columns.header_of, [*columns.wanted, *known_before, *outcomes])]
    used += [
        *data.include_rows,
        *data.exclude_rows,
        *(study.covariates.columns if study.covariates else ()),
    ]
    if study.regressors and study.regressors.events:
        used += [header for _, header in study.regressors.events if isinstance(header, str)]
    for name, rule in reversed(data.derive.items()):
        if folded(name) not in map(folded, used):
            yield (
                f"data.derive.{name}: nothing uses it. Name it in data.columns, "
                "put it above the derived column that needs it, or remove it."
            )
        used += rule.sources
    if "cue" in known_before and "cue" not in columns.wanted:
        yield (
            "data.columns.cue: is needed, as vary, a picture or estimate_payoffs names the cue. "
            "If its labels are not separate bandits, call it something else, as in "
            "data.columns.phase: cue."
        )
    after = {
        columns.header_of(name).casefold() for name in ("choice", "reward", "forgone", *outcomes)
    }
    if columns.second:
        after |= {columns.second.cue.casefold(), columns.second.choice.casefold()}
        known_before = [name for name in known_before if name != "cue"]  # each step has its own
    for name in dict.fromkeys(["cue", *known_before] if columns.cue else known_before):
        if (header := columns.header_of(name)).casefold() in after:
            yield (
                f'data.columns.{name}: "{header}" holds the choice or one of its outcomes, so it '
                "cannot be known before the choice. Name another column."
            )


def _duplicates(resolvers: list[Resolver], models: dict[str, SubModel]) -> Iterator[str]:
    """Two copies of one model would split its support."""
    first_name: dict[str, str] = {}
    for resolver, (name, model) in zip(resolvers, models.items(), strict=True):
        if (first := first_name.setdefault(canonical_form(model), name)) != name:
            yield f'{resolver.key}: "{name}" is the same model as "{first}". Remove one.'


def _power_problems(study: StudyFile, models: dict[str, SubModel]) -> Iterator[str]:
    if not (power := study.recovery.power):
        return
    if not power.model and len(models) > 1:
        yield f"recovery.power.model: is required. {suggestion('', models)}"
        return
    model = models[power.model_among(models)]
    for key, values in {"effect": power.effect, "typical": power.typical, "sd": power.sd}.items():
        for name, value in values.items():
            if not (prior := model.priors.get(name)):
                advice = suggestion(name, model.free)
                yield f"recovery.power.{key}: the model does not free {name}. {advice}"
            elif key == "typical" and not prior.support[0] < value < prior.support[1]:
                yield f"recovery.power.typical.{name}: {value:g} is outside its prior, {prior}."
