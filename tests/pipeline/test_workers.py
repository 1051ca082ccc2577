"""Short jobs run in warm workers, with the results and the errors of a process of their own."""

import json
import os
import sys
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest
from pipeline.running import run

from fetaflow.pipeline import cache, workers
from fetaflow.pipeline.compose import compose
from fetaflow.pipeline.plan import make_plan

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has workers")


@pytest.fixture
def job(here, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    reading, *_ = make_plan(compose("default", [], file=Path("edges.csv"))).jobs.values()
    return reading | {"is_short": True}


def our_workers():
    children = filter(is_running, psutil.Process().children(recursive=True))
    return [own for own in children if workers._WORKER in own.cmdline()]


def by_the_runner(job, **options):
    command = [sys.executable, "-m", "fetaflow.pipeline.runner", "read_events"]
    return run(command, Path(), input=f"{json.dumps(job)}\n{json.dumps(job['settings'])}\n", **options)


def test_a_worker_gives_a_jobs_result_or_its_error_and_ends_with_the_run(job):
    with workers.started(2):
        folder = Path(os.environ[workers.WORKERS]).parent
        assert folder.stat().st_mode & 0o077 == 0
        assert workers.handed_over("read_events", job | {"is_short": False}) is None
        assert workers.handed_over("read_events", job | {"code": "earlier"})["status"] == 1
        assert "Error: Reading" in by_the_runner(job | {"code": "earlier"}, ok=False)
        assert workers.handed_over("read_events", job) == {"log": "", "status": 0}
        started = our_workers()
    assert cache.load(job["output"]).source.tolist() == pd.read_csv("edges.csv").source.tolist()
    assert len(started) >= 2
    for _ in range(6000):
        if any(map(is_running, started)):
            time.sleep(0.01)
    assert not any(map(is_running, started))
    assert not folder.exists()


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_job_runs_by_itself_if_the_workers_are_gone(job):
    with workers.started(1):
        for own in our_workers():
            own.kill()
        Path(os.environ[workers.WORKERS]).with_name(workers.READY).touch()
        by_the_runner(job)
    assert cache.is_whole(Path(job["output"]))
