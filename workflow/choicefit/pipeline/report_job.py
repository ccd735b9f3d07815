"""The last job of every study."""

from choicefit.files import write_whole
from choicefit.pipeline.folders import StudyFolder
from choicefit.pipeline.plan import Plan
from choicefit.report.bandit import bandit_report
from choicefit.report.document import write_report
from choicefit.report.summary import summary
from choicefit.results import Results


def report_study(folder: StudyFolder) -> None:
    plan, results = Plan.read(folder.plan), Results(folder.path)
    write_report(bandit_report(plan, results), folder)
    write_whole(folder.summary, summary(plan.study, results).encode())
    write_whole(folder.record, plan.as_json())  # last: it says that the rest is whole
