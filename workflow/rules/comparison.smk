rule compare_models:
    """Rank the models over the participants whom they all fit."""
    input:
        HOST.once_prepared(RUN.finished, "tempered"),
    output:
        RUN.tables("comparison"),
        STUDY.posterior_models,
    localrule: True
    shell:
        "{COMMAND} {rule} {STUDY.path:q}"


rule estimate_parameters:
    """Tabulate everyone's parameters and trial-wise values, and the demonstrator's parameters."""
    input:
        rules.compare_models.output,
        HOST.once_prepared(RUN.finished, "posterior"),
    output:
        RUN.tables("estimates"),
    localrule: True
    shell:
        "{COMMAND} {rule} {STUDY.path:q}"


rule compare_priors:
    """Rank the models again under narrower and wider priors."""
    input:
        STUDY.posterior_models,
        HOST.once_prepared(RUN.finished, "sensitivity"),
    output:
        STUDY.tables("sensitivity"),
    localrule: True
    shell:
        "{COMMAND} {rule} {STUDY.path:q}"


use rule all as sensitivity
