"""What `check` prints: the study as it was understood, before any fit."""

from collections import Counter

import numpy as np

from choicefit.arrays import Floats
from choicefit.kinds.bandit.study.learner import DELTA_RULE
from choicefit.kinds.bandit.study.simulating import Payoffs
from choicefit.kinds.bandit.study.submodel import SubModel
from choicefit.kinds.bandit.workload import BatchKind, Workload
from choicefit.pooling.design import Covariate
from choicefit.report.text import aligned, bullets, page, title
from choicefit.study.labels import label_key
from choicefit.words import counted, listed

_POOLED_WITH: dict[BatchKind, BatchKind] = {
    "recovery": "pooled_recovery",
    "sensitivity": "pooled_sensitivity",
}


def overview(workload: Workload, cores: int) -> str:
    plan = workload.plan
    models = [_model(name, model) for name, model in plan.models.items()]
    return page(
        [
            what_was_read(workload),
            f"Some trials\n{aligned(seen)}" if (seen := workload.dataset.preview) else "",
            "Models, in units of reward / reward_unit\n" + "\n".join(models),
            _time(workload, cores),
        ]
    )


def what_was_read(workload: Workload) -> str:
    study, task = workload.plan.study, workload.plan.study.task
    planned = (
        f"no data: {counted(task.blocks, 'block')} of {task.trials} trials on {len(task.arms)} arms"
    )
    facts = _facts(workload) if study.data else [planned]
    if task.payoffs and (world := workload.dataset.world):
        facts.append(_payoffs(task.payoffs, world.lotteries.means))
    elif about := workload.dataset.about_world:
        facts.append(f"payoffs: {about}")
    return page([f"{title(study)}\n{bullets(facts)}"])


def _facts(workload: Workload) -> list[str]:
    dataset, task = workload.dataset, workload.plan.study.task
    everyone = list(dataset.participants.values())
    scored = [trials.n_scored for trials in everyone]
    rewards = np.concatenate([trials.reward for trials in everyone])
    paid = rewards[everyone[0].stages - 1 :: everyone[0].stages]  # a first choice pays nothing
    low, high = np.nanmin(paid), np.nanmax(paid)
    chosen = np.unique(np.concatenate([trials.choice for trials in everyone]))
    blocks = sum(int((trials.step == 1).sum()) for trials in everyone)
    ids = list({workload.plan.id_of(who): None for who in dataset.participants})
    each = "a person and condition" if dataset.identities else "a person"
    spellings = Counter(map(label_key, ids))
    alike = [who for who in ids if spellings[label_key(who)] > 1]
    sizes = Counter(
        dataset.identities[who][1] for who in dataset.participants if dataset.identities
    )
    conditions = listed([f"{name} ({counted(n, 'participant')})" for name, n in sizes.items()], 12)
    facts = [
        f"{counted(len(ids), 'participant')} from {counted(len(dataset.files), 'file')}, "
        f"and {len(dataset.excluded):,} left out",
        f"ids: {listed(ids)}",
    ]
    if alike:
        facts.append(f"ids that look alike are different people: {listed(alike)}")
    if sizes:
        facts.append(f"conditions: {conditions}")
    facts += map(_covariate, dataset.covariates)
    if dataset.strangers:
        facts.append(f"ids in the covariates that match nobody: {listed(dataset.strangers, 20)}")
    if not workload.plan.design:
        facts.append(f"not pooled: {workload.plan.study.pooling_needs}")
    if everyone[0].offered.size:
        facts.append("only some arms are on offer on a trial")
    for column, labels in dataset.labels.items():
        facts.append(
            f"the labels of {column}, in the order of their numbers from 1: {listed(labels, 12)}"
        )
    if shown := sum(int((~np.isnan(trials.forgone)).sum()) for trials in everyone):
        is_used = any(map(_learns_from_forgone, workload.plan.models.values()))
        unused = "" if is_used else ", from which no model learns: see alpha_forgone"
        facts.append(f"{counted(shown, 'trial')} with a forgone outcome{unused}")
    if silent := int(np.isnan(rewards).sum()):
        facts.append(f"{counted(silent, 'trial')} without feedback")
    unit = task.reward_unit
    in_units = f", or {low:.3g} to {high:.3g} in units of {unit:g}" if unit != 1 else ""
    return [
        *facts,
        f"columns ignored: {listed(dataset.ignored_columns, 20) or 'none'}",
        f"{counted(sum(scored), 'scored trial' if everyone[0].stages == 1 else 'scored choice')} "
        f"({min(scored):,} to {max(scored):,} {each}), "
        f"{len(rewards) - sum(scored):,} forced and {dataset.missed_trials:,} missed",
        f"learning starts afresh in each block ({blocks / len(everyone):.3g} {each})"
        if task.reset_between_blocks
        else f"learning runs on through all the trials of {each}",
        f"{len(task.arms):,} arms ({task.arms_in_brief}), of which {len(chosen):,} were chosen",
        f"rewards from {low * unit:g} to {high * unit:g}{in_units}",
    ]


