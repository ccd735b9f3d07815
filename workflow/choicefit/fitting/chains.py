"""NUTS within one peak."""

from dataclasses import dataclass

import numpy as np

from choicefit.fitting.adaptation import Chart
from choicefit.fitting.density import Density
from choicefit.fitting.diagnostics import Convergence
from choicefit.stan.run import Floats
from choicefit.study.schema import Effort

_WARMUP = 50  # only the step size is left to adapt: the peak's shape stands in for the metric
_ACCEPTANCE_BY_TRY = (0.7, 0.8, 0.9, 0.95, 0.99)


@dataclass(frozen=True)
class Chains:
    """Arrays are by chain and draw, and `points` then by parameter, on the unbounded scale."""

    points: Floats
    log_lik: Floats
    divergent: Floats
    convergence: Convergence


def run_chains(
    density: Density, chart: Chart, peak: int, effort: Effort, retry: int, rng: np.random.Generator
) -> Chains:
    """Chains start up to two of the peak's sds out on every axis. Each retry is twice as long."""
    acceptance = _ACCEPTANCE_BY_TRY[min(retry, len(_ACCEPTANCE_BY_TRY) - 1)]
    method = [
        *("sample", f"num_chains={effort.chains}"),
        *(f"num_warmup={_WARMUP * 2**retry}", f"num_samples={effort.draws * 2**retry}"),
        *("adapt", f"delta={acceptance}"),
        *("algorithm=hmc", "engine=nuts", "max_depth=8", "metric=unit_e"),
    ]
    aim = {
        **vars(chart.shapes[peak]),
        "peak": peak + 1,
        "n_peaks": len(chart.shapes),
        "log_height": chart.partition.log_height,
        "centre": chart.partition.centre,
        "whitening": chart.partition.whitening,
    }
    output = density.sample(method, chart.power, aim, seed=int(rng.integers(2**31)))
    draws = output["u"], output["log_lik"], output["divergent__"]
    return Chains(*draws, Convergence.of(*draws))
