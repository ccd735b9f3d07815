# A study's kind plans its jobs: see workflow/choicefit/jobs/kind.py. Their fits go to the store,
# and not to `output`, which Snakemake deletes before and after a failure.


wildcard_constraints:
    study="[^/]+",
    run="[^/]+",
    job="[^/]+",


# Each of these is the whole study, with its planning told what else is wanted.
for target in TARGETS:

    rule:
        name:
            target
        input:
            HOST.every_job,
        localrule: True


rule fit:
    """One batch of fits, which a cluster can take."""
    input:
        HOST.earlier_jobs,
    output:
        touch(JOB.done("fit")),
    log:
        JOB.log,
    resources:
        mem_mb=HOST.megabytes,
        runtime=HOST.minutes,
    shell:
        "exec {COMMAND} job {output:q} >> {log:q} 2>&1"


rule step:
    """Compile a program, or write tables or the report."""
    input:
        HOST.earlier_jobs,
    output:
        touch(JOB.done("step")),
    log:
        JOB.log,
    localrule: True
    shell:
        "exec {COMMAND} job {output:q} >> {log:q} 2>&1"


rule single_file:
    """Refused: a run is published whole."""
    input:
        HOST.refuse_file,
    output:
        "results/{name,[^./][^/]*}/{file}",
