"""Clocks, memory and the printed rows."""

import os
import subprocess
import sys
import time
from pathlib import Path

import fetaflow as ff

ROOT = Path(__file__).parents[2]
DATA = ROOT.parent / "shared" / "data"
BIN = Path(sys.executable).parent


def seconds(work, repeats=3):
    """The best of a few runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def in_turn(one, other, repeats):
    """Each one's best. They take turns, so that a slow spell of the machine falls on both."""
    return map(min, zip(*[(seconds(one, 1), seconds(other, 1)) for _ in range(repeats)], strict=True))


# A child starts with its parent's peak memory as its own, so a small process stands in between.
_WATCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def process(*command, folder=ROOT, **environment):
    """A command's seconds, and the peak megabytes of its largest process."""
    words = [sys.executable, "-c", _WATCHER, *map(str, command)]
    return tuple(map(float, subprocess.check_output(words, cwd=folder, env=os.environ | environment).split()))


def python(code, **environment):
    return process(sys.executable, "-c", f"import fetaflow as ff\n{code}", **environment)


def fresh(history):
    """The same history, with nothing remembered from scoring it."""
    return history.head(len(history))


def real(name):
    warmup = {"links": 42058} if name == "route_net.txt" else None
    return ff.prepare(ff.read(DATA / name), warmup=warmup)


def row(work, ours, peer="", theirs=None, note=""):
    against = f"{peer} {theirs:.3g} s, {theirs / ours:.3g}x" if theirs else peer
    print(f"| {work} | {ours:.3g} s{note} | {against} |", flush=True)
