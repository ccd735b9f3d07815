# The fits go to the store, not to `output`, which Snakemake deletes before and after a failure.


wildcard_constraints:
    batch=r"\d+",


rule compile:
    """Compile the Stan program, unless it is cached."""
    output:
        touch(STUDY.work / "compiled"),
    localrule: True
    shell:
        "{COMMAND} compile"


rule fit_tempered:
    """WBIC, the evidence and the MAP, for a batch of participants and models."""
    input:
        STUDY.batch("tempered", "{batch}"),
        rules.compile.output,
    output:
        touch(STUDY.work / "tempered-{batch}.done"),
    shell:
        "{COMMAND} fit {STUDY.path:q} tempered {wildcards.batch}"


rule fit_posterior:
    """Medians and intervals under the winner, for a batch of participants."""
    input:
        STUDY.batch("posterior", "{batch}"),
        STUDY.posterior_models,
        rules.compile.output,
    output:
        touch(STUDY.work / "posterior-{batch}.done"),
    shell:
        "{COMMAND} fit {STUDY.path:q} posterior {wildcards.batch}"
