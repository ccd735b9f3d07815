"""Draws from the store, as arviz takes them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import xarray


def merged(paths: Sequence[Path], masses: Sequence[float]) -> xarray.DataTree:
    """Each chain takes from each peak's chain in proportion to that peak's mass."""
    peaks = [xarray.load_datatree(path) for path in paths]
    if len(peaks) == 1:
        return peaks[0]
    shares = np.array(masses) / sum(masses)
    lengths = np.array([peak["posterior"].sizes["draw"] for peak in peaks])
    chains = peaks[0]["posterior"].sizes["chain"]
    length = int(min(lengths / np.maximum(shares, 1e-9)))
    rng, places = np.random.default_rng(1), []
    for chain in range(chains):
        levels = (np.arange(length) + (chain + 0.5) / chains) / length
        source = rng.permutation(np.searchsorted(shares.cumsum()[:-1], levels))
        place = np.empty(length, int)
        for at, start in enumerate(lengths.cumsum() - lengths):
            place[source == at] = start + np.linspace(
                0, lengths[at] - 1, np.sum(source == at)
            ).astype(int)
        places.append(place)
    which = xarray.DataArray(places, dims=("chain", "kept"))
    groups = {}
    for name in peaks[0].children:
        joined = xarray.concat([peak[name].to_dataset() for peak in peaks], "draw").drop_vars(
            "draw"
        )
        groups[name] = joined.isel(draw=which).rename(kept="draw").assign_coords(draw=range(length))
    return xarray.DataTree.from_dict(groups)


def by_trial(log_liks: xarray.Dataset, trials: pd.DataFrame) -> xarray.Dataset:
    """In the order of the input, with each choice's block, trial and stage."""
    own = log_liks.isel(observation=trials["observation"].to_numpy()).astype(float)
    # A first choice is as likely under every draw, and arviz's loo stops at such a constant.
    own["choice"] += np.random.default_rng(1).uniform(-1e-10, 0, own["choice"].shape)
    names = trials.columns.intersection(["block", "trial", "stage"])
    labels = {name: ("observation", trials[name].tolist()) for name in names}
    return own.assign_coords(labels).assign_coords(observation=range(len(trials)))
