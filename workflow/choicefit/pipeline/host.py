"""What the Snakefile calls: its input functions, its resources and its handlers.

Every cluster job parses the Snakefile again. It reads no study, and so imports little.
"""

import logging
import math
import os
import re
import shlex
import signal
import sys
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import psutil

from choicefit.errors import ChoicefitError, plain_errors
from choicefit.files import (
    IS_INSTALLED,
    PROJECT,
    STUDY_VARIABLE,
    only_study_file,
)
from choicefit.jobs.job import Job, Machine
from choicefit.jobs.kind import every_target
from choicefit.jobs.work import WORK, Work
from choicefit.words import show

if TYPE_CHECKING:
    from choicefit.pipeline.planning import OpenStudy
    from choicefit.pipeline.run import Run

COMMAND = f"{shlex.quote(sys.executable)} -P -m choicefit"
JOB = Work(WORK / "{study}" / "{run}", "{job}")
"""The paths of any job, as Snakemake's patterns."""
TARGETS = every_target()
_MOST_WORKERS = 10_000  # stands for --jobs unlimited


class Host:
    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow
        self._run: Run | None = None
        if not IS_INSTALLED:
            os.environ["PYTHONPATH"] = str(PROJECT / "workflow")
        shown = workflow.output_settings
        if not (
            shown.dryrun or shown.verbose or shown.printshellcmds or shown.log_handler_settings
        ):
            # --quiet would either keep the scheduler's chatter, or hide errors too.
            logging.disable(logging.INFO)

    def every_job(self, _wildcards: object) -> list[Path]:
        from choicefit.pipeline.planning import plan_run
        from choicefit.pipeline.run import Run
        from choicefit.pipeline.sharing import processes

        if not self._run:
            targets = set(self._workflow.dag_settings.targets) & {"all", *TARGETS}
            with plain_errors():
                plan = plan_run(self._study, targets or {"all"}, self._machine)
            self._run = Run(replace(plan, jobs=processes(plan.jobs, plan.machine)))
        return [self._run.done(job) for job in self._run.plan.jobs]

    def earlier_jobs(self, wildcards: Any) -> list[Path]:
        if not self._run:  # in a cluster's job, which is submitted only once they have ended
            return []
        return [self._run.done(self._jobs[name]) for name in self._jobs[wildcards.job].needs]

    def megabytes(self, wildcards: Any, attempt: int) -> int:
        return self._job(wildcards).megabytes * int(2 ** (attempt - 1))

    def minutes(self, wildcards: Any, attempt: int) -> int:
        """Three times the estimate. A job that runs out has still stored the fits that it made."""
        return (10 + math.ceil(3 * self._job(wildcards).seconds / 60)) * int(2 ** (attempt - 1))

    def print_overview(self, _wildcards: object) -> list[Path]:
        """An input function, as a job would bury its message under Snakemake's report."""
        with plain_errors():
            show(self._study.planner.overview(self._machine))
        return []

    def refuse_file(self, _wildcards: object) -> list[Path]:
        """Snakemake would otherwise take a file that exists for one that is up to date."""
        with plain_errors():
            raise ChoicefitError("results are published whole. Name no file, and run the study.")

    def start(self) -> None:
        from choicefit.pipeline.progress import show_progress

        if self._run:
            with plain_errors():
                self._run.start()
            if fits := sum(job.fits for job in self._run.plan.jobs):
                show_progress(self._run.work.progress, fits)
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, _stop_jobs)

    def finish(self) -> None:
        if self._run and self._run.unfinished:
            print("Some jobs were left out, so no results were published.", file=sys.stderr)
        elif self._run:
            with plain_errors():
                self._run.finish()

    def explain_failure(self) -> None:
        """End on what the failed jobs said, and not on Snakemake's account of them."""
        if self._run:
            logs = [self._run.work.of_job(job.name).log for job in self._run.unfinished]
            endings = [_ending(log) for log in logs if log.exists()]
            print(*dict.fromkeys(filter(None, endings)), sep="\n", file=sys.stderr)
        raise SystemExit(1)

    @cached_property
    def _study(self) -> "OpenStudy":
        """Snakemake's merged `config` is not used: a study inherits nothing."""
        from choicefit.pipeline.opening import named_study
        from choicefit.reading.sources import download, needs_download

        settings, from_cli = self._workflow.config_settings, os.environ.get(STUDY_VARIABLE)
        path = only_study_file(settings.configfiles or ([Path(from_cli)] if from_cli else []))
        study = named_study(path, settings.config)
        for source in filter(needs_download, study.planner.file.sources):
            if self._workflow.output_settings.dryrun:
                show(f"A run would download {source.path[0]}, and then plan its jobs.")
                raise SystemExit(0)
            download(source)
        return study

    @property
    def _machine(self) -> Machine:
        """Snakemake settles this only after it has read the Snakefile."""
        resources, is_cluster = self._workflow.resource_settings, self._workflow.non_local_exec
        if self._workflow.dryrun:  # which hides the executor, but not a cluster's --jobs
            is_cluster = (resources.nodes or 0) > (resources.cores or 1)
        workers = (resources.nodes if is_cluster else resources.cores) or 1
        return Machine(min(workers, _MOST_WORKERS), is_cluster)

    @cached_property
    def _jobs(self) -> dict[str, Job]:
        return {job.name: job for job in self._run.plan.jobs} if self._run else {}

    def _job(self, wildcards: Any) -> Job:
        if self._run:
            return self._jobs[wildcards.job]
        return Job.read(Work(WORK / wildcards.study / wildcards.run, wildcards.job))


def _ending(log: Path) -> str:
    """From the error's message or traceback on."""
    found = re.search(r"^(Error: |Traceback).*", log.read_text("utf-8", "replace"), re.M | re.S)
    return found[0].strip() if found else ""


def _stop_jobs(*_: object) -> None:
    """Snakemake itself would wait for running jobs to end."""
    logging.disable()
    print("\nStopped. Finished fits are kept: the same command carries on.", file=sys.stderr)
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            process.terminate()
    raise SystemExit(1)
