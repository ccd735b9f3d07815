"""The last job of every study."""

from choicefit.files import write_whole
from choicefit.jobs.work import Work
from choicefit.kinds.bandit.jobs.summarising import with_every_caveat
from choicefit.kinds.bandit.plan import Plan
from choicefit.kinds.bandit.report.sections import bandit_report
from choicefit.kinds.bandit.report.summary import summary
from choicefit.report import document
from choicefit.results import Results


def write_report(work: Work) -> None:
    plan = Plan.read(work.record)
    results = with_every_caveat(work) if plan.study.data else Results(work.results)
    document.write_report(bandit_report(plan, results), work.results)
    write_whole(work.summary, summary(plan.study, results).encode())
    name = "fits" if plan.study.data else "recovery_fits"
    if name in results and (results[name]["status"] == "failed").all():
        write_whole(work.failure, f"every fit failed. {name}.csv says why.".encode())
