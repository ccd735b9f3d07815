"""Run choicefit as a user does, on simulated people, and see what it costs."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from choicefit.files import PROJECT
from choicefit.simulation.example import MEAN_REWARDS, simulated_people


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    """With every child process."""
    wall_seconds: float
    megabytes: float
    """The peak of the largest process."""


def simulate(folder: Path, people: int, arms: int, trials: int, seed: int) -> Path:
    """The default study's payoffs, stretched over any number of arms."""
    folder.mkdir(parents=True)
    means = MEAN_REWARDS[np.linspace(0, len(MEAN_REWARDS) - 1, arms).round().astype(int)]
    simulated_people(people, means, trials, seed).to_csv(folder / "simulated.csv", index=False)
    return folder


def run_study(folder: Path, arms: int, *targets: str, cores: int = 1, **keys: object) -> Cost:
    """The default study's eight models, on the folder's people."""
    study = yaml.safe_load((PROJECT / "config/config.yaml").read_text()) | keys
    study["data"]["path"], study["task"]["arms"] = "simulated.csv", arms
    del study["task"]["payoffs"]  # the peers simulate nothing
    (folder / "study.yaml").write_text(yaml.safe_dump(study))
    command = [sys.executable, "-m", "snakemake", *targets, "--snakefile", f"{PROJECT}/Snakefile"]
    command += ["--cores", str(cores), "--configfile", "study.yaml"]
    started = time.perf_counter()
    with (folder / "log.txt").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit((folder / "log.txt").read_text())
    wall = time.perf_counter() - started
    return Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024)


def wbic(folder: Path, study: str = "simulated_example") -> pd.Series:
    fits = pd.read_csv(folder / "results" / study / "fits.csv")
    return fits.set_index(["participant", "model"])["wbic"]
