"""Run choicefit as a user does, on simulated people, and see what it costs."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from choicefit.arrays import Floats
from choicefit.examples.bandit import MEAN_REWARDS, simulated_people
from choicefit.files import PROJECT


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    """With every child process."""
    wall_seconds: float
    megabytes: float
    """The peak of the largest process."""

    def __str__(self) -> str:
        return f"{self.wall_seconds:.1f} s, {self.megabytes:.0f} MB"


RESULTS = "results/simulated_example"
SNAKEMAKE = [sys.executable, "-m", "snakemake", "--snakefile", f"{PROJECT}/Snakefile"]


def arm_means(arms: int) -> Floats:
    """The default study's payoffs, stretched over any number of arms."""
    return np.asarray(MEAN_REWARDS[np.linspace(0, len(MEAN_REWARDS) - 1, arms).round().astype(int)])


def simulate(folder: Path, people: int, arms: int, trials: int, seed: int) -> Path:
    folder.mkdir(parents=True)
    simulated_people(people, arm_means(arms), trials, seed).to_csv(
        folder / "simulated.csv", index=False
    )
    return folder


def write_study(folder: Path, arms: int, *, has_payoffs: bool = False, **keys: object) -> None:
    """The default study, on the folder's people. The peers simulate nothing, so need no payoffs."""
    study = yaml.safe_load((PROJECT / "config/config.yaml").read_text())
    study["data"]["path"] = "simulated.csv"
    payoffs = study["task"]["payoffs"] | {"means": arm_means(arms).tolist()}
    study["task"] |= {"arms": arms, "payoffs": payoffs if has_payoffs else None}
    (folder / "study.yaml").write_text(yaml.safe_dump(study | keys))


def run_study(
    folder: Path, *arguments: str, cores: int = 1, tool: Sequence[str] = SNAKEMAKE
) -> Cost:
    return timed(folder, [*tool, *arguments, "--cores", str(cores), "--configfile", "study.yaml"])


# A child starts with its parent's peak of memory, so a small process stands in between.
_GO_BETWEEN = """
import os, subprocess, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=sys.stderr).pid, 0)
print(usage.ru_utime + usage.ru_stime, time.perf_counter() - started, usage.ru_maxrss / 1024)
sys.exit(bool(status))
"""


def timed(folder: Path, command: Sequence[str]) -> Cost:
    arguments = [sys.executable, "-c", _GO_BETWEEN, *command]
    done = subprocess.run(arguments, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return Cost(*map(float, done.stdout.split()))


@contextmanager
def on_one_core() -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def wbic(folder: Path) -> pd.Series:
    fits = pd.read_csv(folder / RESULTS / "fits.csv")
    return fits.set_index(["participant", "model"])["wbic"]
