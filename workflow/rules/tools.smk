rule check:
    """Show what was read, the models and a rough running time. Fits nothing."""
    input:
        HOST.print_overview,
    localrule: True


rule prune:
    """Drop the stored fits that no results under results/ rest on."""
    log:
        ".snakemake/log/prune.log",
    localrule: True
    shell:
        "{COMMAND} prune 2>&1 | tee {log}"


rule example:
    """Simulate the examples' people again."""
    log:
        ".snakemake/log/example.log",
    localrule: True
    shell:
        "{COMMAND} example data 2>&1 | tee {log}"


rule reference:
    """Write the study file's reference again from its schema."""
    log:
        ".snakemake/log/reference.log",
    localrule: True
    shell:
        "{COMMAND} reference docs/study-file.md 2>&1 | tee {log}"
