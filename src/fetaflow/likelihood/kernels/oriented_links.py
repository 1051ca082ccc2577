"""Every pair that a history ever links, numbered, and listed at its *owner*: the end with fewer changes.

This is the degree ordering of triangle counting. No list is long, even a hub's, so a node can afford to go
through its own links at each of its changes.

Link i has two arcs: 2i leads from its owner to its far end, and 2i + 1 back. `arc ^ 1` reverses an arc.
"""

from typing import NamedTuple

import numpy as np

from fetaflow.compiled.arrays import Array
from fetaflow.compiled.decorators import inlined, kernel, wide
from fetaflow.compiled.graph import blank_keys, fetch_link, link_key, slot_of
from fetaflow.compiled.pace import Pace
from fetaflow.compiled.prefetching import prefetch

from .replay import Change

_AHEAD = 16  # rows
_UNNUMBERED = -1


class OrientedLinks(NamedTuple):
    """CSR: a node owns the links from `start[node]` to `start[node + 1]`, in order of first appearance."""

    touches: Array  # by node: its changes
    start: Array
    far_end: Array  # by link
    of_row: Array
    keys: Array  # a hash table
    of_slot: Array


def orient_links(source: Array, target: Array, touches: Array) -> OrientedLinks:
    keys = blank_keys(len(source))
    far_end, of_row = np.empty((2, len(source)), np.int32)
    start = np.zeros(len(touches) + 2, np.int64)
    links = OrientedLinks(touches, start, far_end, of_row, keys, np.empty(len(keys), np.int32))
    # A counting sort of the distinct links by owner.
    for span in Pace().spans(0, len(source)):
        _count(source, target, links, *span)
    np.cumsum(start, out=start)
    for span in Pace().spans(0, len(source)):
        _number(source, target, links, *span)
    return links._replace(far_end=far_end[: start[-1]])


@inlined
def owns(links: OrientedLinks, node: int, other: int) -> bool:
    mine, theirs = links.touches[node], links.touches[other]
    return mine < theirs or (mine == theirs and node > other)


@inlined
def arc(links: OrientedLinks, link: int, tail: int, head: int) -> int:
    return 2 * link + (not owns(links, tail, head))


@inlined
def owner_and_place(links: OrientedLinks, change: Change) -> tuple[int, int]:
    """The owner of a change's link, and the link's place in its list."""
    owner = change.source if owns(links, change.source, change.target) else change.target
    return owner, links.of_row[change.row] - links.start[owner]


@inlined
def fetch_between(links: OrientedLinks, one: int, other: int) -> None:
    prefetch(links.of_slot, fetch_link(links.keys, one, other))


@inlined
def link_between(links: OrientedLinks, one: int, other: int) -> int:
    return links.of_slot[slot_of(links.keys, one, other)]


@inlined
def is_linked(links: OrientedLinks, is_there: Array, tail: int, head: int) -> bool:
    """For any two nodes. `is_there` is by arc."""
    slot = slot_of(links.keys, tail, head)
    return links.keys[slot] != 0 and is_there[arc(links, links.of_slot[slot], tail, head)]


@kernel
def _count(source: Array, target: Array, links: OrientedLinks, first: int, stop: int) -> None:
    for row in range(first, stop):
        owner, far, slot = _look_up(source, target, links, row)
        if links.keys[slot] == 0:
            links.keys[slot], links.of_slot[slot] = link_key(owner, far), _UNNUMBERED
            links.start[owner + 2] += 1


@kernel
def _number(source: Array, target: Array, links: OrientedLinks, first: int, stop: int) -> None:
    start = links.start
    for row in range(first, stop):
        owner, far, slot = _look_up(source, target, links, row)
        if links.of_slot[slot] == _UNNUMBERED:
            links.of_slot[slot], links.far_end[start[owner + 1]] = start[owner + 1], far
            start[owner + 1] += 1
        links.of_row[row] = links.of_slot[slot]


@inlined
def _look_up(source: Array, target: Array, links: OrientedLinks, row: int) -> tuple[int, int, int]:
    ahead = min(row + _AHEAD, len(source) - 1)
    fetch_between(links, wide(source[ahead]), wide(target[ahead]))
    one, other = wide(source[row]), wide(target[row])
    owner, far = (one, other) if owns(links, one, other) else (other, one)
    return owner, far, slot_of(links.keys, one, other)
