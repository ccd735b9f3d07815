"""The simulated studies of recovery.power, and their table. Each is simulated again at need."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import pandas as pd

from choicefit.jobs.work import Work
from choicefit.kinds.bandit.inputs import Inputs
from choicefit.kinds.bandit.jobs.playing import design_of
from choicefit.kinds.bandit.jobs.stored import pooled_fits, stored_fit
from choicefit.kinds.bandit.plan import Pool, digested
from choicefit.kinds.bandit.simulation.power import Population, power_table
from choicefit.kinds.bandit.trials.trials import Trials
from choicefit.pooling.records import PooledFit
from choicefit.tables import write_table


@dataclass(frozen=True)
class PowerStudies:
    inputs: Inputs
    model: str
    population: Population

    @classmethod
    def of(cls, inputs: Inputs) -> Self:
        plan, power = inputs.plan, inputs.plan.study.recovery.power
        assert power, "no run without it has these jobs"
        model = power.model_among(plan.models)
        fitted = next((each.fit.group for each in pooled_fits(plan, [model])), None)
        return cls(inputs, model, Population.of(plan.models[model], power, fitted))

    def simulated(self, size: int, number: int) -> tuple[Pool, dict[str, Trials]]:
        plan, tasks = self.inputs.plan, partial(design_of, self.inputs)
        seed = ["power", plan.study.seed, size, number]
        design, trials = self.population.study(size, seed, list(plan.participants), tasks)
        return plan.pool_of(digested(trials), design, self.model), trials


def tabulate_power(work: Work) -> None:
    studies, parts = PowerStudies.of(Inputs(work)), []
    power = studies.population.power
    for size in dict.fromkeys(power.people):
        pools = (studies.simulated(size, number)[0] for number in range(power.studies))
        fits = (stored_fit(pool.key, PooledFit).group for pool in pools)
        parts.append(power_table(studies.population, size, fits))
    table = pd.concat(parts)
    table.insert(0, "model", studies.model)
    write_table(work.results / "recovery_power.csv", table)
