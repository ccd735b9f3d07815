"""choicefit against the same study in NumPyro and in hand-written Stan, each on one core."""

import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import on_one_core, run_study, wbic, write_study
from benchmarks.shapes import Shape
from choicefit.examples.bandit import REWARD_UNIT
from choicefit.files import PROJECT
from choicefit.fitting.approximation import approximate_peaks
from choicefit.fitting.density import Density, wbic_power
from choicefit.fitting.importance import importance_sample
from choicefit.fitting.peaks import find_peaks
from choicefit.kinds.bandit.programs import program_of
from choicefit.kinds.bandit.study.checked import load_study
from choicefit.kinds.bandit.study.submodel import SubModel
from choicefit.kinds.bandit.trials.study_data import study_dataset
from choicefit.kinds.bandit.trials.trials import Trials

_CACHE = PROJECT / ".peers"
_YARDSTICK_ERROR = 0.015


def compare_with_peers(
    scripts: Path, folder: Path, shape: Shape, people: int, stan_people: int, seed: int
) -> pd.DataFrame:
    """Hand-written Stan takes minutes a person, so it may be given only the first few."""
    folder.mkdir()
    shape.simulated(people, seed).to_csv(folder / "simulated.csv", index=False)
    write_study(folder, shape.arms, **shape.study_keys(folder))
    truth = _yardstick(folder / "study.yaml")  # this also compiles, which is then not timed
    ids = list(truth.index.unique(0))
    task = [str(folder / "simulated.csv"), str(shape.arms), str(REWARD_UNIT)]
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
    if shape.variant == "cues":  # the peers know of none, so they fit another likelihood
        table.loc[table.index[1:], "RMS error of WBIC"] = np.nan
    return table


def _yardstick(study_file: Path) -> pd.Series:
    """Each WBIC by a search and an importance sample of its own, with a far smaller error."""
    study, rng = load_study(study_file), np.random.default_rng(2)

    def precise_wbic(trials: Trials, model: SubModel) -> float:
        density = Density(program_of(model).compiled(), trials, model)
        power = wbic_power(trials.n_scored)
        peaks = find_peaks(density, power, rng).tempered
        sample = importance_sample(
            density,
            approximate_peaks(density, power, peaks, 2048, rng),
            8192,
            lambda sample: sample.mean_log_lik.mcse < _YARDSTICK_ERROR,
            rng,
        )
        return -sample.mean_log_lik.value

    return pd.Series(
        {
            (who, name): precise_wbic(trials, model)
            for who, trials in study_dataset(study).participants.items()
            for name, model in study.models.items()
        }
    )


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
