"""A network's statistics, at its end and along its growth."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from fetaflow.compiled.arrays import Array
from fetaflow.errors import whole_number
from fetaflow.history import History
from fetaflow.history.history import require_history
from fetaflow.history.kernels.numbering import first_of_link
from fetaflow.progress import shows_progress

from .events import event_statistics
from .kernels import MOST_STOPS, Sums, sums_at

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
TWO_MODE_STATISTICS = (*STATISTICS[:-1], "four_cycles", *DIRECTED_STATISTICS[1:])

Values = dict[str, Any]


@shows_progress("Measuring")
def summarize(history: History) -> pd.Series:
    """The final network's statistics, with NetworkX's definitions.

    `d1` and `d2` are the shares of nodes with degree 1 and 2. The FETA paper's gamma is `transitivity`.
    Assortativity is missing where all links join nodes of one degree. In a directed network a degree counts
    links both ways, assortativity and clustering ignore direction, and three more statistics follow.

    Two modes have no triangles. There `four_cycles` takes the place of `mean_clustering` and `reciprocity`,
    and `transitivity` is four times the four-cycles over the paths of three links (Robins and Alexander).

    Where repeats are kept, the events are measured too. `events_per_link` is their number over the links'.
    `reply_share`, if directed, is the share that run against the previous event between their two nodes.
    `burstiness` is (sd - mean) / (sd + mean) of the gaps between a node's acts, averaged over the nodes with
    10 gaps or more: -1 if regular, about 0 if random, and near 1 in bursts. It counts a gap in everyone's
    acts, so any two histories compare. `time_burstiness` takes the history's times, and is missing where
    those only count 0, 1, 2, ..., as after growth without a rate.

    Parameters
    ----------
    history : a real or a grown history.

    >>> import fetaflow as ff
    >>> tree = ff.grow("degree", nodes=100, outer={"new": 1}, seed=1)
    >>> summarize(tree)[["nodes", "links", "transitivity"]].tolist()
    [100.0, 99.0, 0.0]
    """
    (values,) = _final(require_history("history", history))
    of_events = event_statistics(history, np.array([len(history)])).iloc[0].to_dict()
    return pd.Series(values | of_events, index=[*_names(history), *of_events], dtype=np.float64)


@shows_progress("Measuring")
def trajectory(history: History, points: int = 20) -> pd.DataFrame:
    """The statistics at the end of the warm-up (step 0) and after even steps to the end.

    Parameters
    ----------
    history : a real or a grown history.
    points : the number of steps.
    """
    first, last = require_history("history", history).warmup, len(history)
    stops = np.linspace(first, last, whole_number("points", points, 1) + 1).round().astype(np.int64)
    rows: list[Values] = []
    if history.removals:
        for stop in stops:
            rows += _final(history.head(int(stop)))
    else:
        source, target, links = history.source, history.target, stops
        if history.links < len(history):
            source, target, links = _without_repeats(source, target, history.directed, stops)
        for some in np.split(np.arange(len(stops)), range(MOST_STOPS, len(stops), MOST_STOPS)):
            nodes = [history.head(stop).nodes for stop in stops[some]]
            rows += _measure(history, source, target, links[some], nodes)
    table = pd.DataFrame(rows, columns=_names(history), dtype=np.float64)
    return table.join(event_statistics(history, stops)).rename_axis("step").reset_index()


def _names(history: History) -> list[str]:
    if history.modes == 2:
        return list(TWO_MODE_STATISTICS)
    return [*STATISTICS, *DIRECTED_STATISTICS * history.directed]


def _final(history: History) -> Iterator[Values]:
    return _measure(history, *history.final_links(), np.array([history.links]), [history.nodes])


def _measure(
    history: History, source: Array, target: Array, stops: Array, nodes: list[int]
) -> Iterator[Values]:
    """The statistics of the first so many links at each stop, among so many nodes."""
    source, target, room = source[: stops[-1]], target[: stops[-1]], max(nodes[-1], 1)
    sums = _undirected_sums(history, source, target, room, stops)
    outgoing, incoming = np.zeros((2, room), np.int64)
    for since, stop, count, found in zip(np.r_[0, stops], stops, nodes, sums, strict=False):
        values: Values = {"nodes": count, "links": stop}
        nodes_by_degree = found.nodes_by_degree
        if history.directed:
            outgoing += np.bincount(source[since:stop], minlength=room)
            incoming += np.bincount(target[since:stop], minlength=room)
            nodes_by_degree = np.bincount(outgoing + incoming)
            values["reciprocity"] = (2 * stop - _moment(found.nodes_by_degree, 1)) / max(stop, 1)
            values["max_in_degree"], values["max_out_degree"] = incoming.max(), outgoing.max()
        if count:
            values |= _of_degrees(nodes_by_degree, count) | _of_neighbours(found, count, history.modes)
        yield values


def _without_repeats(
    source: Array, target: Array, directed: bool, stops: Array
) -> tuple[Array, Array, Array]:
    """The first row of each link, and how many of those come before each stop."""
    rows = np.flatnonzero(first_of_link(source, target, directed) == np.arange(len(source)))
    return source[rows], target[rows], np.searchsorted(rows, stops)


def _undirected_sums(
    history: History, source: Array, target: Array, nodes: int, stops: Array
) -> Iterator[Sums]:
    if history.directed and history.modes == 1:
        source, target, stops = _without_repeats(source, target, False, stops)
    return sums_at(source, target, nodes, stops, history.modes)


def count_triangles(history: History) -> int:
    """Of the final network, whatever the directions."""
    (sums,) = _undirected_sums(history, *history.final_links(), history.nodes, np.array([history.links]))
    return sums.corners // 3


def _of_degrees(nodes_by_degree: Array, nodes: int) -> Values:
    return {
        "d1": nodes_by_degree[1:2].sum() / nodes,
        "d2": nodes_by_degree[2:3].sum() / nodes,
        "mean_square_degree": _moment(nodes_by_degree, 2) / nodes,
        "max_degree": np.flatnonzero(nodes_by_degree)[-1],
    }


def _of_neighbours(sums: Sums, nodes: int, modes: int) -> Values:
    ends, squares, cubes = (_moment(sums.nodes_by_degree, power) for power in (1, 2, 3))
    spread = ends * cubes - squares**2
    values = {"assortativity": (2 * ends * sums.degree_products - squares**2) / spread if spread else np.nan}
    if modes == 2:
        paths = sums.degree_products - squares + ends // 2  # a link is the middle of (j - 1)(k - 1)
        return values | {
            "transitivity": 4 * sums.four_cycles / max(paths, 1),
            "four_cycles": sums.four_cycles,
        }
    return values | {
        "transitivity": 2 * sums.corners / max(squares - ends, 1),
        "mean_clustering": sums.clustering / nodes,
    }


def _moment(nodes_by_degree: Array, power: int) -> int:
    """In Python's whole numbers, which neither overflow on hubs nor cancel on nearly regular graphs."""
    degrees = np.flatnonzero(nodes_by_degree)
    pairs = zip(degrees.tolist(), nodes_by_degree[degrees].tolist(), strict=True)
    return sum(count * degree**power for degree, count in pairs)


def degree_distribution(history: History) -> pd.DataFrame:
    """How many nodes of the final network have each degree and, if directed, each in- and out-degree.

    Parameters
    ----------
    history : a real or a grown history.
    """
    degrees = {"count": require_history("history", history).degrees()}
    if history.directed:
        ends = zip(("out_count", "in_count"), history.final_links(), strict=True)
        degrees |= {name: np.bincount(end, minlength=history.nodes) for name, end in ends}
    size = degrees["count"].max(initial=0) + 1
    table = pd.DataFrame({name: np.bincount(values, minlength=size) for name, values in degrees.items()})
    return table[table.any(axis=1)].rename_axis("degree").reset_index()
