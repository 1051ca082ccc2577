"""One start of Snakemake: its experiment, its plan, and what the result folder holds."""

import atexit
import gc
import os
import re
import signal
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from json import dumps
from pathlib import Path
from typing import Any

from snakemake.io import ancient

from fetaflow.errors import FetaflowError, unknown
from fetaflow.pipeline import cache, results, workers
from fetaflow.pipeline.cluster import tell_causes
from fetaflow.pipeline.experiment import HANDED_OVER, LAUNCHER, Experiment, hand_over, take_over
from fetaflow.pipeline.inputs import NotMadeYetError
from fetaflow.pipeline.jobs import Plan
from fetaflow.pipeline.plan import make_plan, remove_damaged
from fetaflow.pipeline.rules import is_plain_path

KEYS = ("experiment", "overrides", "study", "components")
DEFAULT = "demo"
CLOCK_SKEW = 60  # seconds by which a file server may be ahead
_QUICK_RULES = ("all", "await_files", "collect_tables", "publish_results", "find_table")
AWAITED = f"{cache.WORK}/await_files-{{key}}.done"


class Session:
    def __init__(self, config: Mapping[str, Any], workflow: Any) -> None:
        self._workflow, home = workflow, Path(str(workflow.current_basedir))
        self._is_module = Path(workflow.main_snakefile).resolve().parent != home.resolve()
        self._is_launched = os.environ.get(LAUNCHER) == str(os.getppid())
        self._plan: Plan | None = None
        self._awaited: dict[str, list[str]] = {}
        self.made: set[str] = set()  # of the data that other rules make
        self._first_results: list[str] = []
        with _ending_on_errors():
            if self._is_launched and config:
                raise FetaflowError("fetaflow run takes its settings before the --, as key=value.")
            if self._is_launched or not workflow.is_main_process:
                self.experiment, self.folder = take_over()
            else:
                self.experiment, self.folder = _composed(config, workflow, home)
                os.environ[HANDED_OVER] = hand_over(self.experiment, self.folder, Path())
            self.results = [str(self.folder / name) for name in self._result_names()]
            # A module has no `onstart`.
            if self._is_module and workflow.is_main_process and not workflow.output_settings.dryrun:
                cache.lock()

    def _result_names(self) -> list[str]:
        """Which tables and figures there are depends on the data, so only earlier results can tell."""
        if self._is_module or not self._workflow.is_main_process:
            return list(results.ALWAYS)
        known = filter(is_plain_path, results.published(self.folder, self.plan().key))
        return list(dict.fromkeys([*results.ALWAYS, *known]))

    def start(self) -> None:
        """Called only where jobs will run, so `--dag` and `--summary` answer whatever is in the way."""
        with _ending_on_errors():
            cache.lock()
            results.refuse_to_overwrite(self.folder)
        tell_causes()
        if self._workflow.local_exec and workers.WORKERS not in os.environ and self._needs_workers():
            running = ExitStack()
            atexit.register(running.close)
            running.enter_context(workers.started(self._workflow.cores))

    def _needs_workers(self) -> bool:
        """They take as long to start as one job does."""
        jobs = self._workflow.dag.needrun_jobs()
        return not self.experiment.components and sum(job.rule.name not in _QUICK_RULES for job in jobs) > 1

    def finish(self) -> None:
        """Python would wait for the scheduler's timers, and then collect every object: over a second."""
        for thread in threading.enumerate():
            if isinstance(thread, threading.Timer):
                thread.cancel()
        gc.freeze()
        if self._is_launched:
            threading.Thread(target=_end_with, args=[os.getppid()], daemon=True).start()

    def plan(self) -> Plan:
        if not self._plan:
            self._plan = make_plan(self.experiment, is_awaited=self._is_awaited)
            if self._workflow.is_main_process and not results.is_current(self.folder, self._plan.key):
                self._plan = self._without_damage(self._plan)
        return self._plan

    def _without_damage(self, plan: Plan) -> Plan:
        # A folder from another time zone can be dated in the future, and would pass for up to date.
        now, outputs = time.time(), [job["output"] for job in plan.jobs.values()]
        for path in (*outputs, *(self.folder / name for name in results.ALWAYS)):
            if os.path.lexists(path) and os.lstat(path).st_mtime > now + CLOCK_SKEW:
                os.utime(path, (now - 2, now - 2), follow_symlinks=False)
        return make_plan(self.experiment, is_awaited=self._is_awaited) if remove_damaged(plan) else plan

    def _is_awaited(self, path: str) -> bool:
        if not (self._is_module and self._workflow.is_main_process) or path in self.made:
            return False
        return any(rule.is_producer(path) for rule in self._workflow.rules)

    def entries(self, checkpoint: Any) -> list[str]:
        """What is published. Until the files that the plan depends on are made, Snakemake is told to wait."""
        plan = self._plan_with_data(checkpoint)
        if plan.undecided:
            self._first_results = self._first_results or [entry for entry, _ in plan.parts]
            self._await(plan.undecided, checkpoint)
            self._plan = None
        return self.plan().entries

    def first_results(self, checkpoint: Any) -> list[str]:
        """The entries that need not wait for the checkpoint, so that a dry run shows them too."""
        plan = self._plan_with_data(checkpoint)
        if plan.undecided and not results.is_current(self.folder, plan.key):
            self._first_results = [entry for entry, _ in plan.parts]
        return self._first_results

    def _plan_with_data(self, checkpoint: Any) -> Plan:
        while True:
            try:
                return self.plan()
            except NotMadeYetError as missing:
                self._await([missing.path], checkpoint)
                self.made.add(missing.path)

    def _await(self, paths: list[str], checkpoint: Any) -> None:
        key = cache.key_of(paths)
        self._awaited[key] = paths
        if not all(map(os.path.exists, paths)):
            Path(AWAITED.format(key=key)).unlink(missing_ok=True)
        checkpoint.get(key=key)

    def awaited(self, wildcards: Any) -> list[str]:
        return self._awaited[wildcards.key]

    def last_request(self, _: Any) -> str:
        """A file that is new if the result folder is out of date, which its own dates can't tell."""
        file = cache.FOLDER / "requested.json"
        is_current = self._plan and results.is_current(self.folder, self._plan.key)
        if not (is_current and file.exists()):
            cache.write_json(file, time.time_ns())
        return ancient(str(file)) if is_current else str(file)

    def publishing(self, _: Any) -> str:
        return dumps({"folder": str(self.folder), "key": self._plan and self._plan.key})


