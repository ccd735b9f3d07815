"""The jobs of a cooperation study. Each imports only what it needs."""

import pandas as pd

from choicefit.jobs.analysis import AnalysisPlan, read_frame, write_documents
from choicefit.jobs.work import Work
from choicefit.kinds.cooperation.counts import with_period_zero
from choicefit.kinds.cooperation.program import regression_program
from choicefit.kinds.cooperation.schema import CooperationStudy
from choicefit.results import Results
from choicefit.tables import write_tables

_Plan = AnalysisPlan[CooperationStudy]


def _inputs(work: Work) -> tuple[CooperationStudy, pd.DataFrame]:
    study = _Plan.read(work).study
    return study, with_period_zero(read_frame(work, "decisions"), study.seed)


def compare_by_wbic(work: Work) -> None:
    from choicefit.kinds.cooperation.bayesian import bayesian_table

    table = bayesian_table(regression_program().compiled(), *_inputs(work))
    write_tables(work.results, {"bayesian": table})


def score_held_out(work: Work) -> None:
    from choicefit.kinds.cooperation.tables import held_out_tables

    write_tables(work.results, held_out_tables(*_inputs(work), Results(work.results)["bayesian"]))


def report_cooperation(work: Work) -> None:
    from choicefit.kinds.cooperation.report import cooperation_report

    plan = _Plan.read(work)
    write_documents(
        work,
        plan.study,
        cooperation_report(plan, Results(work.results)),
        ["The answer", "Unseen structures", "Unseen studies"],
    )
