# snakemake --profile workflow/profiles/slurm, or fetaflow run ... --profile slurm
# To name an account or a partition, add: --default-resources slurm_account=NAME slurm_partition=NAME
executor: slurm
jobs: 100
# The most cores that one submission asks for. The jobs of a group share them.
cores: 2
# Each retry doubles the memory and the run time.
retries: 2
latency-wait: 60
