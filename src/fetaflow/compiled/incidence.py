"""The links at each node of a fixed list of links, in compressed sparse rows (CSR)."""

from typing import NamedTuple

import numpy as np

from .arrays import Array, read_only
from .decorators import kernel
from .pace import Pace


class Incidence(NamedTuple):
    """The links at node i are `links[start[i]:start[i + 1]]`, in the list's order."""

    source: Array
    target: Array
    start: Array
    links: Array


_NONE = np.zeros(0, np.int32)
NO_LINKS = Incidence(read_only(_NONE), read_only(_NONE), np.zeros(0, np.int64), _NONE)


def incidence(source: Array, target: Array, nodes: int) -> Incidence:
    start = np.r_[0, 0, touches(source, target, nodes).cumsum(dtype=np.int64)][:-1]
    lists = Incidence(read_only(source), read_only(target), start, np.empty(2 * len(source), np.int32))
    for span in Pace().spans(0, len(source)):
        _fill(lists, *span)
    return lists


def touches(source: Array, target: Array, nodes: int) -> Array:
    """How often each node is an end. Unlike `bincount`, it makes no wider copy of the ends."""
    counts = np.zeros(nodes, np.int32)
    _count_ends(read_only(source), read_only(target), counts)
    return counts


@kernel
def _count_ends(source: Array, target: Array, counts: Array) -> None:
    for link in range(len(source)):
        counts[source[link]] += 1
        counts[target[link]] += 1


@kernel
def _fill(lists: Incidence, first: int, stop: int) -> None:
    """`start[node + 1]` is the node's next free place, and so ends as the next node's start."""
    source, target, start, links = lists
    for link in range(first, stop):
        for end in (source[link], target[link]):
            links[start[end + 1]] = link
            start[end + 1] += 1
