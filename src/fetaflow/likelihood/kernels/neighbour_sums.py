"""Keeping the total weight of a node's neighbours, at a cost of about the smaller degree for each link.

There are two ways for a chooser to know a neighbour's weight. *Push*: the neighbour adds each change of its
weight to a sum that the chooser holds. *Pull*: the chooser looks the weight up at each query. Hubs change
often and are queried often, so each pair takes the way that the history's counts say is cheaper.

Invariant: while a node has queries left, its pushed sum plus the weights on its pull list is the total over
its neighbours. A node's two lists share one piece of the array `lists`, and grow outwards from its `middle`.
"""

from functools import cache
from typing import Any

import numpy as np

from fetaflow.compiled.acts import Choice
from fetaflow.compiled.arrays import Array
from fetaflow.compiled.decorators import inlined, kernel, view
from fetaflow.compiled.events import NEW, Event
from fetaflow.compiled.prefetching import FITS_CACHE, prefetch

from .replay import Change, Changes, Plan

_MANY = 2**16 - 1
_NEAR, _FAR = 10, 24  # rows ahead

# What these functions need in a tracker's record of a node.
LIST_FIELDS = [
    ("middle", np.int32),
    ("pulls", np.int32),  # the length of its pull list: the neighbours that it looks up
    ("pushes", np.int32),  # and of its push list: the choosers that it keeps informed
    ("queries_left", np.int32),
    ("queries", np.uint16),  # this and the next stop at _MANY
    ("updates", np.uint16),
]


def blank_lists(records: Array, plan: Plan) -> Array:
    """Make room for the lists, and fill in each node's `LIST_FIELDS`."""
    _lay_out_for(records.dtype)(records, plan.links, plan.updates, plan.queries)
    return np.empty(2 * plan.links.sum(), np.int32)


def _lay_out(records: Array, links: Array, updates: Array, queries: Array) -> None:
    used = 0
    for node in range(len(links)):
        own = records[node]
        own.middle = used + links[node] * (queries[node] > 0)
        own.queries_left = queries[node]
        own.updates, own.queries = min(updates[node], _MANY), min(queries[node], _MANY)
        used = own.middle + links[node]


@cache
def _lay_out_for(dtype: np.dtype[Any]) -> Any:
    return kernel(_lay_out, variant=f"{dtype.itemsize}_bytes_")


@inlined
def is_query(change: Change, choice: Choice) -> bool:
    """Whether the choice uses up one of its chooser's queries.

    An arriving node has no neighbours yet. A removal keeps a query of each end open for good, so that
    the link to remove is sure to have been entered in a list.
    """
    has_arrived = choice.chooser < change.acts.now[0].arrived
    return choice.among.neighbours != 0 and has_arrived and change.event != Event.REMOVAL


@inlined
def prefetch_nodes(by_node: Array, changes: Changes, row: int) -> None:
    """Prefetch the values of a later row's ends."""
    if len(by_node) >= FITS_CACHE and row + _FAR < len(changes.source):
        prefetch(by_node, changes.source[row + _FAR])
        prefetch(by_node, changes.target[row + _FAR])


@inlined
def prefetch_lists(records: Array, lists: Array, sums: Array, changes: Changes, row: int) -> None:
    """Prefetch the lists of a nearer row's ends, whose records are in the cache by now."""
    if len(records) >= FITS_CACHE and row + _NEAR < len(changes.source):
        for end in (changes.source[row + _NEAR], changes.target[row + _NEAR]):
            own = records[np.uint32(end)]
            prefetch(lists, own.middle)
            prefetch(sums, end)
            if changes.event[row + _NEAR] not in NEW:
                prefetch(lists, own.middle - own.pulls - 1)
                prefetch(lists, own.middle + own.pushes)


@view
def pull_list(lists: Array, own: np.record) -> Array:
    return lists[own.middle - own.pulls : own.middle]


@view
def push_list(lists: Array, own: np.record) -> Array:
    return lists[own.middle : own.middle + own.pushes]


@inlined
def is_pushed(records: Array, chooser: int, neighbour: int) -> bool:
    return records[neighbour].updates < records[chooser].queries


@inlined
def change_lists(records: Array, lists: Array, chooser: int, neighbour: int, sign: int) -> bool:
    """Add or remove a neighbour. Return whether its weight is to enter or leave the chooser's pushed sum."""
    own, other = records[chooser], records[neighbour]
    if sign > 0 and own.queries_left == 0:
        return False
    if is_pushed(records, chooser, neighbour):
        _change_list(lists, other.middle + other.pushes + min(sign, 0), -1, chooser, sign)
        other.pushes += sign
        return True
    _change_list(lists, own.middle - own.pulls - max(sign, 0), 1, neighbour, sign)
    own.pulls += sign
    return False


@inlined
def _change_list(lists: Array, last: int, inward: int, node: int, sign: int) -> None:
    """Put the node at a list's last place, or take it out by moving the last one over it."""
    if sign > 0:
        lists[last] = node
    else:
        place = last
        while lists[place] != node:
            place += inward
        lists[place] = lists[last]
