"""The jobs of a cooperation study. Each imports only what it needs."""

import pandas as pd

from choicefit.cooperation.cells import with_period_zero
from choicefit.cooperation.schema import CooperationStudy
from choicefit.pipeline.analysis import AnalysisPlan, finish, write_tables
from choicefit.pipeline.folders import StudyFolder
from choicefit.results import Results
from choicefit.stan.build import REGRESSION, program

_Plan = AnalysisPlan[CooperationStudy]


def _inputs(folder: StudyFolder) -> tuple[CooperationStudy, pd.DataFrame]:
    study = _Plan.read(folder).study
    return study, with_period_zero(pd.read_parquet(folder.frame("decisions")), study.seed)


def compare_by_wbic(folder: StudyFolder) -> None:
    from choicefit.cooperation.bayesian import bayesian_table

    table = bayesian_table(program("fit", REGRESSION).compiled(), *_inputs(folder))
    write_tables(folder, {"bayesian": table})


def score_held_out(folder: StudyFolder) -> None:
    from choicefit.cooperation.tables import held_out_tables

    write_tables(folder, held_out_tables(*_inputs(folder), Results(folder.path)["bayesian"]))


def report_cooperation(folder: StudyFolder) -> None:
    from choicefit.cooperation.report import cooperation_report

    plan = _Plan.read(folder)
    finish(
        folder,
        plan.study,
        cooperation_report(plan, Results(folder.path)),
        ["The answer", "Unseen structures", "Unseen studies"],
    )
