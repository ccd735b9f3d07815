"""Every feature at several sizes, and through each way in."""

import contextlib
import io
import itertools
import sys
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import RESULTS, SNAKEMAKE, Cost, run_study, simulate, timed, write_study
from choicefit.files import PROJECT
from choicefit.fitting.store import STORE
from choicefit.jobs.job import Machine
from choicefit.kinds.bandit.plan import KINDS, Plan
from choicefit.kinds.bandit.planner import BanditPlanner
from choicefit.kinds.bandit.study.checked import load_study
from choicefit.limits import FEWEST_POOLED
from choicefit.pipeline.planning import open_study, plan_run
from choicefit.pipeline.run import Run
from choicefit.pooling.records import PooledFit
from choicefit.stan.build import PROGRAMS

_LOAD = [sys.executable, "-c", f"import choicefit; dict(choicefit.load('{RESULTS}'))"]
_CLI = [sys.executable, "-m", "choicefit.cli"]
_PAPER = [{"name": "m", "free": ["alpha", "beta"], "every_subset_of": ["q_init", "tau", "alpha_f"]}]


@dataclass(frozen=True)
class Size:
    people: int = 90
    trials: int = 100
    arms: int = 30
    models: int = 8

    @property
    def entries(self) -> list[dict[str, object]]:
        """More models are the paper's eight again, at other values of a fixed lapse rate."""
        if self.models == 2:
            return [_PAPER[0] | {"every_subset_of": ["alpha_f"]}]
        return [
            _PAPER[0] | {"name": f"m{at}_", "fixed": {"lapse": at / 1000}}
            for at in range(self.models // 8)
        ]


_TINY = Size(people=3, trials=40, arms=3, models=2)
_SIZES = {
    "tiny": _TINY,
    "usual": Size(),
    "people": Size(people=900),
    "trials": Size(trials=1000),
    "arms": Size(arms=300),
    "models": Size(models=80),
}


def by_size(folder: Path, seed: int) -> pd.DataFrame:
    return pd.DataFrame({name: _costs(folder / name, size, seed) for name, size in _SIZES.items()})


def _costs(folder: Path, size: Size, seed: int) -> dict[str, object]:
    """A few people's fits stand in for everyone's, so that the rest is timed at full size."""
    everyone = pd.read_csv(
        simulate(folder, size.people, size.arms, size.trials, seed) / "simulated.csv"
    )

    def plan_for(name: str, people: int, **keys: object) -> Plan:
        everyone[: people * size.trials].to_csv(folder / f"{name}.csv")
        keys |= {"name": name, "data": {"path": f"{name}.csv"}, "models": size.entries}
        write_study(folder, size.arms, has_payoffs=True, **keys)
        with contextlib.chdir(folder):
            return BanditPlanner(load_study(Path("study.yaml"))).workload.plan

    plan_for("one", 1)
    costs: dict[str, object] = {"fit one person": run_study(folder)}
    plan_for("one", 1, fitting={"posterior": "all"})  # any model may win at full size
    run_study(folder)
    if (few := plan_for("few", FEWEST_POOLED)).design:
        costs["pool five people"] = run_study(folder, "pooled")
    plan = plan_for("simulated_example", size.people)
    costs["check"] = run_study(folder, "check")
    with contextlib.chdir(folder):
        _copy_fits(few, plan)
    steps = {name: cost for name, cost in _job_costs(folder).items() if "-" not in name}
    costs["a run, less its fits"] = run_study(folder)
    again = run_study(folder)
    costs |= {f"of which {name}": cost for name, cost in steps.items()}
    costs["report.html"] = f"{(folder / RESULTS / 'report.html').stat().st_size / 1e6:.1f} MB"
    costs["a finished run again"] = again
    costs["load every table"] = timed(folder, _LOAD)
    costs["prune"] = run_study(folder, "prune")
    costs["init"] = timed(folder, [*_CLI, "init", "simulated.csv", "--configfile", "new.yaml"])
    return costs


def _job_costs(folder: Path) -> dict[str, Cost]:
    """Of a run whose jobs are started one by one, as Snakemake would start them."""
    with contextlib.chdir(folder), contextlib.redirect_stdout(io.StringIO()):
        run = Run(plan_run(open_study(Path("study.yaml"), {}), ["all"], Machine(workers=1)))
        run.start()
        command = [sys.executable, "-m", "choicefit", "job"]
        costs = {job.name: timed(folder, [*command, str(run.done(job))]) for job in run.plan.jobs}
        run.close()
    return costs


def _copy_fits(few: Plan, plan: Plan) -> None:
    first, *others = plan.participants
    for (stage, kind), model in itertools.product(KINDS.items(), plan.models):
        if fit := STORE.read(plan.key(stage, first, model), kind):
            for who in others:
                STORE.write(plan.key(stage, who, model), fit)
    for model in plan.pooled_models:
        if pooled := STORE.read(few.pool(model).key, PooledFit):
            people = list(itertools.islice(itertools.cycle(pooled.people), len(plan.participants)))
            STORE.write(plan.pool(model).key, pooled.model_copy(update={"people": people}))


def by_way_in(folder: Path, seed: int) -> pd.DataFrame:
    """The tiny study, from command to report."""
    folder.mkdir()
    tools = {
        "./run": [str(PROJECT / "run")],
        "snakemake": SNAKEMAKE,
        "choicefit": _installed(folder),
    }
    costs = {}
    for number, (name, tool) in enumerate(tools.items()):
        own = simulate(folder / str(number), _TINY.people, _TINY.arms, _TINY.trials, seed)
        write_study(own, _TINY.arms, has_payoffs=True, models=_TINY.entries)
        costs[name] = {
            "--help": timed(own, [*tool, "--help"]),
            "check": run_study(own, "check", tool=tool),
        }
        for label, target in {"a run": "all", "again": "all", "sensitivity": "sensitivity"}.items():
            costs[name][label] = run_study(own, target, cores=2, tool=tool)
    return pd.DataFrame(costs)


def _installed(folder: Path) -> list[str]:
    """The wheel, unpacked beside this environment's libraries and compiled programs."""
    timed(PROJECT, [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", str(folder)])
    zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(folder / "site")
    (folder / "choicefit").mkdir()
    (folder / "choicefit/programs").symlink_to(PROGRAMS)
    return ["env", f"PYTHONPATH={folder}/site", f"XDG_CACHE_HOME={folder}", *_CLI]


def others(folder: Path, seed: int) -> Iterator[str]:
    one = simulate(folder / "agents", 1, 30, 100, seed)
    write_study(
        one,
        30,
        has_payoffs=True,
        models=[{"name": "m", "free": ["alpha", "beta", "q_init", "tau", "alpha_f"]}],
        demonstrator={"agents": 10_000},
    )
    yield f"10,000 agents, with their tables: {_job_costs(one)['play_demonstrator']}"

    recovered = simulate(folder / "recovery", 30, 3, 40, seed)
    write_study(recovered, 3, has_payoffs=True, models=[{"name": "m", "free": ["alpha", "beta"]}])
    fitting, recovery = (
        run_study(recovered, target).cpu_seconds / 60 for target in ("all", "recovery")
    )
    yield (
        f"CPU s a fit, start-up included: {fitting:.2f} in a study, and {recovery:.2f} in its "
        "recovery"
    )

    big = _ten_thousand_people(folder / "big", seed)
    yield f"check on 10,000 people: {run_study(big, 'check')}"
    cluster = [
        "--profile",
        str(PROJECT / "workflow/profiles/slurm"),
        "--dry-run",
        "--quiet",
        "rules",
    ]
    yield f"Their dry run for Slurm: {run_study(big, *cluster, cores=1)}"

    (social := folder / "social").mkdir()
    (social / "data").symlink_to(PROJECT / "data")
    (social / "study.yaml").symlink_to(PROJECT / "config/social_learning.yaml")
    yield f"The social-learning example: {run_study(social)}"


def _ten_thousand_people(folder: Path, seed: int) -> Path:
    """Random choices, as nothing is fitted. Every reward is distinct, the costly case."""
    rng, rows = np.random.default_rng(seed), np.arange(1_000_000)
    columns = {"participant": rows // 100, "trial": rows % 100}
    table = pd.DataFrame(columns).assign(
        choice=rng.integers(1, 31, len(rows)), reward=rng.normal(95, 20, len(rows))
    )
    folder.mkdir()
    table.to_csv(folder / "simulated.csv", index=False)
    write_study(folder, 30)
    return folder
