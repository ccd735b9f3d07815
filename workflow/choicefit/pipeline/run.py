"""The start and the end of a planned run. Whoever holds it runs the jobs in between."""

import shutil
import sys
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from choicefit.errors import ChoicefitError
from choicefit.files import RESULTS, checksum, to_json, write_whole
from choicefit.jobs.compiling import is_compiling
from choicefit.jobs.job import Job
from choicefit.jobs.work import WORK, Work
from choicefit.manifest import FIT_KEYS, MANIFEST, Manifest
from choicefit.pipeline.ownership import check_owner, owner_after_run
from choicefit.pipeline.planning import RunPlan
from choicefit.pipeline.publishing import publish
from choicefit.pipeline.swapping import recover
from choicefit.words import counted, show


class Run:
    def __init__(self, plan: RunPlan) -> None:
        self.plan = plan
        # Snakemake's wildcards reach a cluster's shell unquoted. No study's name has a plus.
        self._runs = WORK / plan.study.folder.name.replace(" ", "+")
        self.work = Work(self._runs / uuid.uuid4().hex[:12])
        self._held = ExitStack()

    def done(self, job: Job) -> Path:
        return self.work.of_job(job.name).done(job.rule)

    @property
    def unfinished(self) -> list[Job]:
        return [job for job in self.plan.jobs if not self.done(job).exists()]

    def start(self) -> None:
        """Lock the study, and write what its jobs start from."""
        plan, study = self.plan, self.plan.study
        if not plan.jobs:
            return
        self._held.enter_context(locked(self._runs))
        recover(study.folder)
        check_owner(study.folder, study.path, plan.record)  # again, now that it cannot change
        for earlier in self._runs.glob("*/"):
            shutil.rmtree(earlier, ignore_errors=True)
        write_whole(self.work.record, plan.record)
        self.work.input("").mkdir()
        study.planner.write_inputs(self.work, plan.parts)
        for job in plan.jobs:
            job.write(self.work)
        print(study.planner.announcement(plan.parts, plan.machine), end="\n\n", file=sys.stderr)
        if programs := sum(map(is_compiling, plan.jobs)):
            print(f"Compiling {counted(programs, 'Stan program')}, once only.", file=sys.stderr)

    def finish(self) -> None:
        """Publish the results, and show their summary."""
        folder = self.plan.study.folder
        with self._held:
            remarks = self._publish() if self.plan.jobs else []
            self._follow_renamed_study_file()
        show((folder / "summary.txt").read_text("utf-8").removesuffix("\n"))
        for remark in remarks:
            print(remark, file=sys.stderr)
        if (published := Manifest.read(folder)) and published.failure:
            raise ChoicefitError(published.failure)

    def close(self) -> None:
        """Unlock the study, for a process that lives on."""
        self._held.close()

    def _follow_renamed_study_file(self) -> None:
        """Even with nothing to run, as a new study might take the old name."""
        folder = self.plan.study.folder
        owner, published = owner_after_run(folder, self.plan.study.path), Manifest.read(folder)
        if published and published.study_file != owner:
            with locked(self._runs):
                write_whole(folder / MANIFEST, to_json(replace(published, study_file=owner)))

    def _publish(self) -> list[str]:
        work, study = self.work, self.plan.study
        write_whole(work.results / FIT_KEYS, "".join(f"{line}\n" for line in work.noted()).encode())
        files = sorted(path for path in work.results.rglob("*") if path.is_file())
        manifest = Manifest(
            study_file=owner_after_run(study.folder, study.path),
            parts=sorted(self.plan.parts),
            failure=work.failure.read_text("utf-8") if work.failure.exists() else "",
            files={path.relative_to(work.results).as_posix(): checksum(path) for path in files},
        )
        remarks = publish(work.results, manifest, study.folder)
        for part in work.path.glob("*/"):
            if part != work.log.parent:
                shutil.rmtree(part, ignore_errors=True)
        return remarks


@contextmanager
def locked(runs: Path) -> Iterator[None]:
    """Of one study's folder of runs. The system frees it when the process ends, however it ends."""
    try:
        lock = FileLock(runs / "lock", thread_local=False).acquire(timeout=0)
    except Timeout:
        folder = RESULTS / runs.name.replace("+", " ")
        raise ChoicefitError(
            f"another run is working in {folder}. Wait for it to end, or stop it."
        ) from None
    with lock:
        yield
