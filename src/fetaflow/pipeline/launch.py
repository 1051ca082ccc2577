"""Run the workflow from the installed package: Snakemake is started as a process, in the result folder."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import yaml

from fetaflow.errors import FetaflowError
from fetaflow.pipeline import HOME, SNAKEFILE, cache, progress, results
from fetaflow.pipeline.experiment import HANDED_OVER, LAUNCHER, Experiment, hand_over
from fetaflow.pipeline.jobs import Plan
from fetaflow.pipeline.plan import make_plan

PROFILES = HOME / "workflow" / "profiles"


def run(
    experiment: Experiment, out: Path, options: list[str], extra: list[str], verbose: bool = False
) -> None:
    """Bring `out` up to date. `options` say where jobs run; `extra` is anything else for Snakemake."""
    for hidden in (cache.FOLDER, ".snakemake"):
        cache.refuse_links(out / hidden)
    if not extra:  # which may be `--dag`, and replace nothing
        results.refuse_to_overwrite(out)
    plan = make_plan(experiment, out)
    if not extra and results.is_current(out, plan.key):
        return _tell(plan, out, "Nothing to be done:")
    cache.require_users_cache()
    before = _last_published(out)
    said = _snakemake(_arguments(options, extra), hand_over(experiment, Path(), out), out, verbose)
    if _last_published(out) != before:
        _tell(make_plan(experiment, out), out, "Wrote")
    elif said:
        print(said, file=sys.stderr)


def find_profile(name: str) -> str:
    """A profile's folder, one of ours by name, or else a name for Snakemake to look up."""
    return next((str(place) for place in (Path(name).absolute(), PROFILES / name) if place.exists()), name)


def _last_published(out: Path) -> int | None:
    manifest = out / results.MANIFEST
    return manifest.stat().st_ctime_ns if manifest.exists() else None


def _tell(plan: Plan, out: Path, news: str) -> None:
    if answers := cache.text(out / plan.entries[-1]):  # the results outlive a cleared cache
        print(answers)
    print(f"{news} {out / 'report.html'}")


def _arguments(options: list[str], extra: list[str]) -> list[str]:
    # Our default profile goes as options, so that a profile in the result folder can't take its place.
    profile = yaml.safe_load((HOME / "profiles/default/profile.yaml").read_bytes())
    defaults = [f"--{key}" if value is True else f"--{key}={value}" for key, value in profile.items()]
    words = [*options, *extra]
    given = " ".join(["", *words])
    if " --profile" not in given and (own := os.environ.get("SNAKEMAKE_PROFILE")):
        defaults.append(f"--profile={own}")
        given += " --profile"
    if re.search(r" (--profile|(--executor|-e)[ =](?!local))", given):
        defaults.insert(0, f"--profile={PROFILES / 'cluster'}")
    elif not re.search(r" (--jobs|-j)", given):
        defaults.append("--cores=all")
    # Without a name, Snakemake's report would take the place of ours.
    for place, (word, following) in enumerate(zip(words, [*words[1:], "-"], strict=False)):
        if word == "--report" and following.startswith("-"):
            words[place] = "--report=snakemake-report.html"
    return ["--workflow-profile=none", *defaults, f"--snakefile={SNAKEFILE}", *words]


def _snakemake(arguments: list[str], experiment: str, out: Path, verbose: bool) -> str:
    """Returns what Snakemake said, if it had no jobs to show."""
    # A safe path keeps Python files in the result folder from being imported, in a cluster's jobs too.
    environment = os.environ | {HANDED_OVER: experiment, LAUNCHER: str(os.getpid()), "PYTHONSAFEPATH": "1"}
    command = [sys.executable, "-m", "snakemake", *arguments]
    stderr = None if verbose else subprocess.PIPE
    with subprocess.Popen(command, cwd=out, env=environment, stderr=stderr, errors="replace") as process:
        try:
            account = progress.follow(process.stderr or ())
        except KeyboardInterrupt:
            with suppress(subprocess.TimeoutExpired):
                process.communicate(timeout=60)  # it has the signal too, and is cancelling its jobs
            raise
    shutil.rmtree(out / ".snakemake/iocache", ignore_errors=True)  # a pickle, which a dry run leaves
    if process.returncode:
        raise FetaflowError(account.causes(out) or "Snakemake stopped, for the reason above.")
    return "" if account.has_jobs else account.text()
