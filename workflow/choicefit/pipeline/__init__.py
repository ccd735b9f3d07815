"""Plan a run, and the jobs that Snakemake schedules for it."""
