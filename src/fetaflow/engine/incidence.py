"""The links at each node of a fixed list of links."""

from typing import NamedTuple

import numpy as np

from .codes import Array
from .compiling import kernel


class Incidence(NamedTuple):
    """The links at node i are `links[start[i]:start[i + 1]]`, in the list's order."""

    source: Array
    target: Array
    start: Array
    links: Array


NO_LINKS = Incidence(*(np.zeros(0, kind) for kind in (np.int32, np.int32, np.int64, np.int32)))


def incidence(source: Array, target: Array, nodes: int) -> Incidence:
    start = np.zeros(nodes + 1, np.int64)
    lists = Incidence(source, target, start, np.empty(2 * len(source), np.int32))
    _fill(lists)
    return lists


@kernel
def _fill(lists: Incidence) -> None:
    source, target, start, links = lists
    for link in range(len(source)):
        start[source[link]] += 1
        start[target[link]] += 1
    for node in range(1, len(start)):
        start[node] += start[node - 1]
    for link in range(len(source) - 1, -1, -1):
        for end in (source[link], target[link]):
            start[end] -= 1
            links[start[end]] = link