def _learns_from_forgone(model: SubModel) -> bool:
    rates = [name for name, each in model.learner.by_name.items() if each.needs == "forgone"]
    return any(map(model.settings.get, rates)) if rates else "forgone" in model.learner.text


def _covariate(covariate: Covariate) -> str:
    values = list(covariate.values.values())
    if not covariate.labels:
        ends = f"{min(values):g} to {max(values):g}"
        return (
            f"covariate {covariate.name}: {ends}; an effect is that of going "
            f"{covariate.steps[0].in_words}"
        )
    sizes = [f"{label} ({values.count(at):,})" for at, label in enumerate(covariate.labels)]
    return f"covariate {covariate.name}: {', '.join(sizes)}, compared with the first"


def _payoffs(payoffs: Payoffs, means: Floats) -> str:
    ends = np.array([np.nanmin(means), np.nanmax(means)])
    noise = f"with normal noise of sd {payoffs.sd or 0:g}"
    if payoffs.noise == "bernoulli":
        low, high = payoffs.outcomes
        chances = (ends - low) / (high - low)
        noise = (
            f"so {high:g} comes {chances[0]:.0%} to {chances[1]:.0%} of the time, and "
            f"otherwise {low:g}"
        )
    return f"payoffs: means from {ends[0]:g} to {ends[1]:g}, {noise}"


def _model(name: str, model: SubModel) -> str:
    lines = [] if model.learner_name == DELTA_RULE else [f"learner: {model.learner_name}"]
    lines += [f"{parameter} ~ {prior}" for parameter, prior in model.priors.items()]
    lines += [f"{parameter} = {source}" for parameter, source in model.tied.items()]
    if model.fixed:
        lines.append(
            ", ".join(f"{parameter} = {value:g}" for parameter, value in model.fixed.items())
        )
    return f"  {name}: " + f"\n    {' ' * len(name)}".join(lines)


def _time(workload: Workload, cores: int) -> str:
    plan = workload.plan
    total, lines = len(plan.participants) * len(plan.models), []
    if workload.tempered:
        share = len(workload.tempered) / total
        seconds = sum(workload.tempered.values()) + share * sum(workload.posterior.values())
        seconds += sum(workload.pooled.values())
        to_do = f"{len(workload.tempered):,} of {total:,} fits are still to do"
        lines.append(f"{to_do}: {_roughly(seconds, cores)}.")
    elif plan.study.data:
        lines.append(f"All {total:,} fits for WBIC are stored already.")
    if workload.dataset.world:
        lines.append(time_for("recovery", workload, cores))
    return "\n".join(lines)


def time_for(kind: BatchKind, workload: Workload, cores: int) -> str:
    seconds = sum(workload.seconds(kind).values())
    if kind in _POOLED_WITH:
        seconds += sum(workload.seconds(_POOLED_WITH[kind]).values())
    length = _roughly(seconds, cores)
    return (
        f"The target {kind} makes {workload.fit_count(kind):,} fits: {length}, if none is stored."
    )


def _roughly(seconds: float, cores: int) -> str:
    minutes = seconds / cores / 60
    length = (
        f"{minutes / 60:.1f} hours" if minutes > 120 else counted(max(round(minutes), 1), "minute")
    )
    return f"roughly {length} on {counted(cores, 'core')}"
