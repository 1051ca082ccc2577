"""Keeping each newcomer's links together when ties are shuffled."""

from typing import NamedTuple

import numpy as np

from .codes import Array
from .compiling import called, kernel
from .incidence import Incidence, incidence

_ABSENT, _QUEUED, _PRESENT = range(3)


class _Arrivals(NamedTuple):
    lists: Incidence
    tie: Array  # by link
    first_tie: Array  # by node
    state: Array  # by node
    queue: Array
    sequence: Array  # the links, as they are let in
    leader: Array  # for each of those, the newcomer whose arrival set it off


def sequence_arrivals(
    source: Array, target: Array, tie: Array, first_tie: Array, node_order: Array
) -> tuple[Array, Array]:
    """Order links that each touch a newcomer of their own tie. Return the order and each link's leader.

    A newcomer enters with all its links to present nodes. Newcomers that link only to other newcomers
    follow the first neighbour to enter, so a pair arises only where a true island starts.
    """
    nodes = len(first_tie)
    arrivals = _Arrivals(
        incidence(source, target, nodes),
        tie,
        first_tie,
        np.zeros(nodes, np.int8),
        np.empty(nodes, np.int32),
        np.empty(len(source), np.int32),
        np.empty(len(source), np.int32),
    )
    anchored = np.zeros(nodes, np.bool_)
    anchored[source[first_tie[target] < tie]] = True
    anchored[target[first_tie[source] < tie]] = True
    arrivals.state[anchored] = _QUEUED
    _enter_all(arrivals, node_order[anchored[node_order]], node_order)
    return arrivals.sequence, arrivals.leader


@kernel
def _enter_all(arrivals: _Arrivals, anchored: Array, everyone: Array) -> None:
    done = np.int64(0)
    for node in anchored:
        done = _enter(arrivals, node, done)
    for node in everyone:
        if arrivals.state[node] == _ABSENT:
            done = _enter(arrivals, node, done)


@called
def _enter(arrivals: _Arrivals, leader: int, done: int) -> int:
    source, target, start, links = arrivals.lists
    tie = arrivals.first_tie[leader]
    arrivals.queue[0] = leader
    head, tail = 0, 1
    while head < tail:
        node = arrivals.queue[head]
        head += 1
        for link in links[start[node] : start[node + 1]]:
            if arrivals.tie[link] != tie:
                continue
            other = source[link] + target[link] - node
            if arrivals.first_tie[other] < tie or arrivals.state[other] == _PRESENT:
                arrivals.sequence[done], arrivals.leader[done] = link, leader
                done += 1
            elif arrivals.state[other] == _ABSENT:
                arrivals.state[other] = _QUEUED
                arrivals.queue[tail] = other
                tail += 1
        arrivals.state[node] = _PRESENT
    return done
