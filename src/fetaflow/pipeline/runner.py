"""Run one job: `python -m fetaflow.pipeline.runner SCRIPT`, with two lines of JSON from its rule as input."""

import gc
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

# A job that is handed to a worker needs none of these.
lazy import traceback

from fetaflow.pipeline.workers import handed_over
lazy from fetaflow.errors import FetaflowError
lazy from fetaflow.pipeline import cache
lazy from fetaflow.pipeline.code_keys import code_key
lazy from fetaflow.pipeline.components_file import blame, run_components

# Importing numba would take longer than some of these run.
WITHOUT_KERNELS = {"download_file", "read_events", "collect_tables", "write_report", "publish_results"}


def run_script(script: str, arguments: dict[str, Any]) -> cache.Result | None:
    """A model config with conditions, such as `if_directed`, first becomes the model for its history."""
    if isinstance(arguments.get("spec"), dict):
        from fetaflow.pipeline.model_specs import for_history, rule_for

        history = cache.Result(cache.load(arguments["history"]))
        spec = for_history(arguments["spec"], history.value)
        script, arguments = rule_for(spec)[0], arguments | {"spec": spec, "history": history}
    return import_module(f"fetaflow.pipeline.scripts.{script}").run(**arguments)


def run_job(script: str, job: dict[str, Any]) -> None:
    with blamed_on(job):
        # Otherwise new code's result would be kept under old code's key.
        if "code" in job and job["code"] != code_key(*job["modules"]):
            raise FetaflowError("fetaflow or a library changed during the run. Run the command again.")
        if script not in WITHOUT_KERNELS:
            from fetaflow.pipeline.kernels import take_turns

            take_turns()
        if job.get("components"):
            run_components(**job["components"])
        if result := run_script(script, job["inputs"] | job["settings"]):
            cache.save(Path(job["output"]), result)


@contextmanager
def blamed_on(job: dict[str, Any]) -> Iterator[None]:
    """A failure that a user can mend becomes an error that names the job."""
    try:
        yield
    except (FetaflowError, OSError) as error:
        raise FetaflowError(f"{job['label']}: {error}") from None
    except Exception as error:
        if job.get("components") and (cause := blame(error, job["components"]["path"])):
            raise FetaflowError(f"{job['label']}: {cause}") from None
        raise


def exit_status(script: str, job: dict[str, Any]) -> int:
    """Run the job. If it fails, the cause goes to standard error."""
    try:
        run_job(script, job)
    except FetaflowError as error:
        print(f"Error: {error}", file=sys.stderr)
    except Exception:
        traceback.print_exc()
    else:
        return 0
    return 1


def main(script: str) -> int:
    context, settings = map(json.loads, sys.stdin)
    job = context | {"settings": settings}
    if (answer := handed_over(script, job)) is None:
        return exit_status(script, job)
    sys.stderr.write(answer["log"])
    return answer["status"]


if __name__ == "__main__":
    gc.set_threshold(100_000)  # imports make many objects, and few of them garbage
    try:
        sys.exit(main(*sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit("Error: Interrupted. Run the command again to finish.")
    finally:
        gc.freeze()  # collecting the libraries' objects at exit takes a sixth of a short job
