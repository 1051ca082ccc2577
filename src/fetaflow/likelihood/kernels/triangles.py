"""The triangles that each change of a history closes or opens."""

from typing import NamedTuple

import numpy as np

from fetaflow.compiled.arrays import Array
from fetaflow.compiled.decorators import inlined, kernel, wide
from fetaflow.compiled.events import Event
from fetaflow.compiled.graph import Graph, common_neighbours, fetch_link, toggle_link
from fetaflow.compiled.prefetching import prefetch
from fetaflow.progress import Pace


class Triangles(NamedTuple):
    """CSR: the ends of row i share the neighbours `third[start[i]:start[i + 1]]`, whatever the directions.

    `sign` is 1 where the row closes those triangles, -1 where it opens them, and 0 where the link the
    other way keeps them as they are.
    """

    start: Array
    third: Array
    sign: Array


NO_TRIANGLES = Triangles(np.zeros(1, np.int64), np.zeros(0, np.int32), np.zeros(0, np.int8))


def find_triangles(source: Array, target: Array, events: Array, graph: Graph, expected: int) -> Triangles:
    """`graph` starts blank. Room is made for `expected` triangles, and grows if need be."""
    rows, nodes = len(source), len(graph.lists) - 1
    found = Triangles(
        np.zeros(rows + 1, np.int64), np.empty(expected + rows + nodes + 1, np.int32), np.empty(rows, np.int8)
    )
    for row, stop in Pace().spans(0, rows):
        while (row := _find_from(row, stop, source, target, events, graph, found)) < stop:
            found = found._replace(third=np.pad(found.third, (0, len(found.third)), "empty"))
    return found._replace(third=found.third[: found.start[-1]])


@kernel
def _find_from(
    first: int, stop: int, source: Array, target: Array, events: Array, graph: Graph, found: Triangles
) -> int:
    """Go on until `stop`, or until `found` may be too short; return the row reached."""
    for row in range(first, stop):
        one, other, free = wide(source[row]), wide(target[row]), found.third[found.start[row] :]
        _prefetch_ahead(graph, source, target, row)
        if len(free) < len(graph.lists):
            return row
        if events[row] == Event.REPEAT:
            found.start[row + 1], found.sign[row] = found.start[row], 0
            continue
        found.start[row + 1] = found.start[row] + common_neighbours(graph, one, other, free)
        found.sign[row] = toggle_link(graph, one, other)
    return stop


@inlined
def _prefetch_ahead(graph: Graph, source: Array, target: Array, row: int) -> None:
    far, near = min(row + 8, len(source) - 1), min(row + 3, len(source) - 1)
    fetch_link(graph.keys, wide(source[far]), wide(target[far]))
    for ends in (source, target):
        prefetch(graph.lists, ends[far])
        entry = graph.lists[ends[near]]
        prefetch(graph.pool, entry.start)
        prefetch(graph.pool, entry.start + entry.length)
