"""The jobs of a social-learning study. Each imports only what it needs."""

import pandas as pd

from choicefit.pipeline.analysis import AnalysisPlan, finish, write_tables
from choicefit.pipeline.folders import StudyFolder
from choicefit.results import Results
from choicefit.social.schema import SocialStudy

_Plan = AnalysisPlan[SocialStudy]


def analyse_pairs(folder: StudyFolder) -> None:
    from choicefit.social.tables import social_tables

    trials = (pd.read_parquet(folder.frame(name)) for name in ("participants", "demonstrators"))
    write_tables(folder, social_tables(_Plan.read(folder).study, *trials))


def report_pairs(folder: StudyFolder) -> None:
    from choicefit.social.report import social_report

    plan = _Plan.read(folder)
    finish(
        folder,
        plan.study,
        social_report(plan, Results(folder.path)),
        ["Timing of independence", "Exploration"],
    )
