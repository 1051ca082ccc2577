"""The statistics of the real network, at its end and along its growth."""

from typing import Any

import pandas as pd

import fetaflow as ff
from fetaflow.pipeline import cache


def run(history: str, points: int) -> cache.Result:
    return cache.Result(tables=measure(cache.load(history), points, outer="", replicate=0))


def measure(history: "ff.History", points: int, **columns: Any) -> dict[str, pd.DataFrame]:
    trajectory = ff.trajectory(history, points)
    tables = {
        "statistics": trajectory.tail(1).drop(columns="step"),
        "trajectories": trajectory,
        "degrees": ff.degree_distribution(history),
    }
    return {name: table.assign(**columns)[[*columns, *table]] for name, table in tables.items()}
