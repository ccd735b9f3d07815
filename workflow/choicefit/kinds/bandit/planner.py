"""Plan a run of a study that fits sub-models to a bandit task."""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Self

from choicefit.errors import StudyError
from choicefit.jobs.compiling import compile_jobs
from choicefit.jobs.job import Job, Machine, names
from choicefit.jobs.kind import Planner
from choicefit.jobs.work import Work
from choicefit.kinds.bandit.inputs import save_dataset
from choicefit.kinds.bandit.learner_checks import check_learner
from choicefit.kinds.bandit.plan import Plan
from choicefit.kinds.bandit.programs import programs
from choicefit.kinds.bandit.report.overview import overview, time_for, what_was_read
from choicefit.kinds.bandit.study.checked import Study, checked_study
from choicefit.kinds.bandit.study.schema import StudyFile
from choicefit.kinds.bandit.study.submodel import SubModel
from choicefit.kinds.bandit.trials.own_columns import own_columns
from choicefit.kinds.bandit.trials.scans import check_scans, times_and_runs
from choicefit.kinds.bandit.trials.study_data import study_dataset
from choicefit.kinds.bandit.workload import BatchKind, Workload

if TYPE_CHECKING:
    import pandas as pd

_ON_REQUEST: tuple[BatchKind, ...] = ("sensitivity", "recovery", "power")
_NEED_PAYOFFS = ("demonstrator", "predictive_checks", "recovery", "power")


class BanditPlanner(Planner):
    file: StudyFile

    def __init__(self, study: Study) -> None:
        self.study, self.file = study, study.file

    @classmethod
    def of(cls, keys: Mapping[str, object], origin: str) -> Self:
        return cls(checked_study(keys, origin))

    @cached_property
    def workload(self) -> Workload:
        for model in self._by_own_learner.values():
            check_learner(model)
        dataset = study_dataset(self.study)
        plan, regressors = Plan.of(self.study, dataset), self.file.regressors
        if regressors and set(regressors.at) != {"map"} and not plan.design:
            raise StudyError(f"regressors.at: can only be map here, as {self.file.pooling_needs}.")
        return Workload(plan, dataset)

    @cached_property
    def _own_columns(self) -> "pd.DataFrame | None":
        return own_columns(self.file.data) if self.file.data and self.file.regressors else None

    def overview(self, machine: Machine) -> str:
        self.record()
        return overview(self.workload, machine.workers)

    def record(self) -> bytes:
        record, regressors = self.workload.plan.as_json(), self.file.regressors
        if regressors and regressors.events and self._own_columns is not None:
            scans = times_and_runs(self._own_columns, regressors.events)
            check_scans(scans, self.workload.dataset)
        return record

    def parts(self, targets: Collection[str]) -> set[str]:
        for target in _NEED_PAYOFFS:
            can_be_estimated = target != "demonstrator" and self.file.data
            if (
                target in targets
                and not self.file.task.payoffs
                and not (can_be_estimated and self.workload.dataset.world)
            ):
                raise StudyError(
                    f"{target} simulates the task, so add task.payoffs to the study file: the "
                    "arms' means and their noise, as in {means: [40, 60], sd: 10} or "
                    "{means: [0.3, 0.7], noise: bernoulli}. If the means change, name the columns "
                    "that decide them in task.estimate_payoffs. See docs/simulating.md."
                )
        requested = {part for part in _ON_REQUEST if part in targets}
        if self.file.recovery.power and "recovery" in targets:
            requested.add("power")
        if "power" in targets and not self.file.recovery.power:
            raise StudyError("power needs recovery.power. See docs/compare-groups.md.")
        if self.file.data and set(targets) == {"pooled"}:
            if not self.workload.plan.design:
                raise StudyError(
                    f"{self.file.pooling_needs}. Run the whole study, which needs no such fit."
                )
            return {"pooled"}
        if self.file.data:
            return {"all", "pooled", *requested}
        if not set(targets) <= {"recovery", "power"}:
            raise StudyError("the study has no data to fit. Add data, or run the target recovery.")
        return set(requested)

    def jobs(self, parts: Collection[str], machine: Machine) -> list[Job]:
        jobs = compile_jobs(programs(self.study.models), machine)

        def step(function: str, needs: list[str]) -> list[str]:
            name = function.partition(":")[2]
            jobs.append(Job(name, f"{__package__}.jobs.{function}", needs))
            return [name]

        def fits(kind: BatchKind, needs: list[str]) -> list[str]:
            jobs.extend(batches := self.workload.batches(kind, machine, needs))
            return names(batches) or needs

        ready = names(jobs)
        if self._by_own_learner:
            ready = step("trying:try_learners", ready)
        if set(parts) == {"pooled"}:
            if machine.workers > len(self.workload.pooled):  # otherwise each searches for itself
                ready = fits("peaks", ready)
            step("summarising:summarise_pooled", fits("pooled", ready))
            return jobs
        compared = ready
        if "all" in parts:
            compared = step("comparing:compare_models", fits("pooled", fits("tempered", ready)))
            estimated = step("estimating:estimate_parameters", fits("posterior", compared))
            if self.file.regressors:
                step("regressors:write_regressors", compared)
            if self.file.task.payoffs:
                step("playing:play_demonstrator", estimated)
            if self.workload.dataset.world:
                step("playing:check_predictions", estimated)
        if "sensitivity" in parts:
            refitted = fits("pooled_sensitivity", fits("sensitivity", ready))
            step("comparing:compare_priors", list(dict.fromkeys([*compared, *refitted])))
        if "recovery" in parts:
            truths_known = compared if self.file.recovery_source == "fitted" else ready
            step(
                "recovery:tabulate_recovery",
                fits("pooled_recovery", fits("recovery", truths_known)),
            )
        if "power" in parts:
            step("power:tabulate_power", fits("power", compared))
        step("reporting:write_report", [job.name for job in jobs if not job.fits])
        return jobs

    def announcement(self, parts: Collection[str], machine: Machine) -> str:
        requested = [kind for kind in _ON_REQUEST if kind in parts]
        times = [time_for(kind, self.workload, machine.workers) for kind in requested]
        return "\n".join([what_was_read(self.workload), *times])

    def write_inputs(self, work: Work, parts: Collection[str]) -> None:
        plan = self.workload.plan
        save_dataset(self.workload.dataset, work)
        if self._own_columns is not None:
            self._own_columns.to_parquet(work.input("own_columns.parquet"))
        for model in plan.models if self.file.data else ():
            people, need = plan.participants, plan.need(model)
            work.note_stored([plan.key("peaks", who, model) for who in people], "cache")
            tempered = [plan.key("tempered", who, model) for who in people]
            work.note_stored(tempered, need if "all" in parts else "cache")
            work.note_stored([plan.pool(model).key] if plan.design else [], need)

    @property
    def _by_own_learner(self) -> dict[str, SubModel]:
        """One model for each learner of the user's that is in use."""
        return {model.learner_name: model for model in self.study.models.values() if model.written}
