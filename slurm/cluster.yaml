# Your cluster, for `snakemake --profile slurm`. What is left empty is Slurm's default.
account:
gpu_partition:       # local models with gpus > 0
cpu_partition:       # local models with gpus: 0, and the analysis of a large study
internet_partition:  # hosted models and downloads; empty: the submitting host
qos:
gpu_type:            # such as a100
constraint:          # features that a GPU job's node must have, such as a100-80gb or "a100|h100"

cpus_per_gpu: 4
max_minutes: 1440    # a retry asks for more time and memory, up to these
max_memory_gb: 240
