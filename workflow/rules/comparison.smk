rule compare_models:
    """Rank the models over the participants whom they all fit."""
    input:
        HOST.finished("tempered"),
    output:
        STUDY.tables(*COMPARISON_TABLES),
        STUDY.posterior_models,
    localrule: True
    shell:
        "{COMMAND} compare {STUDY.path:q}"


rule estimate_parameters:
    """Tabulate everyone's parameters and the demonstrator's, and sum up."""
    input:
        STUDY.posterior_models,
        HOST.finished("posterior"),
    output:
        STUDY.tables(*ESTIMATE_TABLES),
        STUDY.summary,
        STUDY.record,
    localrule: True
    shell:
        "{COMMAND} estimate {STUDY.path:q}"
