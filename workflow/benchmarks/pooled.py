"""The target pooled: against the same model in NumPyro, and by the number of people."""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from benchmarks.measure import Cost, on_one_core, run_study
from benchmarks.peers import numpyro_python
from choicefit.examples.bandit import REWARD_UNIT, simulated_people

_FREE = ["alpha", "alpha_neg", "beta"]
_STUDY = {
    "name": "pooled",
    "data": {"path": "trials.csv", "columns": {"trial": None}},
    "task": {"arms": 3},
    "parameters": {
        "alpha": {"prior": {"dist": "beta", "a": 2, "b": 2}},
        "beta": {"prior": {"dist": "gamma", "shape": 2, "rate": 1 / 3}},
        "q_init": {"fixed": 0.5},
    },
}


def simulated(people: int, n_trials: int, seed: int) -> pd.DataFrame:
    trials = simulated_people(people, np.array([75.0, 90, 105]), n_trials, seed)
    return trials.assign(reward=trials["reward"] / REWARD_UNIT - 0.4)


def against_numpyro(scripts: Path, folder: Path, trials: pd.DataFrame) -> str:
    """`trials` has participant, choice from 1 to 3 and reward, with equally many for everyone."""
    peer = [numpyro_python(), f"{scripts}/pooled_numpyro.py", f"{folder}/trials.csv", "3", "0.5"]
    with on_one_core():
        ours = _cost(folder, trials, _FREE)
        printed = subprocess.check_output([*peer, ",".join(_FREE)], text=True)
    theirs, for_400 = map(float, re.findall(r": ([\d.]+)", printed.splitlines()[-1]))
    return (
        f"Pooling {trials['participant'].nunique():,} people: {ours.cpu_seconds:.1f} CPU s. "
        f"NumPyro takes {theirs / ours.cpu_seconds:.1f} times that: {theirs:.0f} s, or "
        f"{for_400:.0f} for an ESS of 400"
    )


def by_people(folder: Path, seed: int) -> Iterator[str]:
    for people in (1000, 10_000):
        cost = _cost(folder / str(people), simulated(people, 40, seed), ["alpha", "beta"])
        yield f"Pooling {people:,} people: {cost.cpu_seconds:.0f} CPU s, {cost.megabytes:.0f} MB"


def _cost(folder: Path, trials: pd.DataFrame, free: list[str]) -> Cost:
    folder.mkdir(parents=True)
    trials.to_csv(folder / "trials.csv", index=False)
    (folder / "study.yaml").write_text(
        yaml.safe_dump(_STUDY | {"models": [{"name": "m", "free": free}]})
    )
    return run_study(folder, "pooled")
