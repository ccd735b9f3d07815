rule write_report:
    """Sum up, for the terminal and as a page."""
    input:
        HOST.once_prepared(RUN.reported),
    output:
        RUN.documents,
        directory(STUDY.figures),
    localrule: True
    shell:
        "{COMMAND} {RUN.report_step} {STUDY.path:q}"
