"""What `check` prints: the study as it was understood, before any fit."""

from collections import Counter

import numpy as np

from choicefit.pipeline.batches import Workload
from choicefit.report.text import bullets, page, title
from choicefit.study.labels import label_key
from choicefit.study.submodel import SubModel
from choicefit.words import counted, listed


def overview(workload: Workload, cores: int) -> str:
    plan = workload.plan
    models = [_model(name, model) for name, model in plan.models.items()]
    return page(
        [
            what_was_read(workload),
            "Models, in units of reward / reward_unit\n" + "\n".join(models),
            _time(workload, cores),
        ]
    )


def what_was_read(workload: Workload) -> str:
    return page([f"{title(workload.plan.study)}\n{bullets(_facts(workload))}"])


def _facts(workload: Workload) -> list[str]:
    dataset, task = workload.dataset, workload.plan.study.task
    everyone = list(dataset.participants.values())
    scored = [trials.n_scored for trials in everyone]
    rewards = np.concatenate([trials.reward for trials in everyone])
    low, high = rewards.min(), rewards.max()
    chosen = np.unique(np.concatenate([trials.choice for trials in everyone]))
    blocks = sum(int((trials.step == 1).sum()) for trials in everyone)
    spellings = Counter(map(label_key, dataset.participants))
    alike = [who for who in dataset.participants if spellings[label_key(who)] > 1]
    return [
        f"{counted(len(everyone), 'participant')} from {counted(len(dataset.files), 'file')}, "
        f"and {len(dataset.excluded):,} left out",
        f"ids: {listed(list(dataset.participants))}",
        *[f"ids that look alike are different people: {listed(alike)}"] * bool(alike),
        f"columns ignored: {listed(dataset.ignored_columns, 20) or 'none'}",
        f"{counted(sum(scored), 'scored trial')} ({min(scored):,} to {max(scored):,} a person), "
        f"{len(rewards) - sum(scored):,} forced and {dataset.missed_trials:,} missed",
        f"learning starts afresh in each block ({blocks / len(everyone):.3g} a person)"
        if task.reset_between_blocks
        else "learning runs on through all of a person's trials",
        f"{len(task.arms):,} arms ({task.arms_in_brief}), of which {len(chosen):,} were chosen",
        f"rewards from {low * task.reward_unit:g} to {high * task.reward_unit:g}, "
        f"or {low:.3g} to {high:.3g} in units of {task.reward_unit:g}",
    ]


def _model(name: str, model: SubModel) -> str:
    lines = [f"{parameter} ~ {prior}" for parameter, prior in model.priors.items()]
    if model.fixed:
        lines.append(
            ", ".join(f"{parameter} = {value:g}" for parameter, value in model.fixed.items())
        )
    return f"  {name}: " + f"\n    {' ' * len(name)}".join(lines)


def _time(workload: Workload, cores: int) -> str:
    total = len(workload.plan.participants) * len(workload.plan.models)
    if not workload.tempered:
        return f"All {total:,} fits for WBIC are stored already."
    share = len(workload.tempered) / total
    minutes = (
        (sum(workload.tempered.values()) + share * sum(workload.posterior.values())) / cores / 60
    )
    length = (
        f"{minutes / 60:.1f} hours" if minutes > 120 else counted(max(round(minutes), 1), "minute")
    )
    return (
        f"{len(workload.tempered):,} of {total:,} fits are still to do: "
        f"roughly {length} on {counted(cores, 'core')}."
    )
