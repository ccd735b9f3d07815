"""Let a run's jobs share one process, where more would only repeat a second or two of imports."""

from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import asdict
from typing import Any

from choicefit.jobs.compiling import is_compiling
from choicefit.jobs.job import Job, Machine, names
from choicefit.jobs.work import Work

_SHORT_RUN = 10  # seconds of fitting


def processes(jobs: Sequence[Job], machine: Machine) -> list[Job]:
    """The jobs to hand to Snakemake. Programs still compile side by side."""
    compiling = [job for job in jobs if is_compiling(job)]
    others = [job for job in jobs if not is_compiling(job)]
    seconds = sum(job.seconds for job in others)
    is_worth_sharing = machine.workers == 1 or 0 < seconds < _SHORT_RUN
    if machine.is_cluster or not others or not is_worth_sharing:
        return list(jobs)
    whole = Job(
        "whole_study",
        f"{__name__}:run_in_turn",
        names(compiling),
        arguments=[list(map(asdict, others))],
        fits=sum(job.fits for job in others),
        seconds=seconds,
        megabytes=max(job.megabytes for job in others),
    )
    return [*compiling, whole]


def run_in_turn(work: Work, jobs: Sequence[Mapping[str, Any]]) -> None:
    """Each keeps its own log. An error goes to that of the whole."""
    work.log.parent.mkdir(exist_ok=True)
    for job in (Job(**fields) for fields in jobs):
        with work.of_job(job.name).log.open("a", 1, "utf-8") as log, redirect_stdout(log):
            job.run(work)
