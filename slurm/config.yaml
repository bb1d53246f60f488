# Your partitions and account go in cluster.yaml. A key of profiles/default overrides one here.
executor: slurm
jobs: 100
retries: 2
latency-wait: 60
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 10
