# snakemake --cores 4 --config experiment=paper overrides='["dataset.warmup.links=1000"]'
# docs/workflow.md describes the workflow, and docs/configuration.md the settings.

from fetaflow.pipeline.cache import entry, job_file, log_file
from fetaflow.pipeline.results import ALWAYS
from fetaflow.pipeline.rules import (
    group_if_short,
    grows,
    label,
    needs,
    plan_experiment,
    result_folder,
    script,
    threads_by_size,
)

# Composes and checks the configs, and writes a file for each job. The rules read those files.
TO_PUBLISH = plan_experiment(config, workflow)
RESULTS = [str(result_folder(config) / name) for name in ALWAYS]


rule all:
    input:
        RESULTS,


include: "workflow/rules/data.smk"
include: "workflow/rules/inference.smk"
include: "workflow/rules/growth.smk"
include: "workflow/rules/evolution.smk"
include: "workflow/rules/results.smk"
