"""NUTS within one peak."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from choicefit.arrays import Floats
from choicefit.fitting.approximation import Approximation
from choicefit.fitting.density import Density
from choicefit.fitting.diagnostics import Convergence
from choicefit.stan.run import Output
from choicefit.study.effort import Effort

_WARMUP = 30  # only the step size is left to adapt: the peak's shape stands in for the metric
# Stan's own gamma swings the step size so widely that a short warm-up ends far below its aim.
_ADAPTATION_BY_TRY = ("delta=0.75 gamma=0.15", "delta=0.8", "delta=0.9", "delta=0.95", "delta=0.99")
_MOST_CONTINUATIONS = 2  # after that, the steps are likelier at fault than the length
_NUTS = ("algorithm=hmc", "engine=nuts", "max_depth=8", "metric=unit_e")


@dataclass(frozen=True)
class Chains:
    """Arrays are by chain and draw, and `points` then by parameter, on the unbounded scale."""

    output: Output

    @property
    def points(self) -> Floats:
        return self.output["u"]

    @property
    def log_lik(self) -> Floats:
        return self.output["log_lik"]

    @property
    def divergent(self) -> Floats:
        return self.output["divergent__"]

    @cached_property
    def convergence(self) -> Convergence:
        return Convergence.of(self.points, self.log_lik, self.divergent)


def run_chains(
    density: Density,
    approximation: Approximation,
    peak: int,
    effort: Effort,
    retry: int,
    rng: np.random.Generator,
    earlier: Chains | None,
) -> Chains:
    """Chains start up to two of the peak's sds out on every axis. Each retry is twice as long."""
    aim = {
        **vars(approximation.shapes[peak]),
        "power": approximation.power,
        "peak": peak + 1,
        "n_peaks": len(approximation.shapes),
        "log_height": approximation.partition.log_height,
        "centre": approximation.partition.centre,
        "whitening": approximation.partition.whitening,
    }
    seed = int(rng.integers(2**31))
    if retry <= _MOST_CONTINUATIONS and earlier and earlier.convergence.needs_only_more_draws:
        return _continued(density, earlier.output, aim, seed)
    adaptation = _ADAPTATION_BY_TRY[min(retry, len(_ADAPTATION_BY_TRY) - 1)].split()
    method = [
        *("sample", f"num_chains={effort.chains}", f"num_samples={effort.draws * 2**retry}"),
        *(f"num_warmup={_WARMUP * 2**retry}", "adapt", *adaptation, *_NUTS),
    ]
    return Chains(density.sample(method, aim, seed))


def _continued(density: Density, earlier: Output, aim: dict[str, object], seed: int) -> Chains:
    """Twice as long, at under half the cost of starting again."""
    chains, draws, _ = earlier.values.shape
    method = [
        *("sample", f"num_chains={chains}", f"num_samples={draws}", "num_warmup=0"),
        *("adapt", "engaged=0", *_NUTS, f"stepsize={earlier['stepsize__'].min()}"),
    ]
    more = density.sample(method, aim, seed, [{"z": z} for z in earlier["z"][:, -1]])
    return Chains(Output(earlier.header, np.concatenate([earlier.values, more.values], axis=1)))
