"""A run of a study that fits sub-models to a bandit task."""

import shutil
import sys
from functools import cached_property
from pathlib import Path

from choicefit.errors import StudyError
from choicefit.files import write_whole
from choicefit.pipeline.batches import Errand, Workload, missing_fits
from choicefit.pipeline.compile_job import is_tried_out
from choicefit.pipeline.plan import Plan, programs, save_trials
from choicefit.pipeline.progress import show_progress
from choicefit.pipeline.run import Run
from choicefit.report.overview import overview, time_for, what_was_read
from choicefit.study.load import Study
from choicefit.trials.study_data import study_dataset

_ON_REQUEST: tuple[Errand, ...] = ("sensitivity", "recovery")
_NEED_PAYOFFS = ("demonstrator", "predictive_checks", "recovery")


class BanditRun(Run):
    rules = ("fitting", "comparison", "simulation")
    report_step = "report_study"

    def __init__(self, study: Study) -> None:
        super().__init__(study.file.name)
        self.study = study
        self.typeset = "model_comparison" if study.file.data else ""
        self._requested: list[Errand] = []

    @cached_property
    def workload(self) -> Workload:
        for program in programs(self.study.models):
            program.check_syntax()
        dataset = study_dataset(self.study)
        return Workload(Plan.of(self.study, dataset), dataset)

    def overview(self) -> str:
        return overview(self.workload, self.machine.workers)

    def tables(self, step: str) -> list[Path]:
        """With those that conditions add to the step."""
        data = self.study.file.data
        has_conditions = data and (data.columns.condition or "condition" in data.in_file_name)
        further = {"comparison": "condition_models", "estimates": "condition_parameters"}
        return self.folder.tables(step, *[further[step]] * bool(has_conditions))

    def compiled(self) -> list[Path]:
        return list(map(self.folder.compiled, range(len(programs(self.study.models)))))

    def finished(self, errand: Errand) -> list[Path]:
        """The files that mark an errand's jobs as done."""
        self.prepare()
        is_new = errand in _ON_REQUEST and errand not in self._requested
        if is_new and (self.is_stale or not self._has_tables(errand)):
            self._requested.append(errand)
            self.folder.progress.unlink(missing_ok=True)
            self._write_batches(errand)
        batches = self.folder.work.glob(self.folder.batch(errand, "*").name)
        return [self.folder.plan, *sorted(batch.with_suffix(".done") for batch in batches)]

    def reported(self) -> list[Path]:
        file, steps = self.study.file, list[str]()
        self.prepare()
        if file.data and file.task.payoffs:
            steps += ["demonstrator", "predictive"]
        for errand in _ON_REQUEST:
            if errand in self.targets or (not self.is_stale and self._has_tables(errand)):
                steps.append(errand)
        fitted = [*self.tables("comparison"), *self.tables("estimates")] if file.data else []
        return [
            *fitted,
            *self.folder.tables(*steps),
            *[self.folder.demonstrator] * ("demonstrator" in steps),
        ]

    def announce(self) -> None:
        if self.is_stale:
            print(what_was_read(self.workload), end="\n\n", file=sys.stderr)
        for errand in self._requested:
            shutil.rmtree(self.folder.side_keys(errand), ignore_errors=True)
            print(time_for(errand, self.workload, self.machine.workers), file=sys.stderr)
        if self.is_stale or self._requested:
            further = sum(map(self.workload.fit_count, self._requested))
            show_progress(self.folder, self.workload if self.is_stale else None, further)

    def _plan(self) -> bytes:
        file = self.study.file
        for target in _NEED_PAYOFFS:
            if target in self.targets and not file.task.payoffs:
                raise StudyError(
                    f"{target} simulates the task, so add task.payoffs to the study file: the "
                    "arms' means and their noise, as in {means: [40, 60], sd: 10} or "
                    "{means: [0.3, 0.7], noise: bernoulli}. See docs/simulating.md."
                )
        if not file.data and set(self.targets) != {"recovery"}:
            raise StudyError("the study has no data to fit. Add data, or run the target recovery.")
        return self.workload.plan.as_json()

    def _has_tables(self, errand: Errand) -> bool:
        return all(path.exists() for path in self.folder.tables(errand))

    def _has_every_fit(self) -> bool:
        if not self.study.file.data:
            return True
        plan, models = self.workload.plan, self.folder.read_posterior_models()
        posteriors = missing_fits(plan, "posterior", list(plan.participants), models)
        return not self.workload.tempered and not posteriors

    def _write_inputs(self) -> None:
        save_trials(self.workload.dataset, self.folder.trials)
        self.workload.dataset.layout.save(self.folder.layout)
        for mark, program in zip(self.compiled(), programs(self.study.models), strict=True):
            if program.is_compiled and not is_tried_out(program):
                mark.touch()
        self._write_batches("tempered")
        self._write_batches("posterior")

    def _write_batches(self, errand: Errand) -> None:
        for suffix in (".json", ".done"):
            for old in self.folder.work.glob(self.folder.batch(errand, "*", suffix).name):
                old.unlink()
        for number, batch in enumerate(self.workload.batches(errand, self.machine), 1):
            write_whole(self.folder.batch(errand, number), batch.model_dump_json().encode())
