"""How the cost of fitting grows, and what each mechanism and learner adds."""

import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Cost, run_study, simulate, write_study
from choicefit.files import PROJECT
from choicefit.fitting.density import Density
from choicefit.kinds.bandit.programs import program_of
from choicefit.kinds.bandit.study.checked import checked_study
from choicefit.kinds.bandit.study.submodel import SubModel
from choicefit.kinds.bandit.trials.study_data import study_dataset
from choicefit.kinds.bandit.trials.trials import Trials
from choicefit.study.yaml_file import read_keys

_M8 = ["alpha", "beta", "q_init", "tau", "alpha_f"]


def scaling(folder: Path, seed: int) -> Iterator[str]:
    """Whole runs, with their pooled fits. Without retries, the number of draws is fixed."""

    def cost(people: int = 5, trials: int = 100, models: int = 2, cores: int = 1) -> Cost:
        own = simulate(folder / f"{people}-{trials}-{models}-{cores}", people, 30, trials, seed)
        entries = [
            {"name": f"m{at}", "free": _M8, "fixed": {"lapse": (at + 1) / 1000}}
            for at in range(models)
        ]
        write_study(own, 30, has_payoffs=True, models=entries, fitting={"retries": 0})
        return run_study(own, cores=cores)

    small = cost()
    larger = {"people": cost(people=50), "trials": cost(trials=1000), "models": cost(models=20)}
    for name, large in larger.items():
        yield f"Ten times the {name}: {large.cpu_seconds / small.cpu_seconds:.1f} times the CPU"
    speed = larger["people"].wall_seconds / cost(people=50, cores=2).wall_seconds
    yield f"1 to 2 cores, 50 people: {speed:.2f} times the speed"
    yield f"Largest process: {max(run.megabytes for run in larger.values()):.0f} MB"


def gradients() -> Iterator[str]:
    """On the default study's first people, with some rewards made negative for rho."""
    further = [["alpha_neg"], ["alpha_u"], ["rho"], ["kappa", "alpha_c"], ["lapse"]]
    models: list[dict[str, object]] = [
        {"name": " and ".join(["m8", *more]), "free": _M8 + more} for more in [[], *further]
    ]
    models += [
        {
            "name": "kalman",
            "learner": "kalman",
            "free": ["beta", "tau", "sd_init", "sd_drift", "decay"],
            "fixed": {"sd_noise": 0.2},
        },
        {
            "name": "wsls",
            "learner": "win_stay_lose_shift",
            "free": ["p_win", "p_lose"],
            "fixed": {"threshold": 1},
        },
    ]
    keys = read_keys(PROJECT / "config/config.yaml")
    people = list(study_dataset(checked_study(keys, "config")).participants.values())[:2]
    for trials in people:
        trials.reward[::5] *= -1
    for name, model in checked_study(keys | {"models": models}, "config").models.items():
        paths = [True, False] if name.startswith("m8") else [False]
        costs = [f"{_microseconds(model, people, vectorise):.0f}" for vectorise in paths]
        yield f"{name}: {', trial by trial '.join(costs)} us a gradient"


def _microseconds(model: SubModel, people: list[Trials], vectorise: bool) -> float:
    """NUTS's whole cost, over its number of gradients."""
    program = program_of(model).compiled()
    method = ["sample", "num_warmup=150", "num_samples=150", "save_warmup=1"]
    started, count = time.perf_counter(), 0.0
    for trials in people:
        density = Density(program, trials, model, vectorise=vectorise)
        count += (density.sample(method, {"power": 0.2}, seed=1)["n_leapfrog__"] + 1).sum()
    return 1e6 * (time.perf_counter() - started) / count
