"""Work out which fits are missing, and deal them into jobs."""

import statistics
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from choicefit.fitting.store import STORE
from choicefit.jobs.job import Job, Machine
from choicefit.kinds.bandit.cost import Size, effort_factor
from choicefit.kinds.bandit.plan import Plan
from choicefit.kinds.bandit.trials.dataset import Dataset

BatchKind = Literal[
    "peaks", "tempered", "pooled", "posterior",
    "sensitivity", "pooled_sensitivity", "recovery", "pooled_recovery", "power",
]  # fmt: skip
_SEARCH_SHARE, _POOLING_SHARE = 0.15, 0.25  # of the time of a person's tempered fit
_POOLED_PEOPLE_A_MEGABYTE = 8
Item = tuple[Any, ...]


@dataclass(frozen=True)
class Workload:
    """For each kind of batch, its items with their seconds."""

    plan: Plan
    dataset: Dataset

    @cached_property
    def peaks(self) -> dict[Item, float]:
        """The searches that missing pooled fits need, where no tempered fit will make them."""
        plan = self.plan
        return {
            (who, model): _SEARCH_SHARE * self._seconds(who, model)
            for (model,) in self.pooled
            for who in plan.participants
            if plan.models[model].free and not STORE.is_finished(plan.key("peaks", who, model))
        }

    @cached_property
    def tempered(self) -> dict[Item, float]:
        """Each missing fit, by participant and model."""
        plan = self.plan
        return {
            (who, model): self._seconds(who, model)
            for who in self._fitted
            for model in plan.models
            if not STORE.is_finished(plan.key("tempered", who, model), plan.keeps_draws(model))
        }

    @cached_property
    def pooled(self) -> dict[Item, float]:
        """Each missing fit, by model."""
        plan = self.plan
        return {
            (model,): seconds
            for (model,), seconds in self._every_pooled.items()
            if not STORE.is_finished(plan.pool(model).key, plan.keeps_draws(model))
        }

    @cached_property
    def posterior(self) -> dict[Item, float]:
        """By participant. The winner is not known yet, so the largest model stands in."""
        largest = max(self.plan.models, key=lambda name: len(self.plan.models[name].free))
        models = self.plan.posterior_models(largest)
        return {(who,): sum(self._seconds(who, name) for name in models) for who in self._fitted}

    @cached_property
    def sensitivity(self) -> dict[Item, float]:
        """By participant, model and how the priors are scaled."""
        return {
            (who, model, priors): self._seconds(who, model)
            for priors in self.plan.by_scaled_priors
            for who in self._fitted
            for model in self.plan.models
        }

    @cached_property
    def pooled_sensitivity(self) -> dict[Item, float]:
        return {
            (*item, priors): seconds
            for priors in self.plan.by_scaled_priors
            for item, seconds in self._every_pooled.items()
        }

    @cached_property
    def recovery(self) -> dict[Item, float]:
        """By the model that makes a simulated person, and their number."""
        each = self._typical_seconds
        return {
            (name, number): sum(each.values()) + each[name]
            for number in range(self.plan.study.recovery.people)
            for name in each
        }

    @cached_property
    def pooled_recovery(self) -> dict[Item, float]:
        """By the model that makes the simulated people, and the model fitted."""
        each, people = self._typical_seconds, self.plan.study.recovery.people
        return {
            (true, name): _POOLING_SHARE * people * each[name] for true in each for name in each
        }

    @cached_property
    def power(self) -> dict[Item, float]:
        """By a simulated study's size and number."""
        if not (power := self.plan.study.recovery.power):
            return {}
        model = power.model_among(self.plan.models)
        each = (_SEARCH_SHARE + _POOLING_SHARE) * self._mean_seconds(model)
        visits = 2 if power.design == "visits" else 1
        return {(n, at): visits * n * each for n in power.people for at in range(power.studies)}

    def seconds(self, kind: BatchKind) -> Mapping[Item, float]:
        found: Mapping[Item, float] = getattr(self, kind)
        return found

    def fit_count(self, kind: BatchKind) -> int:
        return self._fits_per_item(kind) * len(self.seconds(kind))

    def batches(self, kind: BatchKind, machine: Machine, needs: list[str]) -> list[Job]:
        seconds, per_item = self.seconds(kind), self._fits_per_item(kind)
        megabytes = max(size.megabytes for size in self._sizes.values())
        if kind.startswith(("pooled", "power")):
            sizes = [size for size, _ in self.power]
            people = max(len(self.plan.participants), self.plan.study.recovery.people, *sizes)
            megabytes += people // _POOLED_PEOPLE_A_MEGABYTE
        return [
            Job(
                f"{kind}-{number}",
                f"choicefit.kinds.bandit.jobs.batches:fit_{kind}",
                needs,
                arguments=[items],
                fits=per_item * len(items),
                seconds=sum(seconds[item] for item in items),
                megabytes=megabytes,
            )
            for number, items in enumerate(machine.batches(seconds), 1)
        ]

    def _fits_per_item(self, kind: BatchKind) -> int:
        """A person's posterior fits count as one, as their number depends on the winner."""
        return len(self.plan.recovered_models) + 1 if kind == "recovery" else 1

    @cached_property
    def _every_pooled(self) -> dict[Item, float]:
        return {
            (model,): _POOLING_SHARE * sum(self._seconds(who, model) for who in self._fitted)
            for model in self.plan.pooled_models
        }

    @cached_property
    def _typical_seconds(self) -> dict[str, float]:
        """Of one fit of each model in recovery."""
        return {name: self._mean_seconds(name) for name in self.plan.recovered_models}

    def _mean_seconds(self, model: str) -> float:
        return statistics.fmean(self._seconds(who, model) for who in [*self._sizes][:100])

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
