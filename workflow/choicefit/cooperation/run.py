"""A run of a cooperation study."""

from choicefit.cooperation.cells import Cells, with_period_zero
from choicefit.cooperation.decisions import read_decisions
from choicefit.cooperation.schema import CooperationStudy
from choicefit.pipeline.analysis import AnalysisRun, Input
from choicefit.trials.sources import trial_files
from choicefit.words import listed


class CooperationRun(AnalysisRun[CooperationStudy]):
    rules = ("cooperation",)
    report_step = "report_cooperation"
    typeset = "held_out_scores"
    steps = ("bayesian", "held_out")

    def _read(self) -> Input:
        files = trial_files(self.study.data)
        table = read_decisions(files, self.study.data)
        with_coins = with_period_zero(table, self.study.seed)
        for model in self.study.models:  # a formula may fail on these values, as log(0) does
            Cells.by_part(model, with_coins)
        facts = [
            f"{len(table):,} decisions in {table['structure'].nunique():,} game structures",
            f"studies: {listed(sorted(table['study'].unique()), 12)}",
            f"{(table['period'] == 1).sum():,} runs of one player through one game, of up to "
            f"{table['period'].max():,} periods",
            f"{table['cooperated'].mean():.1%} of the decisions cooperate",
            f"models: {listed([model.name for model in self.study.models], 12)}",
        ]
        return Input({"decisions": table}, files, facts)