def category(path: str) -> str:
    """A result's heading in Snakemake's report."""
    if folder := re.search(r"(figures|histories|snapshots)/[^/]*$", path):
        return folder[1].title()
    return "Tables" if path.endswith(".csv") else "Report"


def _composed(config: Mapping[str, Any], workflow: Any, home: Path) -> tuple[Experiment, Path]:
    from fetaflow.pipeline.compose import compose, experiment_in

    for key in config.keys() - KEYS:
        raise FetaflowError(f"{unknown('--config key', key, KEYS)} Settings go in overrides.")
    given = config.get("overrides") or []
    overrides = list(map(str, given if isinstance(given, list) else [given]))
    name = experiment_in(overrides, str(config.get("experiment", DEFAULT)))
    if not is_plain_path(name):
        raise FetaflowError(f"Snakemake takes the brackets in {name} for a variable. Rename the experiment.")
    # `config` also holds what config files say, and a file must not be able to run code.
    components = workflow.config_settings.config.get("components")
    if config.get("components") and not components:
        raise FetaflowError(
            "A config can't run code. Name the file in the command: --config components=FILE."
        )
    experiment = compose(
        name,
        overrides,
        study=Path(str(config["study"])) if config.get("study") else None,
        components=Path(str(components)) if components else None,
        home=home,
    )
    cache.refuse_links(cache.FOLDER)
    return experiment, Path("results", name)


@contextmanager
def _ending_on_errors() -> Iterator[None]:
    """Snakemake would put a traceback around the message."""
    try:
        yield
    except (FetaflowError, OSError) as error:
        sys.exit(f"Error: {error}")


def _end_with(parent: int) -> None:
    """If `fetaflow run` is killed, Snakemake must not live on, holding the lock."""
    while os.getppid() == parent:
        time.sleep(0.1)
    os.kill(os.getpid(), signal.SIGKILL)
