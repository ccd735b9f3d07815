"""Snakemake's defaults, bent to a study: quiet, one study file, and no manual recovery.

These are done here, not by command-line flags, so that plain `snakemake` behaves as ./run.
"""

import logging
import math
import os
import shlex
import signal
import sys
from collections.abc import Callable
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

import psutil

from choicefit.errors import plain_errors
from choicefit.files import IS_INSTALLED, PROJECT
from choicefit.pipeline.batches import Batch, Machine
from choicefit.pipeline.kinds import run_of
from choicefit.study.load import only_study_file, overridden_keys

COMMAND = f"{shlex.quote(sys.executable)} -P -m choicefit"
_MOST_WORKERS = 10_000  # stands for --jobs unlimited


def batch_megabytes(_wildcards: object, input: Any, attempt: int) -> int:
    return Batch.read(Path(input.batch)).megabytes << (attempt - 1)


def batch_minutes(_wildcards: object, input: Any, attempt: int) -> int:
    """Three times the estimate. A job that runs out has still stored the fits that it made."""
    return (10 + math.ceil(Batch.read(Path(input.batch)).seconds / 20)) << (attempt - 1)


class Host:
    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow
        if not IS_INSTALLED:
            os.environ["PYTHONPATH"] = str(PROJECT / "workflow")
        self._hide_job_chatter()
        with plain_errors():
            # Snakemake's merged `config` is not used: a study inherits nothing.
            path = _shortest(only_study_file(workflow.config_settings.configfiles))
            self.run = run_of(overridden_keys(path, workflow.config_settings.config), str(path))

    def once_prepared[*Arguments](
        self, files: Callable[[*Arguments], list[Path]], *arguments: *Arguments
    ) -> Callable[[object], list[Path]]:
        """An input function, for files that are known once the data have been read."""

        def inputs(_wildcards: object) -> list[Path]:
            # As --nolock and --rerun-incomplete. The study's own lock is held instead, and
            # unlike Snakemake's it does not outlive a crash.
            self._workflow.persistence.lock = nullcontext
            self._workflow.dag_settings.force_incomplete = True
            self._pass_on_the_request()
            with plain_errors():
                return files(*arguments)

        return inputs

    def print_overview(self, _wildcards: object) -> list[Path]:
        """An input function, as a job would bury its message under Snakemake's report."""
        self._pass_on_the_request()
        with plain_errors():
            text = self.run.overview()
        sys.stdout.buffer.write(f"{text}\n".encode())  # as the summary is, whatever the locale
        return []

    def start(self) -> None:
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, _stop_jobs)
        if self.run.is_stale:
            self.run.set_aside_old_results()
        self.run.announce()

    def _pass_on_the_request(self) -> None:
        """Snakemake settles these only after it has read the Snakefile."""
        resources, is_cluster = self._workflow.resource_settings, self._workflow.non_local_exec
        if self._workflow.dryrun:  # which hides the executor, but not a cluster's --jobs
            is_cluster = (resources.nodes or 0) > (resources.cores or 1)
        workers = (resources.nodes if is_cluster else resources.cores) or 1
        self.run.machine = Machine(min(workers, _MOST_WORKERS), is_cluster)
        self.run.targets = self._workflow.dag_settings.targets

    def _hide_job_chatter(self) -> None:
        """From the terminal only. Snakemake's log file keeps everything."""
        shown = self._workflow.output_settings
        if not (shown.dryrun or shown.verbose or shown.printshellcmds):
            for handler in logging.getLogger("snakemake.logging").handlers:
                if handler.name == "DefaultStreamHandler":
                    handler.setLevel(logging.WARNING)


def _stop_jobs(*_: object) -> None:
    """Snakemake itself would wait for running jobs to end."""
    for handler in logging.getLogger("snakemake.logging").handlers:
        handler.setLevel(logging.CRITICAL)
    print("\nStopped. Finished fits are kept: the same command carries on.", file=sys.stderr)
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            process.terminate()
    raise KeyboardInterrupt


def _shortest(path: Path) -> Path:
    return min(path, Path(os.path.relpath(path)), key=lambda each: len(str(each)))
