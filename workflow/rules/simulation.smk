rule play_demonstrator:
    """Let agents play at the median MAP, and compare them with the people."""
    input:
        rules.estimate_parameters.output,
    output:
        STUDY.tables("demonstrator"),
        STUDY.demonstrator,
    localrule: True
    shell:
        "{COMMAND} {rule} {STUDY.path:q}"


rule check_predictions:
    """Let each person play again from their own posterior."""
    input:
        rules.estimate_parameters.output,
    output:
        STUDY.tables("predictive"),
    localrule: True
    shell:
        "{COMMAND} {rule} {STUDY.path:q}"


rule tabulate_recovery:
    """Set the fits of simulated people beside the truth."""
    input:
        HOST.once_prepared(RUN.finished, "recovery"),
    output:
        STUDY.tables("recovery"),
    localrule: True
    shell:
        "{COMMAND} {rule} {STUDY.path:q}"


# Each of these is the whole study, with the run told what is wanted.
use rule all as demonstrator


use rule all as predictive_checks


use rule all as recovery
