"""The methods section's account of the task and the models: enough to write each likelihood."""

from collections.abc import Iterator, Mapping

from choicefit.kinds.bandit.plan import Plan
from choicefit.kinds.bandit.study.learner import DELTA_RULE
from choicefit.kinds.bandit.study.schema import StudyFile
from choicefit.kinds.bandit.study.submodel import SubModel
from choicefit.report.document import Block, Lines, Table
from choicefit.words import counted, listed

_CHOICE_RULE = {
    "": "P(k) = exp(U(k)) / the sum of exp(U) over the arms on offer",
    "kappa": "Before that, U(k) += kappa C(k). C starts at 0, and after each choice every "
    "C(k) += alpha_c ([k = a] - C(k)).",
    "lapse": "Then P(k) = (1 - lapse) P(k) + lapse / the number of arms on offer.",
}


def model_methods(plan: Plan) -> Iterator[Block]:
    yield " ".join(_task(plan))
    by_learner: dict[str, dict[str, SubModel]] = {}
    for name, model in plan.models.items():
        by_learner.setdefault(model.learner_name, {})[name] = model
    for name, models in by_learner.items():
        learner = next(iter(models.values())).learner
        yield f"{listed(list(models), 12)} used {learner.description or f'the learner {name}'}."
        in_use = {each for model in models.values() for each in model.in_use}
        rule = [line for needs, line in _CHOICE_RULE.items() if not needs or needs in in_use]
        yield Lines([*(learner.equations or learner.text.splitlines()), *rule])
        yield _parameters(plan, models)
        frees = [
            f"{each} freed {', '.join(model.free) or 'nothing'}" for each, model in models.items()
        ]
        yield f"Model {'; '.join(frees)}."


def _task(plan: Plan) -> Iterator[str]:
    task, data, counts = plan.study.task, plan.study.data, plan.trial_counts
    cues = plan.labels.get("cue", [])
    yield (
        f"We fitted {counted(len(plan.models), 'model')} of a task with {len(task.arms):,} arms "
        f"({task.arms_in_brief}, in that order)."
    )
    yield "Below, a is the chosen arm, r its reward, and U(k) the utility of arm k."
    if task.reward_unit != 1:
        yield f"Rewards were divided by {task.reward_unit:g} throughout."
    if plan.stages == 2:
        yield (
            f"Each trial had a first choice, which led to one of the states {', '.join(cues[1:])}, "
            "and then a second choice, which was rewarded. Both were scored."
        )
    elif cues:
        yield (
            f"Each trial had one of {counted(len(cues), 'cue')}, and each cue had its own values, "
            "counts and trial numbers."
        )
    if data and data.columns.offered:
        yield "Only some arms were on offer on a trial."
    if task.reset_between_blocks:
        yield "Learning started afresh in each block."
    elif task.reset_between_blocks is False:
        yield "Learning carried on across blocks."
    if missed := counts.get("missed"):
        trials = counted(missed, "trial")
        yield f"We skipped {trials} with a missed choice, as if they had not happened."
    if forced := counts.get("forced"):
        yield f"We did not score {counted(forced, 'forced choice')}, but they were learnt from."
    if counts.get("no feedback"):
        yield "Choices without feedback were scored, and nothing was learnt from them."
    by_delta_rule = [each for each in plan.models.values() if each.learner_name == DELTA_RULE]
    if any(model.settings["tau"] != 0 for model in by_delta_rule):
        yield f"The offset of an arm's count was {task.count_offset:g}."


def _parameters(plan: Plan, models: Mapping[str, SubModel]) -> Table:
    """With every parameter that the equations name."""
    learner, rows = next(iter(models.values())).learner, []
    in_use = {each for model in models.values() for each in model.in_use}
    shown = (
        {each.name for each in learner.parameters}
        | in_use
        | ({"alpha_c"} if "kappa" in in_use else set())
    )
    for name in filter(shown.__contains__, learner.by_name):
        parameter, priors, values = learner.by_name[name], {}, {}
        for each, model in models.items():
            if name in model.freed:
                by = f", for each {model.vary[name]}" if name in model.vary else ""
                priors[each] = f"{model.priors[model.values_of(name)[0]]}{by}"
            else:
                setting = model.settings[name]
                values[each] = (
                    f"equals {setting}" if isinstance(setting, str) else f"{setting:.10g}"
                )
        origin = _origin(name, plan.study, models)
        source = f" ({parameter.source})" if parameter.source and name in in_use else ""
        rows.append(
            [
                name,
                f"{parameter.meaning}{source}. {origin}".strip(". "),
                _by_model(priors),
                _by_model(values),
            ]
        )
    headings = ["parameter", "meaning", "prior where free", "otherwise"]
    return Table(
        "",
        {heading: [row[at] for row in rows] for at, heading in enumerate(headings)},
        "The parameters.",
    )


def _origin(name: str, study: StudyFile, models: Mapping[str, SubModel]) -> str:
    """The study's source is credited only with what it gave, and the models then used."""
    if not ((stated := study.parameters.get(name)) and stated.source):
        return ""
    priors = [own.priors[own.values_of(name)[0]] for own in models.values() if name in own.freed]
    values = [own.fixed[name] for own in models.values() if name in own.fixed]
    given = [f"The prior {stated.prior}"] if stated.prior in priors else []
    given += [f"the value {stated.fixed:.10g}"] if stated.fixed in values else []
    words = " and ".join(given)
    return f"{words[0].upper()}{words[1:]} came from {stated.source}." if given else ""


def _by_model(settings: Mapping[str, str]) -> str:
    """The models are named where they differ."""
    variants = {
        each: [name for name in settings if settings[name] == each] for each in settings.values()
    }
    return "; ".join(
        f"{each} in {listed(names, 12)}" if len(variants) > 1 else each
        for each, names in variants.items()
    )
