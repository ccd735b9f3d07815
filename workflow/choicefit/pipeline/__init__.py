"""Plan a run of any kind of study, hand its jobs to Snakemake, and publish its results."""
