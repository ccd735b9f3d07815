import sys

sys.path.insert(0, f"{workflow.basedir}/workflow")

from choicefit.pipeline.folders import COMPARISON_TABLES, ESTIMATE_TABLES
from choicefit.pipeline.host import COMMAND, Host

HOST = Host(workflow)
STUDY = HOST.folder


onstart:
    HOST.start()


rule all:
    """Fit the study, and show its summary."""
    input:
        STUDY.tables(*COMPARISON_TABLES, *ESTIMATE_TABLES),
        summary=STUDY.summary,
    localrule: True
    shell:
        "cat {input.summary:q}"


include: "workflow/rules/fitting.smk"
include: "workflow/rules/comparison.smk"
include: "workflow/rules/tools.smk"
