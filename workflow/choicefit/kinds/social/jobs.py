"""The jobs of a social-learning study. Each imports only what it needs."""

from choicefit.jobs.analysis import AnalysisPlan, read_frame, write_documents
from choicefit.jobs.work import Work
from choicefit.kinds.social.schema import SocialStudy
from choicefit.results import Results
from choicefit.tables import write_tables

_Plan = AnalysisPlan[SocialStudy]


def analyse_pairs(work: Work) -> None:
    from choicefit.kinds.social.tables import social_tables

    trials = (read_frame(work, name) for name in ("participants", "demonstrators"))
    write_tables(work.results, social_tables(_Plan.read(work).study, *trials))


def report_pairs(work: Work) -> None:
    from choicefit.kinds.social.report import social_report

    plan = _Plan.read(work)
    write_documents(
        work,
        plan.study,
        social_report(plan, Results(work.results)),
        ["Timing of independence", "Exploration"],
    )
