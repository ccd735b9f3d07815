"""What `check` prints: the study as it was understood, before any fit."""

import numpy as np

from choicefit.pipeline.batches import Workload
from choicefit.report.text import bullets, counted, page, title
from choicefit.study.submodel import SubModel


def overview(workload: Workload, cores: int) -> str:
    plan = workload.plan
    models = [_model(name, model) for name, model in plan.models.items()]
    return page(
        [
            title(plan.study),
            "Trials\n" + bullets(_facts(workload)),
            "Models, in units of reward / reward_unit\n" + "\n".join(models),
            _time(workload, cores),
        ]
    )


def _facts(workload: Workload) -> list[str]:
    dataset, task = workload.dataset, workload.plan.study.task
    everyone = list(dataset.participants.values())
    scored = [trials.n_scored for trials in everyone]
    rewards = np.concatenate([trials.reward for trials in everyone])
    chosen = np.unique(np.concatenate([trials.choice for trials in everyone]))
    blocks = sum(int((trials.step == 1).sum()) for trials in everyone)
    arms = task.arms if len(task.arms) <= 10 else [*task.arms[:2], "...", task.arms[-1]]
    return [
        f"{counted(len(everyone), 'participant')} from {counted(len(dataset.files), 'file')}, "
        f"and {len(dataset.excluded):,} left out",
        f"{counted(sum(scored), 'scored trial')} ({min(scored):,} to {max(scored):,} a person), "
        f"{len(rewards) - sum(scored):,} forced and {dataset.missed_trials:,} missed",
        f"learning starts afresh in each of {counted(blocks, 'block')}"
        if task.reset_between_blocks
        else "learning runs on through all of a person's trials",
        f"{len(task.arms):,} arms ({', '.join(arms)}), of which {len(chosen):,} were ever chosen",
        f"rewards from {rewards.min() * task.reward_unit:g} to {rewards.max() * task.reward_unit:g}"
        f", or {rewards.min():.3g} to {rewards.max():.3g} in units of {task.reward_unit:g}",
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
        return f"All {total:,} fits are stored already."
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
