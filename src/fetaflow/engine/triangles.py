"""The triangles that each change of a history closes or opens."""

from typing import NamedTuple

import numpy as np

from .codes import REMOVE, Array
from .compiling import inlined, kernel, wide
from .graph import Graph, blank_graph, common_neighbours, fetch_link, toggle_link
from .memory import prefetch


class Triangles(NamedTuple):
    """The ends of row i share the neighbours `third[start[i]:start[i + 1]]`, whatever the directions.

    `sign` is 1 where the row closes those triangles, -1 where it opens them, and 0 where the link the
    other way keeps them as they are.
    """

    start: Array
    third: Array
    sign: Array


NO_TRIANGLES = Triangles(np.zeros(1, np.int64), np.zeros(0, np.int32), np.zeros(0, np.int8))


def find_triangles(
    source: Array, target: Array, operation: Array, nodes: int, directed: bool, expected: int
) -> Triangles:
    """`expected` is a count of triangles to make room for; more are made room for as they come."""
    rows = len(source)
    graph = blank_graph(nodes, rows, rows, REMOVE in operation, directed)
    found = Triangles(
        np.zeros(rows + 1, np.int64), np.empty(expected + rows + nodes + 1, np.int32), np.empty(rows, np.int8)
    )
    row = 0
    while (row := _find_from(row, source, target, graph, found)) < rows:
        found = found._replace(third=np.pad(found.third, (0, len(found.third)), "empty"))
    return found._replace(third=found.third[: found.start[-1]])


@kernel
def _find_from(first: int, source: Array, target: Array, graph: Graph, found: Triangles) -> int:
    """Go on until the end, or until `found` may be too short; return the row reached."""
    for row in range(first, len(source)):
        one, other, free = wide(source[row]), wide(target[row]), found.third[found.start[row] :]
        _look_ahead(graph, source, target, row)
        if len(free) < len(graph.lists):
            return row
        found.start[row + 1] = found.start[row] + common_neighbours(graph, one, other, free)
        found.sign[row] = toggle_link(graph, one, other)
    return len(source)


@inlined
def _look_ahead(graph: Graph, source: Array, target: Array, row: int) -> None:
    far, near = min(row + 8, len(source) - 1), min(row + 3, len(source) - 1)
    fetch_link(graph.keys, wide(source[far]), wide(target[far]))
    for ends in (source, target):
        prefetch(graph.lists, ends[far])
        entry = graph.lists[ends[near]]
        prefetch(graph.pool, entry.start)
        prefetch(graph.pool, entry.start + entry.size)
