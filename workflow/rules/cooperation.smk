rule compare_by_wbic:
    """Fit each model to all the decisions in Stan."""
    input:
        HOST.once_prepared(RUN.planned),
    output:
        STUDY.tables("bayesian"),
    localrule: True
    shell:
        "{COMMAND} {rule} {STUDY.path:q}"


rule score_held_out:
    """The three tests, the sensitivity analysis and the new games."""
    input:
        STUDY.tables("bayesian"),
    output:
        STUDY.tables("held_out"),
    localrule: True
    shell:
        "{COMMAND} {rule} {STUDY.path:q}"
