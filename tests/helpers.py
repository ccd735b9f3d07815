"""Small simulated studies, and a way to run them as a user does."""

import copy
import io
import re
import subprocess
import sys
from contextlib import chdir, closing, redirect_stderr, redirect_stdout
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

import oracle
from choicefit.errors import plain_errors
from choicefit.files import PROJECT
from choicefit.jobs.job import Machine
from choicefit.kinds.bandit.study.checked import checked_study, load_study
from choicefit.kinds.bandit.trials.dataset import read_dataset
from choicefit.kinds.bandit.trials.trials import Trials
from choicefit.pipeline.planning import open_study, plan_run
from choicefit.pipeline.run import Run
from choicefit.pooling.design import Design
from choicefit.pooling.fit import fit_pooled
from choicefit.pooling.hierarchy import Hierarchy
from choicefit.pooling.person import Likelihood
from choicefit.reading.sources import download, needs_download
from choicefit.study.effort import Effort

PAPER = load_study(PROJECT / "config/config.yaml").models
TYPICAL = {"alpha": 0.5, "beta": 6, "q_init": 0.95, "tau": 0, "alpha_f": 1}
MEANS = [0.6, 0.9, 1.2]
PRIORS = [
    {"dist": "beta", "a": 2.5, "b": 0.7},
    {"dist": "gamma", "shape": 9.5, "rate": 10},
    {"dist": "normal", "mean": -1, "sd": 2},
    {"dist": "half_normal", "scale": 3},
    {"dist": "half_cauchy", "scale": 10},
    {"dist": "log_normal", "mu": 0.5, "sigma": 0.8},
    {"dist": "exponential", "rate": 4},
    {"dist": "uniform", "lower": -2, "upper": 5},
]
CHANCE = {"name": "chance", "fixed": {"alpha": 0.5, "beta": 0}}
"""Random choice, by the one learner that every run of the tests compiles."""
ONE_CORE = Machine(workers=1)
CLI = [sys.executable, "-m", "choicefit.cli"]
SNAKEMAKE = [sys.executable, "-m", "snakemake", "--snakefile", str(PROJECT / "Snakefile")]

_STUDY = {
    "name": "small",
    "data": {"path": "trials.csv"},
    "task": {"arms": 3, "estimate_payoffs": False},
    "parameters": yaml.safe_load((PROJECT / "config/config.yaml").read_text())["parameters"],
    "models": [
        {"name": "plain", "free": ["alpha", "beta"]},
        {"name": "forgets", "free": ["alpha", "beta", "alpha_f"]},
    ],
}


def study_keys(**changes):
    """A change such as task__arms=4 sets one nested key."""
    keys = copy.deepcopy(_STUDY)
    for path, value in changes.items():
        *parents, last = path.split("__")
        section = keys
        for parent in parents:
            section = section[int(parent)] if parent.isdigit() else section.setdefault(parent, {})
        section[last] = value
    return keys


def study(**changes):
    return checked_study(study_keys(**changes), "study.yaml")


def read(**changes):
    checked = study(**changes)
    file, models = checked.file, checked.models
    if needs_download(file.data):
        download(file.data)
    return read_dataset(file.data, file.task, models.values(), file.grouping_columns)


def one_block(choice, reward, arms):
    n = len(choice)
    step, scored = np.arange(1, n + 1, dtype=np.int32), np.ones(n, np.int32)
    return Trials(arms, 1.0, step, np.array(choice, np.int32), np.array(reward, float), scored)


def simulated_table(ids=("p1", "p2", "p3"), n_trials=40):
    played = (oracle.play(TYPICAL, MEANS, n_trials, seed) for seed in range(len(ids)))
    return pd.concat(
        pd.DataFrame(
            {"participant": who, "trial": range(1, n_trials + 1), "choice": c, "reward": r}
        )
        for who, (c, r) in zip(ids, played, strict=True)
    )


def save_study(folder, file="study.yaml", **changes):
    keys = {key: value for key, value in study_keys(**changes).items() if value is not None}
    (folder / file).write_text(yaml.safe_dump(keys))
    return Path(file)


def planned(file, *targets, machine=ONE_CORE):
    return plan_run(open_study(Path(file), {}), targets or ["all"], machine)


def run_file(folder, file, *targets, machine=ONE_CORE):
    """As Snakemake would, but in this process. Returns its exit code and what it printed."""
    stdout, stderr, code = io.TextIOWrapper(io.BytesIO(), "utf-8"), io.StringIO(), 0
    with chdir(folder), redirect_stdout(stdout), redirect_stderr(stderr):
        try:
            with plain_errors(), closing(Run(planned(file, *targets, machine=machine))) as started:
                started.start()
                for job in started.plan.jobs:
                    with redirect_stdout(io.StringIO()):
                        job.run(started.work)
                started.finish()
        except SystemExit as stop:
            code = stop.code
    stdout.seek(0)
    return subprocess.CompletedProcess(targets, code, stdout.read(), stderr.getvalue())


def run(folder, *targets, succeeds=True, **changes):
    done = run_file(folder, save_study(folder, **changes), *targets)
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
    return done


def command(folder, *targets, cores=1, **changes):
    return [
        *SNAKEMAKE,
        *targets,
        "--cores",
        str(cores),
        "--configfile",
        save_study(folder, **changes),
    ]


def launch(folder, *targets, succeeds=True, **changes):
    """End to end, through plain Snakemake."""
    arguments = command(folder, *targets, **changes)
    done = subprocess.run(arguments, cwd=folder, capture_output=True, text=True, check=False)
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
    return done


def contents(folder):
    """Every file below it, but for Snakemake's own."""
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {p.relative_to(folder): p.read_bytes() for p in files if ".snakemake" not in p.parts}


def table(folder, name, study="small"):
    path = folder / "results" / study / f"{name}.csv"
    return pd.read_csv(path, dtype={"participant": str}, keep_default_na=False, na_values=[""])


def all_tables(folder, study="small"):
    tables = {path.name: path.read_bytes() for path in (folder / "results" / study).glob("*.csv")}
    assert len(tables) >= 7
    return tables


def stored(folder):
    """Each stored fit, with when it was written."""
    return {p: p.stat().st_mtime_ns for p in (folder / "results/.store").glob("*/*.json")}


def undocumented(folder, *pages):
    """The tables and columns that these pages of the manual do not name."""
    manual = "".join((PROJECT / f"docs/{page}.md").read_text() for page in pages)
    paths = list((folder / "results/small").glob("*.csv"))
    names = [name for path in paths for name in (path.name, *table(folder, path.stem))]
    assert names
    return [name for name in names if f"`{name}`" not in manual]


def code_in_manual(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (PROJECT / "docs" / page).read_text(), re.DOTALL)


def pool(likelihoods, parameters, design=None, effort=None, seed=1, **options):
    """`likelihoods` are pairs of a density and its peaks, in the order of the design's keys."""
    design = design or Design.plain(map(str, range(len(likelihoods))))
    by_key = {key: Likelihood(*own) for key, own in zip(design.keys, likelihoods, strict=True)}
    return fit_pooled(by_key, Hierarchy(parameters, design), effort or Effort(), seed, **options)


def usual_values(replayed):
    names = ("chosen_value", "prediction_error", "uncertainty_bonus")
    return np.transpose([replayed.get(name, replayed["log_lik"] * np.nan) for name in names])
