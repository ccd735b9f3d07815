"""Snakemake's defaults, bent to a study: quiet, one study file, and no manual recovery.

These are done here, not by command-line flags, so that plain `snakemake` behaves as ./run.
"""

import logging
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
from choicefit.files import PROJECT
from choicefit.pipeline.plan import Stage
from choicefit.pipeline.progress import show_progress
from choicefit.pipeline.run import Run
from choicefit.report.overview import overview, what_was_read
from choicefit.study.load import load_study, only_study_file

COMMAND = f"{shlex.quote(sys.executable)} -P -m choicefit"


class Host:
    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow
        os.environ["PYTHONPATH"] = str(PROJECT / "workflow")
        self._hide_job_chatter()
        with plain_errors():
            # Snakemake's merged `config` is not used: a study inherits nothing.
            path = _shortest(only_study_file(workflow.config_settings.configfiles))
            self._run = Run(load_study(path, workflow.config_settings.config))
        self.folder = self._run.folder

    def finished(self, stage: Stage) -> Callable[[object], list[Path]]:
        """An input function, for the marks that a stage's jobs leave."""

        def marks(_wildcards: object) -> list[Path]:
            with plain_errors():
                self._run.prepare(self._workflow.resource_settings.cores or 1)
            # As --nolock and --rerun-incomplete. The study's own lock is held instead, and
            # unlike Snakemake's it does not outlive a crash.
            self._workflow.persistence.lock = nullcontext
            self._workflow.dag_settings.force_incomplete = True
            return [self.folder.plan, *self._run.finished_batches(stage)]

        return marks

    def print_overview(self, _wildcards: object) -> list[Path]:
        """An input function, as a job would bury its message under Snakemake's report."""
        with plain_errors():
            text = overview(self._run.workload, self._workflow.resource_settings.cores or 1)
        sys.stdout.buffer.write(f"{text}\n".encode())  # as the summary is, whatever the locale
        return []

    def start(self) -> None:
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, _stop_jobs)
        if self._run.has_work:
            self._run.set_aside_old_results()
            print(what_was_read(self._run.workload), end="\n\n", file=sys.stderr)
            show_progress(self.folder, self._run.workload)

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
