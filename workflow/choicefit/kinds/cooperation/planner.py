"""Plan a run of a cooperation study."""

from collections.abc import Collection

from choicefit.jobs.analysis import AnalysisPlanner, Input
from choicefit.jobs.compiling import compile_jobs
from choicefit.jobs.job import Job, Machine, names
from choicefit.kinds.cooperation.counts import Counts, with_period_zero
from choicefit.kinds.cooperation.decisions import read_decisions
from choicefit.kinds.cooperation.program import regression_program
from choicefit.kinds.cooperation.schema import CooperationStudy
from choicefit.reading.sources import trial_files
from choicefit.words import listed

_JOBS = "choicefit.kinds.cooperation.jobs"


class CooperationPlanner(AnalysisPlanner[CooperationStudy]):
    schema = CooperationStudy

    def jobs(self, parts: Collection[str], machine: Machine) -> list[Job]:
        compiling = compile_jobs([regression_program()], Machine(machine.workers))  # all local
        return [
            *compiling,
            Job("compare_by_wbic", f"{_JOBS}:compare_by_wbic", names(compiling)),
            Job("score_held_out", f"{_JOBS}:score_held_out", ["compare_by_wbic"]),
            Job("write_report", f"{_JOBS}:report_cooperation", ["score_held_out"]),
        ]

    def _read(self) -> Input:
        files = trial_files(self.file.data)
        table = read_decisions(files, self.file.data)
        with_coins = with_period_zero(table, self.file.seed)
        for model in self.file.models:  # a formula may fail on these values, as log(0) does
            Counts.by_part(model, with_coins)
        facts = [
            f"{len(table):,} decisions in {table['structure'].nunique():,} game structures",
            f"studies: {listed(sorted(table['study'].unique()), 12)}",
            f"{(table['period'] == 1).sum():,} runs of one player through one game, of up to "
            f"{table['period'].max():,} periods",
            f"{table['cooperated'].mean():.1%} of the decisions cooperate",
            f"models: {listed([model.name for model in self.file.models], 12)}",
        ]
        return Input({"decisions": table}, files, facts)
