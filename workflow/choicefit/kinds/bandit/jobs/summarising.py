"""The caveats of a run, and the summary of one that draws no figures."""

import pandas as pd

from choicefit.files import write_whole
from choicefit.jobs.work import Work
from choicefit.kinds.bandit.inputs import Inputs
from choicefit.kinds.bandit.jobs.comparing import save_comparison
from choicefit.kinds.bandit.jobs.kept_draws import save_draws_table
from choicefit.kinds.bandit.report import findings
from choicefit.kinds.bandit.report.summary import summary
from choicefit.results import Results
from choicefit.tables import write_table


def summarise_pooled(work: Work) -> None:
    """All that follows the fits under the target pooled. Figures would double its time."""
    inputs = Inputs(work)
    save_comparison(inputs, has_chains=False)
    if inputs.plan.study.fitting.keep_draws:
        save_draws_table(inputs, {})
    results = with_every_caveat(work)
    write_whole(work.summary, summary(inputs.plan.study, results).encode())
    if (results["pooled_scores"]["status"] == "failed").all():
        write_whole(work.failure, b"every pooled fit failed. pooled_group.csv says why.")


def with_every_caveat(work: Work) -> Results:
    """Once all the other tables are written."""
    caveats = list(dict.fromkeys(findings.doubts(Results(work.results))))  # a retry meets its own
    write_table(work.results / "caveats.csv", pd.DataFrame({"caveat": caveats}, dtype="str"))
    return Results(work.results)
