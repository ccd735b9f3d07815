"""One run of a study, as the Snakefile sees it.

Nothing is read until a rule asks, as every cluster job parses the Snakefile again.
"""

import atexit
import shutil
from abc import ABC, abstractmethod
from collections.abc import Collection
from pathlib import Path
from typing import ClassVar

from filelock import BaseFileLock, FileLock, Timeout

from choicefit.errors import ChoicefitError
from choicefit.files import PARTIAL_SUFFIX, write_whole
from choicefit.pipeline.batches import Machine
from choicefit.pipeline.folders import RESULTS, StudyFolder


def locked(folder: StudyFolder) -> BaseFileLock:
    """The system frees this lock when its process ends, however it ends."""
    lock = FileLock(folder.lock, thread_local=False)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise ChoicefitError(
            f"another run is working in {folder.path}. Wait for it to end, or stop it."
        ) from None
    return lock


def _put_back(old_work: Path, work: Path) -> None:
    """After a run that never started, such as a dry run, the finished one is still current."""
    if old_work.exists():
        shutil.rmtree(work, ignore_errors=True)
        old_work.rename(work)


class Run(ABC):
    """What every kind of study does alike."""

    rules: ClassVar[tuple[str, ...]]
    """Its files in workflow/rules/."""
    report_step: ClassVar[str]
    typeset: str = ""
    """The table that the report also saves as LaTeX and Markdown."""

    def __init__(self, name: str) -> None:
        self.folder = StudyFolder(RESULTS / name)
        self.machine = Machine(workers=1)
        self.targets: Collection[str] = ()
        self.is_stale = False
        self._lock: BaseFileLock | None = None

    @abstractmethod
    def overview(self) -> str:
        """What `check` prints."""

    @abstractmethod
    def reported(self) -> list[Path]:
        """The tables that the report waits for."""

    @abstractmethod
    def announce(self) -> None:
        """Tell the user what is about to be done."""

    @abstractmethod
    def _plan(self) -> bytes:
        """Reads and checks the data."""

    @property
    def documents(self) -> list[Path]:
        """What the report's step writes, beside the figures."""
        folder = self.folder
        return [
            folder.report,
            folder.summary,
            *(folder.typeset(self.typeset) if self.typeset else []),
        ]

    def _has_every_fit(self) -> bool:
        return True

    def _write_inputs(self) -> None:  # noqa: B027
        """For the jobs, beside the plan."""

    def prepare(self) -> None:
        """Check the data and write the jobs' inputs, unless the tables are up to date."""
        if self._lock:
            return
        plan = self._plan()
        self._lock = locked(self.folder)
        self.is_stale = not self._is_up_to_date(plan)
        if self.is_stale:
            shutil.rmtree(self.folder.old_work, ignore_errors=True)
            if self.folder.work.exists():
                self.folder.work.rename(self.folder.old_work)
                atexit.register(
                    _put_back, self.folder.old_work.absolute(), self.folder.work.absolute()
                )
            self.folder.work.mkdir()
            self._write_inputs()
            write_whole(self.folder.plan, plan)

    def set_aside_old_results(self) -> None:
        """An interrupted run then leaves no old table beside new ones, and has lost none."""
        folder = self.folder
        shutil.rmtree(folder.old_work, ignore_errors=True)
        if folder.record.exists():
            shutil.rmtree(folder.previous, ignore_errors=True)
            folder.previous.mkdir()
            for path in filter(Path.exists, folder.outputs):
                path.rename(folder.previous / path.name)
        shutil.rmtree(folder.figures, ignore_errors=True)
        for path in (*folder.outputs, *folder.path.glob(f".*{PARTIAL_SUFFIX}")):
            path.unlink(missing_ok=True)

    def _is_up_to_date(self, plan: bytes) -> bool:
        """Rests on content alone, not on times or on Snakemake's own record."""
        try:
            is_same = self.folder.plan.read_bytes() == self.folder.record.read_bytes() == plan
            return is_same and self._has_every_fit()
        except (FileNotFoundError, ValueError):
            return False
