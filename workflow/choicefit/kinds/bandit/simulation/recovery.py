"""Simulated people with known parameters, to be fitted as real ones are."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from choicefit.files import digest
from choicefit.fitting.density import model_data
from choicefit.fitting.scale import quantiles
from choicefit.kinds.bandit.simulation.design import TaskDesign
from choicefit.kinds.bandit.study.submodel import SubModel
from choicefit.kinds.bandit.trials.trials import Trials


@dataclass(frozen=True)
class SimulatedGroup:
    """Person n is the same whatever the group's size, and whichever other models there are."""

    model: SubModel
    sources: Mapping[str, Mapping[str, float] | None]
    """Real people, each with their estimates, or with None to draw from the priors."""
    design_of: Callable[[str], TaskDesign]
    seed: int
    size: int

    @cached_property
    def people(self) -> dict[str, tuple[Mapping[str, float], Trials]]:
        return {f"simulated{number + 1}": self.person(number) for number in range(self.size)}

    @cached_property
    def _shuffled_sources(self) -> list[str]:
        keys = list(self.sources)
        return [keys[at] for at in np.random.default_rng(self.seed).permutation(len(keys))]

    def person(self, number: int) -> tuple[Mapping[str, float], Trials]:
        seed = ["recovery", self.seed, self.model.learner_name, model_data(self.model), number]
        who = self._shuffled_sources[number % len(self.sources)]
        truth = self.sources[who]
        if truth is None:
            truth = prior_draw(self.model, np.random.default_rng(int(digest(seed), 16)))
        return truth, self.design_of(who).played_by(self.model, [truth], seed).trials_of(0)


def prior_draw(model: SubModel, rng: np.random.Generator) -> dict[str, float]:
    return {name: float(quantiles(prior, rng.random(1))[0]) for name, prior in model.priors.items()}
