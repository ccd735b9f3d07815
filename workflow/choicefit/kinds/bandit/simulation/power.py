"""Simulated studies with a planted effect, and how often the pooled fit finds it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from choicefit.arrays import Floats
from choicefit.files import digest
from choicefit.fitting.scale import constrained, unbounded, unbounded_quantiles
from choicefit.kinds.bandit.simulation.design import TaskDesign
from choicefit.kinds.bandit.study.simulating import Power
from choicefit.kinds.bandit.study.submodel import SubModel, parameter_of
from choicefit.kinds.bandit.trials.trials import Trials
from choicefit.pooling.design import Covariate, Design
from choicefit.pooling.records import PooledGroup


@dataclass(frozen=True)
class Population:
    """Arrays are by free parameter, on the unbounded scale."""

    model: SubModel
    power: Power
    typical: Floats
    sd: Floats
    effect: Floats

    @classmethod
    def of(cls, model: SubModel, power: Power, fitted: PooledGroup | None) -> "Population":
        rows = []
        for name, prior in model.priors.items():
            low, typical, high = unbounded_quantiles(prior, (0.16, 0.5, 0.84))
            sd = (high - low) / 4
            if fitted and fitted.status != "failed":
                typical = unbounded(prior, np.array(fitted.typical[name].median))
                sd = fitted.sd[name].median
            if (stated := power.typical.get(parameter_of(name))) is not None:
                typical = unbounded(prior, np.array(stated))
            sd = power.sd.get(parameter_of(name), sd)
            rows.append([typical, sd, sd * power.effect.get(parameter_of(name), 0)])
        return cls(model, power, *np.transpose(rows))

    def study(
        self, size: int, seed: object, tasks: Sequence[str], task_of: Callable[[str], TaskDesign]
    ) -> tuple[Design, dict[str, Trials]]:
        """The real people's tasks are dealt out in turn."""
        rng = np.random.default_rng(int(digest(seed), 16))
        design = self._design([f"simulated{at + 1}" for at in range(size)], rng)
        retest, agents = self.power.retest, {}
        for who, keys in design.people.items():
            first, other = rng.normal(size=(2, len(self.sd)))
            own = np.array([first, retest * first + np.sqrt(1 - retest**2) * other])[: len(keys)]
            u = design.rows_of(who) @ [self.typical, self.effect] + self.sd * own
            values = [constrained(p, u[:, at]) for at, p in enumerate(self.model.priors.values())]
            for visit, key in keys.items():
                agents[key] = dict(zip(self.model.free, np.array(values)[:, visit], strict=True))
        trials, keys_in_turn = dict[str, Trials](), rng.permutation(list(agents)).tolist()
        for at, source in enumerate(rng.permutation(tasks).tolist()[: len(agents)]):
            share = keys_in_turn[at :: len(tasks)]
            played = task_of(source).played_by(self.model, [agents[k] for k in share], [seed, at])
            trials |= {key: played.trials_of(number) for number, key in enumerate(share)}
        return design, trials

    def _design(self, ids: list[str], rng: np.random.Generator) -> Design:
        if self.power.design == "visits":
            return Design.of({f"{who} {visit}": (who, visit) for who in ids for visit in "12"})
        values = (
            np.arange(len(ids)) % 2 if self.power.design == "groups" else rng.normal(size=len(ids))
        )
        covariate = Covariate(name="x", values=dict(zip(ids, values.tolist(), strict=True)))
        return Design.of({who: (who, "") for who in ids}, [covariate])


def power_table(population: Population, size: int, fits: Iterable[PooledGroup]) -> pd.DataFrame:
    """A study whose fit failed finds nothing."""
    groups, rows = list(fits), []
    for name, sd, effect in zip(
        population.model.free, population.sd, population.effect, strict=True
    ):
        own = [
            each.unbounded for group in groups for each in group.effects if each.parameter == name
        ]
        median, lower, upper = np.reshape([(e.median, e.lower, e.upper) for e in own], (-1, 3)).T
        found = int((((lower > 0) & (effect >= 0)) | ((upper < 0) & (effect <= 0))).sum())
        ends = stats.binomtest(found, len(groups)).proportion_ci(method="wilson")
        rows.append(
            {"design": population.power.design, "people": size, "parameter": name}
            | {"d": effect / sd, "effect": effect, "studies": len(groups)}
            | {"n_failed": len(groups) - len(own), "power": found / len(groups)}
            | {"lower": ends.low, "upper": ends.high, "mean_estimate": pd.Series(median).mean()}
            | {"coverage": pd.Series((lower <= effect) & (effect <= upper)).mean()}
        )
    return pd.DataFrame(rows)
