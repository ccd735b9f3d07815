rule check:
    """Show what was read, the models and a rough running time. Fits nothing."""
    input:
        HOST.print_overview,


rule prune:
    """Drop the stored fits that no study under results/ uses."""
    localrule: True
    shell:
        "{COMMAND} prune"


rule example:
    """Simulate the examples' people again."""
    localrule: True
    shell:
        "{COMMAND} example data"


rule reference:
    """Write the study file's reference again from its schema."""
    localrule: True
    shell:
        "{COMMAND} reference docs/study-file.md"
