"""Work out which fits are missing, and deal them into jobs."""

import math
from dataclasses import dataclass
from functools import cached_property

from choicefit.fitting.cost import arms_in_play, seconds_per_fit
from choicefit.pipeline.folders import STORE
from choicefit.pipeline.plan import KINDS, Plan, Stage
from choicefit.trials.dataset import Dataset

_LONGEST_JOB = 90  # seconds; a job spends about 1 on starting
_SHORTEST_JOB = 1


@dataclass(frozen=True)
class Workload:
    plan: Plan
    dataset: Dataset

    @cached_property
    def tempered(self) -> dict[tuple[str, str], float]:
        """Each missing fit, by participant and model, with its seconds."""
        pairs = missing_fits(
            self.plan, "tempered", list(self.plan.participants), list(self.plan.models)
        )
        return {(who, model): self._seconds(who, model) for who, model in pairs}

    @cached_property
    def posterior(self) -> dict[str, float]:
        """By participant. The winner is not known yet, so the largest model stands in."""
        models = posterior_models(self.plan, max(self.plan.models, key=self._size))
        return {who: sum(self._seconds(who, m) for m in models) for who in self.plan.participants}

    def _size(self, model: str) -> int:
        return len(self.plan.models[model].free)

    @cached_property
    def _arms(self) -> dict[str, float]:
        return {who: arms_in_play(trials) for who, trials in self.dataset.participants.items()}

    def _seconds(self, who: str, model: str) -> float:
        n_trials, effort = self.plan.participants[who].n_trials, self.plan.study.fitting
        return seconds_per_fit(n_trials, self._arms[who], self.plan.models[model], effort)


def missing_fits(
    plan: Plan, stage: Stage, people: list[str], models: list[str]
) -> list[tuple[str, str]]:
    keep_draws = plan.study.fitting.keep_draws
    return [
        (who, model)
        for who in people
        for model in models
        if not STORE.is_finished(plan.key(stage, who, model), KINDS[stage], keep_draws)
    ]


def posterior_models(plan: Plan, winner: str | None) -> list[str]:
    asked = plan.study.fitting.posterior
    named = asked if isinstance(asked, list) else []
    return [model for model in plan.models if asked == "all" or model in (winner, *named)]


def dealt[Item](seconds: dict[Item, float], cores: int) -> list[list[Item]]:
    """Jobs of equal length, as many as keep every core busy to the end."""
    total = sum(seconds.values())
    rounds = math.ceil(total / (_LONGEST_JOB * cores))
    count = min(rounds * cores, math.ceil(total / _SHORTEST_JOB), len(seconds))
    job_of = {}
    for rank, item in enumerate(sorted(seconds, key=lambda item: -seconds[item])):
        lap, seat = divmod(rank, count)
        job_of[item] = count - 1 - seat if lap % 2 else seat
    jobs: list[list[Item]] = [[] for _ in range(count)]
    for item in seconds:  # in the original order, so that progress is even
        jobs[job_of[item]].append(item)
    return jobs
