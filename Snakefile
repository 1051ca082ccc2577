# snakemake --cores 4 --config experiment=paper overrides='["dataset.warmup.links=1000"]'
# docs/workflow.md describes the workflow, and docs/configuration.md the settings.

import json

from fetaflow.pipeline import cache
from fetaflow.pipeline.experiment import HANDED_OVER
from fetaflow.pipeline.rules import Jobs, by_name, script
from fetaflow.pipeline.session import AWAITED, Session, category

# Composes and checks the configs. A job's settings are then looked up by the key in its output's path.
session = Session(config, workflow)
job = Jobs(session.plan, session.made)

# An output is X.zip, and what is made from it is in the folder X/.
DATASET = f"{cache.WORK}/{{dataset}}"
EVENTS = f"{DATASET}/read_events-{{events}}"
HISTORY = f"{EVENTS}/prepare_history-{{history}}"
MODEL = f"{HISTORY}/{{model}}"
FITTED = f"{MODEL}/{{method}}-{{fitted}}"
TABLES = f"{cache.WORK}/collect_tables-{{tables}}"


wildcard_constraints:
    dataset=r"[\w-]+",
    model=r"[\w-]+",
    method="score_model|fit_model|search_model",
    events=cache.KEY,
    history=cache.KEY,
    fitted=cache.KEY,
    tables=cache.KEY,
    key=cache.KEY,


envvars:
    HANDED_OVER,


onstart:
    session.start()


onsuccess:
    session.finish()


rule all:
    input:
        session.results,
        lambda _: session.first_results(checkpoints.await_files),


include: "workflow/rules/data.smk"
include: "workflow/rules/inference.smk"
include: "workflow/rules/growth.smk"
include: "workflow/rules/prediction.smk"
include: "workflow/rules/evolution.smk"
include: "workflow/rules/results.smk"
