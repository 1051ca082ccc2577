"""What the Snakefile and its rules call. A rule learns all about a job from the job's file.

So a job on a cluster runs what was planned, even if the configs have changed since.
"""

import json
import shlex
import sys
from collections.abc import Callable, Mapping
from functools import cache as memoize
from pathlib import Path
from typing import Any

from snakemake.io import ancient

from fetaflow.errors import FetaflowError, unknown
from fetaflow.pipeline import cache

KEYS = ("experiment", "overrides", "study", "planned")
GROUP_UNDER_MEGABYTES = 20


def result_folder(config: Mapping[str, Any]) -> Path:
    """`fetaflow run` has planned already, and starts Snakemake in the result folder."""
    return Path() if "planned" in config else Path("results", str(config.get("experiment", "demo")))


def plan_experiment(config: Mapping[str, Any], workflow: Any) -> str | None:
    """Check the configs and plan their jobs. Returns the last job's file."""
    if "planned" in config or not workflow.is_main_process:
        return config.get("planned")
    from fetaflow.pipeline.compose import compose
    from fetaflow.pipeline.plan import make_plan, submit

    try:
        for key in config.keys() - set(KEYS):
            raise FetaflowError(f"{unknown('--config key', key, KEYS[:-1])} Settings go in overrides.")
        name, changes = str(config.get("experiment", "demo")), config.get("overrides") or []
        if set(name) & set("{}"):
            raise FetaflowError(
                f"Snakemake takes the braces in {name!r} for a wildcard. Rename the experiment."
            )
        experiment = compose(
            name,
            map(str, changes if isinstance(changes, list) else [changes]),
            study=Path(str(config["study"])) if config.get("study") else None,
            home=Path(str(workflow.current_basedir)),
        )
        if not workflow.output_settings.dryrun:
            cache.lock()
        return submit(make_plan(experiment), result_folder(config))
    except (FetaflowError, OSError) as error:
        sys.exit(f"Error: {error}")


@memoize
def read_job(file: str) -> dict[str, Any]:
    return json.loads(Path(file).read_bytes())


def _job(wildcards: Any) -> dict[str, Any]:
    return read_job(cache.job_file(wildcards.key))


def needs(name: str) -> Callable:
    """The job's input of this name. A key fixes an entry's content, so its age means nothing."""
    return lambda wildcards: ancient(_job(wildcards)["inputs"].get(name, []))


def publishing(file: str) -> dict[str, Any]:
    """The last job's inputs. Its file counts as new only if the result folder is out of date."""
    job = read_job(file)
    return {"job": file if job["requested"] else ancient(file), "entries": ancient(job["inputs"]["entries"])}


def label(wildcards: Any) -> str:
    return _job(wildcards)["label"]


def group_if_short(wildcards: Any) -> str | None:
    """On a cluster, all the jobs on one small dataset are one submission."""
    return "dataset" if _job(wildcards)["megabytes"] < GROUP_UNDER_MEGABYTES else None


def grows(base: int, per_megabyte: float) -> Callable:
    """A resource that grows with the dataset's size, and doubles with each retry."""
    return lambda wildcards, attempt: (
        int(base + per_megabyte * _job(wildcards)["megabytes"]) * 2 ** (attempt - 1)
    )


def script(name: str) -> str:
    """The command that runs scripts/<name>.py. Snakemake's `script:` fails if Python's path has a space."""
    python = shlex.quote(sys.executable).replace("{", "{{").replace("}", "}}")
    # -P keeps the working folder's own Python files from being imported.
    return f"{python} -P -m fetaflow.pipeline.runner {name} {{input.job:q}} 2> {{log:q}}"
