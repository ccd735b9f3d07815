# The fits go to the store, not to `output`, which Snakemake deletes before and after a failure.


wildcard_constraints:
    number=r"\d+",


AFTER = {
    "tempered": [],
    "posterior": [STUDY.posterior_models],
    "sensitivity": [],
    "recovery": [STUDY.posterior_models] * (RUN.study.file.recovery_source == "fitted"),
}


rule compile:
    """Compile one Stan program, unless it is cached."""
    output:
        touch(STUDY.compiled("{number}")),
    localrule: True
    shell:
        "{COMMAND} compile {STUDY.path:q} {wildcards.number}"


rule fit:
    """One batch of fits."""
    input:
        RUN.compiled(),
        lambda wildcards: AFTER[wildcards.errand],
        batch=STUDY.batch("{errand}", "{number}"),
    output:
        touch(STUDY.batch("{errand}", "{number}", ".done")),
    wildcard_constraints:
        errand="|".join(AFTER),
    resources:
        mem_mb=batch_megabytes,
        runtime=batch_minutes,
    shell:
        "{COMMAND} fit {STUDY.path:q} {wildcards.errand} {wildcards.number}"
