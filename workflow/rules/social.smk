rule analyse_pairs:
    """The timing of independence, exploration, and each pair's curves and choices."""
    input:
        HOST.once_prepared(RUN.planned),
    output:
        STUDY.tables("social"),
    localrule: True
    shell:
        "{COMMAND} {rule} {STUDY.path:q}"


rule report_pairs:
    input:
        HOST.once_prepared(RUN.reported),
    output:
        STUDY.report,
        STUDY.summary,
    localrule: True
    shell:
        "{COMMAND} {rule} {STUDY.path:q}"
