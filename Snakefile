import signal
import sys

# Until the first job there is nothing to tidy, so Ctrl-C need not end in a traceback.
signal.signal(signal.SIGINT, signal.SIG_DFL)
sys.path.insert(0, f"{workflow.basedir}/workflow")

from choicefit.pipeline.host import COMMAND, JOB, TARGETS, Host

HOST = Host(workflow)


onstart:
    HOST.start()


onsuccess:
    HOST.finish()


onerror:
    HOST.explain_failure()


rule all:
    """Run the study, and show its summary."""
    input:
        HOST.every_job,
    localrule: True


include: "workflow/rules/study.smk"
include: "workflow/rules/tools.smk"
