# See docs/cluster.md. Rules state their own memory and time, and double both on a retry.
executor: slurm
jobs: 100
local-cores: 2
retries: 2
latency-wait: 60
scheduler: greedy
