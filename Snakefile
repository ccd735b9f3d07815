import sys

sys.path.insert(0, f"{workflow.basedir}/workflow")

from choicefit.pipeline.host import COMMAND, Host, batch_megabytes, batch_minutes

HOST = Host(workflow)
RUN = HOST.run
STUDY = RUN.folder


onstart:
    HOST.start()


rule all:
    """Run the study, and show its summary."""
    input:
        HOST.once_prepared(RUN.reported),
        RUN.documents,
        STUDY.figures,
    localrule: True
    shell:
        "cat {STUDY.summary:q}"


for stage in (*RUN.rules, "report", "tools"):

    include: f"workflow/rules/{stage}.smk"
