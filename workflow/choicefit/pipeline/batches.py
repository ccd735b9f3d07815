"""Work out which fits are missing, and deal them into jobs."""

import math
import statistics
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

from choicefit.fitting.cost import Size, effort_factor
from choicefit.fitting.records import Record
from choicefit.pipeline.folders import STORE
from choicefit.pipeline.plan import KINDS, Plan, Stage
from choicefit.trials.dataset import Dataset

Errand = Literal["tempered", "posterior", "sensitivity", "recovery"]
Item = tuple[Any, ...]


@dataclass(frozen=True)
class Machine:
    workers: int
    is_cluster: bool = False

    def job_count(self, seconds: float) -> int:
        """As many as keep every worker busy to the end. A job spends 1 to 30 s on starting."""
        shortest, longest = (60, 600) if self.is_cluster else (1, 90)
        rounds = math.ceil(seconds / (longest * self.workers))
        return min(rounds * self.workers, math.ceil(seconds / shortest))


class Batch(Record):
    seconds: float
    megabytes: int
    items: list[Item]

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.model_validate_json(path.read_bytes())


@dataclass(frozen=True)
class Workload:
    """Each errand is a mapping from its items to their seconds."""

    plan: Plan
    dataset: Dataset

    @cached_property
    def tempered(self) -> dict[Item, float]:
        """Each missing fit, by participant and model."""
        pairs = missing_fits(self.plan, "tempered", self._fitted, list(self.plan.models))
        return {(who, model): self._seconds(who, model) for who, model in pairs}

    @cached_property
    def posterior(self) -> dict[Item, float]:
        """By participant. The winner is not known yet, so the largest model stands in."""
        largest = max(self.plan.models, key=lambda name: len(self.plan.models[name].free))
        models = posterior_models(self.plan, largest)
        return {(who,): sum(self._seconds(who, name) for name in models) for who in self._fitted}

    @cached_property
    def sensitivity(self) -> dict[Item, float]:
        """By participant, model and how the priors are scaled."""
        return {
            (who, model, priors): self._seconds(who, model)
            for priors in self.plan.prior_factors
            for who in self._fitted
            for model in self.plan.models
        }

    @cached_property
    def recovery(self) -> dict[Item, float]:
        """By the model that makes a simulated person, and their number."""
        models, sample = self.plan.recovered_models, list(self.plan.participants)[:100]
        each = {
            name: statistics.fmean(self._seconds(who, name) for who in sample) for name in models
        }
        return {
            (name, number): sum(each.values()) + each[name]
            for number in range(self.plan.study.recovery.people)
            for name in models
        }

    def seconds(self, errand: Errand) -> Mapping[Item, float]:
        found: Mapping[Item, float] = getattr(self, errand)
        return found

    def fit_count(self, errand: Errand) -> int:
        each = len(self.plan.recovered_models) + 1 if errand == "recovery" else 1
        return each * len(self.seconds(errand))

    def batches(self, errand: Errand, machine: Machine) -> list[Batch]:
        """Of equal length."""
        seconds = self.seconds(errand)
        count = min(machine.job_count(sum(seconds.values())), len(seconds))
        job_of = {}
        for rank, item in enumerate(sorted(seconds, key=lambda item: -seconds[item])):
            lap, seat = divmod(rank, count)
            job_of[item] = count - 1 - seat if lap % 2 else seat
        jobs: list[list[Item]] = [[] for _ in range(count)]
        for item in seconds:  # in the original order, so that progress is even
            jobs[job_of[item]].append(item)
        megabytes = max(size.megabytes for size in self._sizes.values())
        return [
            Batch(seconds=sum(map(seconds.__getitem__, job)), megabytes=megabytes, items=job)
            for job in jobs
        ]

    @property
    def _fitted(self) -> list[str]:
        return list(self.plan.participants) if self.plan.study.data else []

    @cached_property
    def _sizes(self) -> dict[str, Size]:
        is_played = bool(self.plan.study.data)
        return {who: Size.of(each, is_played) for who, each in self.dataset.participants.items()}

    def _seconds(self, who: str, model: str) -> float:
        factor = effort_factor(self.plan.study.fitting)
        return factor * self._sizes[who].seconds(self.plan.models[model])


def missing_fits(
    plan: Plan, stage: Stage, people: list[str], models: list[str]
) -> list[tuple[str, str]]:
    keeps = {
        name: plan.study.fitting.keep_draws and bool(plan.models[name].free) for name in models
    }
    return [
        (who, model)
        for who in people
        for model in models
        if not STORE.is_finished(plan.key(stage, who, model), KINDS[stage], keeps[model])
    ]


def posterior_models(plan: Plan, winner: str | None) -> list[str]:
    asked = plan.study.fitting.posterior
    named = asked if isinstance(asked, list) else []
    return [model for model in plan.models if asked == "all" or model in (winner, *named)]
