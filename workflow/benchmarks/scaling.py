"""How choicefit's own costs grow."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import run_study, simulate
from choicefit.files import PROJECT
from choicefit.fitting.density import Density
from choicefit.stan.build import program
from choicefit.study.load import load_study
from choicefit.trials.study_data import study_dataset


def scaling(folder: Path, seed: int) -> Iterator[str]:
    few = run_study(simulate(folder / "few", 4, 30, 100, seed), 30)
    many = run_study(simulate(folder / "many", 40, 30, 100, seed), 30)
    yield f"4 to 40 people: {many.cpu_seconds / few.cpu_seconds:.1f} times the CPU"
    both = run_study(simulate(folder / "both", 40, 30, 100, seed), 30, cores=2)
    yield f"1 to 2 cores, 40 people: {many.wall_seconds / both.wall_seconds:.2f} times the speed"

    fixed_draws = {"retries": 0}
    short = run_study(simulate(folder / "short", 3, 30, 100, seed), 30, fitting=fixed_draws)
    long = run_study(simulate(folder / "long", 3, 30, 1000, seed), 30, fitting=fixed_draws)
    growth = long.cpu_seconds / short.cpu_seconds
    yield f"100 to 1,000 trials, no retries: {growth:.1f} times the CPU"
    yield f"Largest process: {max(run.megabytes for run in (few, many, both, long)):.0f} MB"

    check = run_study(_million_rows(folder / "million", seed), 30, "check")
    yield f"check on a million rows: {check.wall_seconds:.1f} s, {check.megabytes:.0f} MB"


def gradients() -> Iterator[str]:
    """NUTS's whole cost over its number of gradients, on the default study's first people."""
    study = load_study(PROJECT / "config/config.yaml")
    people = list(study_dataset(study).participants.values())[:10]
    method = ["sample", "num_warmup=300", "num_samples=300", "save_warmup=1"]
    for name, vectorise in (("m1", True), ("m4", True), ("m8", True), ("m8", False)):
        started, count = time.perf_counter(), 0.0
        for trials in people:
            density = Density(
                program("fit").compiled(), trials, study.models[name], vectorise=vectorise
            )
            count += (density.sample(method, {"power": 0.2}, seed=1)["n_leapfrog__"] + 1).sum()
        microseconds = 1e6 * (time.perf_counter() - started) / count
        yield f"{name}{'' if vectorise else ' by steps'}: {microseconds:.0f} us a gradient"


def _million_rows(folder: Path, seed: int) -> Path:
    """Random choices: only the reading is timed. Every reward is distinct, the costly case."""
    rng, rows = np.random.default_rng(seed), np.arange(1_000_000)
    columns = {"participant": rows // 100, "trial": rows % 100}
    table = pd.DataFrame(columns).assign(
        choice=rng.integers(1, 31, len(rows)), reward=rng.normal(95, 20, len(rows))
    )
    folder.mkdir()
    table.to_csv(folder / "simulated.csv", index=False)
    return folder
