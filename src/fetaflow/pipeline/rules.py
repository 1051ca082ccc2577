"""What the rules call. Each looks its job up by the key among its wildcards."""

import json
import os
import shlex
import sys
from collections.abc import Callable, Container
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fetaflow.errors import FetaflowError
from fetaflow.pipeline.jobs import Plan
from fetaflow.pipeline.sources import files_at
from fetaflow.pipeline.workers import ONE_BLAS_THREAD, UNDER_MEGABYTES

GROUP_UNDER_MEGABYTES = 20
THREADS_FROM_MEGABYTES = 50
THREADS = 4
_KEYS = ("key", "fitted", "history", "events", "tables")  # the wildcards that hold one, innermost first
_LISTS = ("models", "parts", "entries")  # the inputs that are lists, even of one


@dataclass
class Jobs:
    plan: Callable[[], Plan]
    made: Container[str] = ()  # the data that other rules make, as they name it

    def of(self, wildcards: Any) -> dict[str, Any]:
        key, jobs = next(filter(None, map(wildcards.get, _KEYS))), self.plan().jobs
        if key not in jobs:
            raise FetaflowError(
                f"No job has the key {key}. If an input or fetaflow changed during the run, run it again."
            )
        return jobs[key]

    def label(self, wildcards: Any) -> str:
        return self.of(wildcards)["label"]

    def settings(self, wildcards: Any) -> str:
        return json.dumps(self.of(wildcards)["settings"])

    def context(self, wildcards: Any, input: Any) -> str:
        """The rest of what the runner is told: the inputs by name, and which code it must find."""
        job = self.of(wildcards)
        told = {
            name: job[name] for name in ("label", "output", "modules", "code", "components") if name in job
        }
        # A user's own code could leave something behind in a worker. A download has no size yet.
        is_short = job.get("megabytes", UNDER_MEGABYTES) < UNDER_MEGABYTES and not job["components"]
        return json.dumps(told | {"inputs": by_name(input), "is_short": is_short})

    def needs(self, name: str) -> Callable:
        """An input that the output's path doesn't tell."""
        # Not ancient(): after redoing an ancient input, Snakemake skips the jobs that follow.
        return lambda wildcards: self.of(wildcards)["inputs"].get(name, [])

    def data(self, wildcards: Any) -> list[str]:
        """The user's files. The key has their checksums, so the rules take them as `ancient`."""
        files = [file for path in self.of(wildcards)["files"] for file in files_at(Path(path))]
        named = [own if (own := os.path.relpath(file)) in self.made else str(file) for file in files]
        return list(filter(is_plain_path, named))

    def group_if_short(self, wildcards: Any) -> str | None:
        """On a cluster, all the jobs on one small dataset are one submission."""
        return "dataset" if self.of(wildcards)["megabytes"] < GROUP_UNDER_MEGABYTES else None

    def threads(self, wildcards: Any) -> int:
        """Small jobs run side by side. A large one takes several cores, so a laptop holds one at a time."""
        return THREADS if self.of(wildcards)["megabytes"] >= THREADS_FROM_MEGABYTES else 1

    def grows(self, base: int, per_megabyte: float, per_seed: bool = False) -> Callable:
        """A resource that grows with the dataset's size, and doubles with each retry."""

        def amount(wildcards: Any, attempt: int) -> int:
            job = self.of(wildcards)
            repeats = len(job["settings"].get("seeds", [0])) if per_seed else 1
            return int(base + per_megabyte * job["megabytes"] * repeats) * 2 ** (attempt - 1)

        return amount


def is_plain_path(path: str) -> bool:
    """Snakemake takes {a} and <a> for variables, so it can't be told of a file with those in its path."""
    return not set(path) & set("{}<")


def by_name(input: Any) -> dict[str, Any]:
    """A job's entries, as its script takes them. The user's files are among its settings."""
    found = {name: [own] if isinstance(own, str) else list(own) for name, own in input.items()}
    return {name: own if name in _LISTS else own[0] for name, own in found.items() if own and name != "data"}


def script(name: str) -> str:
    """The command that runs scripts/<name>.py. Snakemake's `script:` would hand it a pickle."""
    python = shlex.quote(sys.executable).replace("{", "{{").replace("}", "}}")
    # -P keeps the working folder's own Python files from being imported.
    blas = " ".join(map("=".join, ONE_BLAS_THREAD.items()))
    runner = f"OMP_NUM_THREADS={{threads}} {blas} {python} -P -m fetaflow.pipeline.runner {name}"
    return f"printf '%s\\n' {{params.context:q}} {{params.settings:q}} | {runner} 2> {{log:q}}"
