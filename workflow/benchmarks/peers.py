"""choicefit against the same study in NumPyro and in hand-written Stan, each on one core."""

import io
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.measure import on_one_core, run_study, simulate, wbic, write_study
from choicefit.examples.bandit import REWARD_UNIT
from choicefit.files import PROJECT
from choicefit.kinds.bandit.programs import program_of
from choicefit.kinds.bandit.study.checked import checked_study
from choicefit.study.yaml_file import read_keys

_CACHE = PROJECT / ".peers"
_OWN_LEARNER = """
start {
  array[arms] real q = rep_array(q_init, arms);
}
choose {
  for (k in 1:arms) utility[k] = beta * (q[k] + tau * sqrt(log(t) / counts[k]));
}
learn {
  real chosen_value = q[choice];
  for (k in 1:arms) q[k] += (1 - alpha_f) * (q_init - q[k]);
  q[choice] = chosen_value + alpha * (reward - chosen_value);
}
"""
"""The paper's model as a user would write it, with no thought for speed."""
_UNIT_POWERS = {"alpha": 0, "beta": -1, "q_init": 1, "tau": 1, "alpha_f": 0}


@dataclass(frozen=True)
class Shape:
    arms: int
    trials: int
    has_own_learner: bool = False

    @classmethod
    def named(cls, text: str) -> "Shape":
        arms, trials = text.removesuffix("own").split("x")
        return cls(int(arms), int(trials), text.endswith("own"))

    def __str__(self) -> str:
        return f"{self.arms}x{self.trials}{'own' if self.has_own_learner else ''}"


def compare_with_peers(
    scripts: Path, folder: Path, shape: Shape, people: int, stan_people: int, seed: int
) -> pd.DataFrame:
    """Hand-written Stan takes minutes a person, so it may be given only the first few."""
    arms = shape.arms
    simulate(folder, people, arms, shape.trials, seed)
    # The yardstick is a run with its own seed, asked for a seventh of the usual error.
    write_study(folder, arms, name="precise", seed=2, fitting={"wbic_mcse": 0.01})
    run_study(folder, cores=os.cpu_count() or 1)
    write_study(folder, arms, **(_with_own_learner(folder) if shape.has_own_learner else {}))
    truth = wbic(folder, "precise")
    ids = list(truth.index.unique("participant"))
    task = [str(folder / "simulated.csv"), str(arms), str(REWARD_UNIT)]
    with on_one_core():
        results = {"choicefit": (run_study(folder).cpu_seconds, wbic(folder))}
        results["NumPyro"] = _peer(
            [numpyro_python(), str(scripts / "numpyro_peer.py"), *task, *ids]
        )
        if stan_people:
            textbook = [sys.executable, str(scripts / "textbook.py"), *task, str(_CACHE / "stan")]
            results["Stan by hand"] = _peer([*textbook, *ids[:stan_people]])

    table = pd.DataFrame(index=list(results))
    table["people"] = [len(scores.index.unique(0)) for _, scores in results.values()]
    table["CPU s a person"] = [seconds for seconds, _ in results.values()] / table["people"]
    table["times ours"] = table["CPU s a person"] / table["CPU s a person"]["choicefit"]
    table["RMS error of WBIC"] = [
        np.sqrt(np.mean((scores.to_numpy() - truth[scores.index].to_numpy()) ** 2))
        for _, scores in results.values()
    ]
    return table


def _with_own_learner(folder: Path) -> dict[str, Any]:
    """The study's keys. The learner is compiled here, so that compiling is not timed."""
    (path := folder / "own.stan").write_text(_OWN_LEARNER)
    parameters = [{"name": name, "unit_power": power} for name, power in _UNIT_POWERS.items()]
    study = read_keys(PROJECT / "config/config.yaml")
    keys = {
        "learners": {"own": {"file": str(path), "parameters": parameters}},
        "models": [model | {"learner": "own"} for model in study["models"]],
    }
    program_of(checked_study(study | keys, "the benchmark").models["m1"]).compiled()
    return keys


def _peer(command: list[str]) -> tuple[float, pd.Series]:
    """The peers time themselves, leaving out compilation and their own start-up."""
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    lines = "\n".join(line for line in printed.splitlines() if line.startswith("simulated"))
    names = ["participant", "model", "power", "wbic", "seconds"]
    rows = pd.read_csv(io.StringIO(lines), names=names).set_index(names[:2])
    return float(rows["seconds"].sum()), rows["wbic"][rows["power"] < 1]


def numpyro_python() -> str:
    python = _CACHE / "numpyro/bin/python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", python.parents[1]], check=True)
    install = [str(python), "-m", "pip", "install", "--quiet", "numpyro", "scipy", "pandas"]
    subprocess.run(install, check=True, capture_output=True)
    return str(python)
