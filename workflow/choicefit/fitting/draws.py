"""One peak's chains as a NetCDF file that arviz opens."""

from collections.abc import Mapping

import xarray

from choicefit.fitting.chains import Chains
from choicefit.fitting.density import Model
from choicefit.fitting.scale import constrained


def as_netcdf(chains: Chains, model: Model) -> bytes:
    parameters = {
        name.replace("/", "_"): constrained(prior, chains.points[..., axis])
        for axis, (name, prior) in enumerate(model.priors.items())
    }
    groups: dict[str, Mapping[str, object]] = {
        "posterior": parameters | {"log_lik": chains.log_lik},
        "sample_stats": {"diverging": chains.divergent > 0},
    }
    axes = {"chain": range(chains.log_lik.shape[0]), "draw": range(chains.log_lik.shape[1])}
    datasets = {
        group: xarray.Dataset({name: (list(axes), draws) for name, draws in arrays.items()}, axes)
        for group, arrays in groups.items()
    }
    return bytes(xarray.DataTree.from_dict(datasets).to_netcdf(engine="h5netcdf"))
