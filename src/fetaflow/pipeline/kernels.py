"""Jobs take turns at numba's cache: the first to need a kernel compiles it, and the rest load it."""

import sys

import pandas as pd

import fetaflow as ff
from fetaflow.compiled.caching import CachedKernel
from fetaflow.compiled.decorators import Announcer
from fetaflow.pipeline import cache


def take_turns() -> None:
    # The user's cache folder can be written even where the install cannot, and a cluster's nodes share it.
    CachedKernel.locks = cache.require_users_cache()
    Announcer.stream = sys.stdout  # a job's standard error goes to its log


def load_growth() -> None:
    ff.grow("degree", nodes=5, outer={"new": 2, "inner": 1}, seed=0)


def load_scoring() -> None:
    events = pd.DataFrame({"source": list("abcadbe"), "target": list("bcdcbea"), "time": range(7)})
    history = ff.prepare(events)
    ff.evaluate(history, "0.25*degree + 0.25*triangle + 0.25*common_neighbours + 0.25*exp(1*degree)")
    ff.trajectory(history)
