"""Draws as a NetCDF file that arviz opens."""

from collections.abc import Callable, Mapping
from typing import Any

import xarray
from numpy.typing import NDArray

from choicefit.fitting.chains import Chains
from choicefit.fitting.density import Model
from choicefit.fitting.scale import constrained_by_name

Arrays = Mapping[str, NDArray[Any]]
ByChoice = Callable[[Arrays], Arrays]
"""From the parameters' draws to each choice's log-likelihood."""
_AXES = ("chain", "draw", "observation")


def chains_as_netcdf(chains: Chains, model: Model, by_choice: ByChoice) -> bytes:
    parameters = constrained_by_name(model.priors, chains.points)
    return as_netcdf(
        posterior=parameters | {"log_lik": chains.log_lik},
        sample_stats={"diverging": chains.divergent > 0},
        log_likelihood=by_choice(parameters),
    )


def as_netcdf(**groups: Arrays) -> bytes:
    """Arrays are by chain and draw, and a log-likelihood then by observation."""
    datasets = {}
    for group, arrays in groups.items():
        named = {
            name.replace("/", "_"): (_AXES[: each.ndim], each) for name, each in arrays.items()
        }
        dataset = xarray.Dataset(named)
        datasets[group] = dataset.assign_coords(
            {axis: range(n) for axis, n in dataset.sizes.items()}
        )
    return bytes(xarray.DataTree.from_dict(datasets).to_netcdf(engine="h5netcdf"))
