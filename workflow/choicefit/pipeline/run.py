"""One run of a study, as the Snakefile sees it.

Nothing is read until a rule asks, as every cluster job parses the Snakefile again.
"""

import shutil
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from choicefit.errors import ChoicefitError
from choicefit.files import PARTIAL_SUFFIX, to_json, write_whole
from choicefit.pipeline.batches import Workload, dealt, missing_fits
from choicefit.pipeline.folders import RESULTS, StudyFolder
from choicefit.pipeline.plan import Plan, Stage, save_trials
from choicefit.study.load import Study
from choicefit.trials.dataset import read_dataset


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


class Run:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.folder = StudyFolder(RESULTS / study.file.name)
        self.has_work = False
        self._lock: BaseFileLock | None = None

    @cached_property
    def workload(self) -> Workload:
        dataset = read_dataset(self.study.file.data, self.study.file.task)
        return Workload(Plan.of(self.study, dataset), dataset)

    def prepare(self, cores: int) -> None:
        """Check the data and write the jobs' inputs, unless the tables are up to date."""
        if self._lock:
            return
        plan = self.workload.plan.as_json()
        self._lock = locked(self.folder)
        self.has_work = not self._is_up_to_date(plan)
        if not self.has_work:
            return
        if self.folder.work.exists():
            shutil.rmtree(self.folder.work)
        self.folder.work.mkdir()
        save_trials(self.workload.dataset, self.folder.trials)
        batches: dict[Stage, Sequence[object]] = {
            "tempered": dealt(self.workload.tempered, cores),
            "posterior": dealt(self.workload.posterior, cores),
        }
        for stage, jobs in batches.items():
            for number, job in enumerate(jobs, 1):
                write_whole(self.folder.batch(stage, str(number)), to_json(job))
        write_whole(self.folder.plan, plan)

    def finished_batches(self, stage: Stage) -> list[Path]:
        """The files that mark a stage's jobs as done."""
        pattern = self.folder.batch(stage, "*").name
        return sorted(batch.with_suffix(".done") for batch in self.folder.work.glob(pattern))

    def set_aside_old_results(self) -> None:
        """An interrupted run then leaves no old table beside new ones, and has lost none."""
        folder = self.folder
        if folder.record.exists():
            shutil.rmtree(folder.previous, ignore_errors=True)
            folder.previous.mkdir()
            for path in filter(Path.exists, folder.outputs):
                path.rename(folder.previous / path.name)
        for path in (*folder.outputs, *folder.path.glob(f".*{PARTIAL_SUFFIX}")):
            path.unlink(missing_ok=True)

    def _is_up_to_date(self, plan: bytes) -> bool:
        """Rests on content alone, not on times or on Snakemake's own record."""
        try:
            if not self.folder.plan.read_bytes() == self.folder.record.read_bytes() == plan:
                return False
            models = self.folder.read_posterior_models()
        except (FileNotFoundError, ValueError):
            return False
        people = list(self.workload.plan.participants)
        posteriors = missing_fits(self.workload.plan, "posterior", people, models)
        return not self.workload.tempered and not posteriors
