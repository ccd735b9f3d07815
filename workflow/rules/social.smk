rule analyse_pairs:
    """The timing of independence, exploration, and each pair's curves and choices."""
    input:
        HOST.once_prepared(RUN.planned),
    output:
        STUDY.tables("social"),
    localrule: True
    shell:
        "{COMMAND} {rule} {STUDY.path:q}"
