"""The sums behind a network's statistics."""

import numpy as np

from .codes import Array
from .compiling import kernel


def touches(source: Array, target: Array, nodes: int) -> Array:
    """How often each node is an end. Unlike `bincount`, it makes no wider copy of the ends."""
    counts = np.zeros(nodes, np.int32)
    _tally(source, target, counts)
    return counts.astype(np.int64)


@kernel
def _tally(source: Array, target: Array, counts: Array) -> None:
    for link in range(len(source)):
        counts[source[link]] += 1
        counts[target[link]] += 1


def triangles_and_neighbour_degrees(source: Array, target: Array, degree: Array) -> tuple[Array, Array]:
    """For each node, the triangles that it is in, and the sum of its neighbours' degrees."""
    nodes = len(degree)
    # Nodes are renumbered from the hubs down, and each link is kept at its later end. Lists are then short,
    # and what they point to lies close together in memory.
    by_degree = np.argsort(-degree, kind="stable")
    rank = np.empty(nodes, np.int32)
    rank[by_degree] = np.arange(nodes, dtype=np.int32)
    start, above = np.zeros(nodes + 1, np.int64), np.empty(len(source), np.int32)
    _list_above(rank[source], rank[target], start, above)
    triangles, around = np.zeros((2, nodes), np.int64)
    _count(start, above, degree[by_degree], np.zeros(nodes, np.uint8), triangles, around)
    return triangles[rank], around[rank]


@kernel
def _list_above(source: Array, target: Array, start: Array, above: Array) -> None:
    for link in range(len(source)):
        start[max(source[link], target[link])] += 1
    for node in range(1, len(start)):
        start[node] += start[node - 1]
    for link in range(len(source)):
        later = max(source[link], target[link])
        start[later] -= 1
        above[start[later]] = min(source[link], target[link])


@kernel
def _count(start: Array, above: Array, degree: Array, marked: Array, triangles: Array, around: Array) -> None:
    for node in range(len(degree)):
        mine = above[start[node] : start[node + 1]]
        for other in mine:
            marked[other] = 1
            around[node] += degree[other]
            around[other] += degree[node]
        for other in mine:
            closed = 0
            for third in above[start[other] : start[other + 1]]:
                triangles[third] += marked[third]
                closed += marked[third]
            triangles[other] += closed
            triangles[node] += closed
        for other in mine:
            marked[other] = 0
