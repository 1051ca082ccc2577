"""The statistics by which real and grown networks are compared."""

import numpy as np
import pandas as pd

from fetaflow.engine.codes import Array
from fetaflow.engine.counting import touches, triangles_and_neighbour_degrees
from fetaflow.errors import whole_number
from fetaflow.history import History
from fetaflow.history.history import link_keys, require_history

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
DIRECTED_STATISTICS = ("reciprocity", "max_in_degree", "max_out_degree")


def summarize(history: History) -> pd.Series:
    """The final network's statistics, with NetworkX's definitions.

    `d1` and `d2` are the shares of nodes with degree 1 and 2. The FETA paper's gamma is `transitivity`.
    Assortativity is missing where all links join nodes of one degree. In a directed network a degree counts
    links both ways, assortativity and clustering ignore direction, and three more statistics follow.

    >>> import fetaflow as ff
    >>> tree = ff.grow("degree", nodes=100, outer={"new": 1}, seed=1)
    >>> summarize(tree)[["nodes", "links", "transitivity"]].tolist()
    [100.0, 99.0, 0.0]
    """
    names = STATISTICS + DIRECTED_STATISTICS * require_history("history", history).directed
    if not len(history):
        return pd.Series({"nodes": 0.0, "links": 0.0}, index=names)
    source, target = history.final_links()
    degree = neighbours = touches(source, target, history.nodes)
    directed = []
    if history.directed:
        largest = [np.bincount(end, minlength=1).max() for end in (target, source)]
        is_first = ~pd.Index(link_keys(source, target, directed=False)).duplicated()
        source, target = source[is_first], target[is_first]
        neighbours = touches(source, target, history.nodes)
        directed = [2 * (history.links - len(source)) / max(history.links, 1), *largest]
    triangles, around = triangles_and_neighbour_degrees(source, target, neighbours)
    pairs = neighbours * (neighbours - 1) / 2
    values = [
        history.nodes,
        history.links,
        np.mean(degree == 1),
        np.mean(degree == 2),
        np.mean(degree * degree),
        degree.max(),
        _assortativity(neighbours.astype(np.float64), around),
        triangles.sum() / max(pairs.sum(), 1),
        np.mean(triangles / np.maximum(pairs, 1)),
    ]
    return pd.Series(values + directed, index=names, dtype=np.float64)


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
    """How many nodes of the final network have each degree; if it is directed, each in- and out-degree too."""
    degrees = {"count": history.degrees()}
    if history.directed:
        ends = zip(("out_count", "in_count"), history.final_links(), strict=True)
        degrees |= {name: np.bincount(end, minlength=history.nodes) for name, end in ends}
    size = degrees["count"].max() + 1
    table = pd.DataFrame({name: np.bincount(values, minlength=size) for name, values in degrees.items()})
    return table[table.any(axis=1)].rename_axis("degree").reset_index()
