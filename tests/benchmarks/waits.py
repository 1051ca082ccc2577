"""Where users wait longest, beside release 0.2.0."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from measuring import DATA, ROOT, process, python, row
from shapes import SHAPES
from steps import PFP_MIXTURE, THREE_TERMS

import fetaflow as ff
from fetaflow.readers import write_events

RELEASE = "3d907fc"
MODEL_3 = {"new": "pfp(0.034)", "inner": "0.87*pfp(0.013) + 0.13*singleton"}
_RULES = {"ties": "file", "warmup": {"links": 42058}}
ROUTEVIEWS = f"ff.prepare(ff.read({str(DATA / 'route_net.txt')!r}), **{_RULES})"
# Each call is made on a small part first, so that no compiling is timed.
_TIMED = """
import time, fetaflow as ff
history = ff.prepare(ff.read("links.csv"))
for own in (history.head(3000), history):
    found, times = None, []
    for call in {calls}:
        start = time.perf_counter()
        found = eval(call, {{"ff": ff, "history": own, "found": found}})
        times.append(time.perf_counter() - start)
print(*times)
"""


def _timed(folder, *calls, **environment):
    command = [sys.executable, "-c", _TIMED.format(calls=calls)]
    said = subprocess.check_output(
        command, cwd=folder, env=os.environ | environment, stderr=subprocess.DEVNULL
    )
    return [float(own) for own in said.split()]


def _write(folder, shape, links):
    write_events(SHAPES[shape](links, np.random.default_rng(0)), Path(folder, "links.csv"))


def waits():
    """0.2.0 is taken from git, and runs with the same libraries."""
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", "--prefix=release/", RELEASE], cwd=ROOT)
        subprocess.run(["tar", "x"], input=archive, cwd=folder, check=True)
        sources = ROOT / "src", Path(folder, "release/src")
        subprocess.run([sys.executable, "-m", "compileall", "-q", *sources], check=True)  # as pip does
        now, then = (
            {"PYTHONPATH": str(source), "NUMBA_CACHE_DIR": f"{folder}/kernels{number}"}
            for number, source in enumerate(sources)
        )

        def both(work, measure):
            row(work, measure(now), "0.2.0", measure(then))

        def run(environment):
            out = tempfile.mkdtemp(dir=folder)
            command = sys.executable, "-m", "fetaflow", "run", "links.csv", "--out", out
            return process(*command, folder=folder, **environment)[0]

        _write(folder, "ordinary", 1000)
        both("a new install's first answer on 1,000 links", run)
        both("`fetaflow run` on 1,000 links, after that", lambda own: min(run(own) for _ in range(3)))
        if DATA.is_dir():
            both(
                "a fresh process that reads RouteViews and scores a model",
                lambda own: min(python(f"ff.evaluate({ROUTEVIEWS}, {MODEL_3})", **own)[0] for _ in range(5)),
            )
        _write(folder, "ordinary", 10**6)
        search, rule = _timed(folder, "ff.search(history)", "found.rule", **now)
        row("search on 1,000,000 links", search, "0.2.0", *_timed(folder, "ff.search(history)", **then))
        row("its short rule", rule)
        both("fitness on those", lambda own: _timed(folder, "ff.fit_fitness(history)", **own)[0])
        inner = ff.grow(PFP_MIXTURE, nodes=10**7 // 3, outer={"new": 1, "inner": 2}, seed=0)
        inner.write(Path(folder, "links.csv"))
        both(
            "score three terms on 10,000,000 links, two thirds of them inner",
            lambda own: _timed(folder, f"ff.evaluate(history, {THREE_TERMS!r})", **own)[0],
        )


def longest_waits():
    """0.2.0's times are quoted, from an AMD EPYC: these would take it another quarter of an hour."""
    with tempfile.TemporaryDirectory() as folder:
        for shape, links, quoted in [
            ("many triangles", 10**6, {"fit_fitness": 110}),
            ("ordinary", 10**7, {"attachment_curve": 80, "fit_fitness": 200, "search": 450}),
        ]:
            _write(folder, shape, links)
            for name, then in quoted.items():
                row(
                    f"`{name}`, {links:,} links, {shape}",
                    *_timed(folder, f"ff.{name}(history)"),
                    "0.2.0",
                    then,
                )
