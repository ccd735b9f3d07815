rule report_study:
    """Sum up, for the terminal and as a page."""
    input:
        HOST.once_prepared(RUN.reported),
    output:
        STUDY.report,
        STUDY.summary,
    localrule: True
    shell:
        "{COMMAND} {rule} {STUDY.path:q}"
