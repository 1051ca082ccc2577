"""The statistics by which real and grown networks are compared."""

import numpy as np
import pandas as pd

from fetaflow.engine.codes import Array
from fetaflow.engine.counting import triangles_and_neighbour_degrees
from fetaflow.errors import whole_number
from fetaflow.history import History

STATISTICS = (
    "nodes",
    "links",
    "d1",
    "d2",
    "mean_square_degree",
    "max_degree",
    "assortativity",
    "transitivity",
    "mean_clustering",
)


def summarize(history: History) -> pd.Series:
    """The final network's statistics, with NetworkX's definitions.

    `d1` and `d2` are the shares of nodes with degree 1 and 2. The FETA paper's gamma is `transitivity`.
    Assortativity is missing where all links join nodes of one degree.

    >>> import fetaflow as ff
    >>> summarize(ff.grow("degree", nodes=100, outer={"new": 1}, seed=1))[["nodes", "links", "transitivity"]].tolist()
    [100.0, 99.0, 0.0]
    """
    if not len(history):
        return pd.Series({"nodes": 0.0, "links": 0.0}, index=STATISTICS)
    degree = history.degrees()
    triangles, around = triangles_and_neighbour_degrees(*history.final_links(), degree)
    k = degree.astype(np.float64)
    pairs = k * (k - 1) / 2
    values = (
        history.nodes,
        history.links,
        np.mean(degree == 1),
        np.mean(degree == 2),
        np.mean(k * k),
        degree.max(),
        _assortativity(k, around),
        triangles.sum() / max(pairs.sum(), 1),
        np.mean(triangles / np.maximum(pairs, 1)),
    )
    return pd.Series(values, index=STATISTICS, dtype=np.float64)


def _assortativity(degree: Array, around: Array) -> float:
    """The correlation of the degrees at a link's two ends, from each node's sum of its neighbours' degrees."""
    mean = np.sum(degree * degree) / max(degree.sum(), 1)
    variance = np.sum(degree * (degree - mean) ** 2)
    return np.sum((degree - mean) * (around - mean * degree)) / variance if variance else np.nan


def trajectory(history: History, points: int = 20) -> pd.DataFrame:
    """The statistics at the end of the warm-up (step 0) and after `points` even steps to the end."""
    stops = np.linspace(history.warmup, len(history), whole_number("points", points, 1) + 1).round()
    table = pd.DataFrame([summarize(history.head(int(stop))) for stop in stops])
    return table.rename_axis("step").reset_index()


def degree_distribution(history: History) -> pd.DataFrame:
    """How many nodes of the final network have each degree."""
    counts = np.bincount(history.degrees())
    return pd.DataFrame({"degree": np.flatnonzero(counts), "count": counts[counts > 0]})
