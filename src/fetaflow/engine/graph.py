"""A simple graph that changes: constant-time adds, removals and tests, and neighbours in one piece."""

from typing import NamedTuple

import numpy as np

from .codes import REMOVE, Array
from .compiling import called, inlined, kernel, view

_LIST = np.dtype([("start", np.int64), ("size", np.int32), ("room", np.int32)])
_FIRST_ROOM = 4


class Graph(NamedTuple):
    lists: Array  # by node: where its neighbours lie in `pool`; the last one's start is the pool's end
    pool: Array
    keys: Array  # a hash table of links, with linear probing; 0 is an empty slot
    places: Array  # beside each key, the link's place in its lower and its higher end's list


def blank_graph(nodes: int, adds: int, most_links: int, removals: bool) -> Graph:
    slots = 2 ** int(1.5 * most_links + 2).bit_length()
    return Graph(
        np.zeros(nodes + 1, _LIST),
        # A list doubles when full, so all its copies take under four times its largest size.
        np.empty(_FIRST_ROOM * nodes + 8 * adds, np.int32),
        np.zeros(slots, np.int64),
        np.empty((slots if removals else 0, 2), np.int32),
    )


@view
def neighbours(graph: Graph, node: int) -> Array:
    entry = graph.lists[node]
    return graph.pool[entry.start : entry.start + entry.size]


@inlined
def _key(one: int, other: int) -> int:
    return (np.int64(min(one, other)) << 32) | max(one, other)


@inlined
def _home(keys: Array, key: int) -> int:
    mixed = (key ^ (key >> 19)) * 0x2545F4914F6CDD1D
    return (mixed >> 31) & (len(keys) - 1)


@inlined
def _slot(keys: Array, key: int) -> int:
    slot = _home(keys, key)
    while keys[slot] != key and keys[slot] != 0:
        slot = (slot + 1) & (len(keys) - 1)
    return slot


@inlined
def linked(graph: Graph, one: int, other: int) -> bool:
    return graph.keys[_slot(graph.keys, _key(one, other))] != 0


@inlined
def _append(graph: Graph, node: int, neighbour: int) -> int:
    entry, end = graph.lists[node], graph.lists[-1]
    if entry.size == entry.room:
        for place in range(entry.size):
            graph.pool[end.start + place] = graph.pool[entry.start + place]
        entry.start, entry.room = end.start, max(_FIRST_ROOM, 2 * entry.room)
        end.start += entry.room
    graph.pool[entry.start + entry.size] = neighbour
    entry.size += 1
    return entry.size - 1


@called
def add_link(graph: Graph, one: int, other: int) -> None:
    low, high = min(one, other), max(one, other)
    slot = _slot(graph.keys, _key(low, high))
    graph.keys[slot] = _key(low, high)
    low_place, high_place = _append(graph, low, high), _append(graph, high, low)
    if len(graph.places):
        graph.places[slot, 0], graph.places[slot, 1] = low_place, high_place


@called
def remove_link(graph: Graph, one: int, other: int) -> None:
    keys, places = graph.keys, graph.places
    hole = _slot(keys, _key(one, other))
    for side, node in enumerate((min(one, other), max(one, other))):
        entry, place = graph.lists[node], places[hole, side]
        entry.size -= 1
        moved = graph.pool[entry.start + place] = graph.pool[entry.start + entry.size]
        places[_slot(keys, _key(node, moved)), int(node > moved)] = place
    # Close the gap, so that no later key is cut off from its home.
    mask = len(keys) - 1
    slot = (hole + 1) & mask
    while keys[slot] != 0:
        if (slot - _home(keys, keys[slot])) & mask >= (slot - hole) & mask:
            keys[hole], places[hole, 0], places[hole, 1] = keys[slot], places[slot, 0], places[slot, 1]
            hole = slot
        slot = (slot + 1) & mask
    keys[hole] = 0


@called
def common_neighbours(graph: Graph, one: int, other: int, found: Array) -> int:
    """Write the nodes that are linked to both into `found`, and return their count."""
    if graph.lists[one].size > graph.lists[other].size:
        one, other = other, one
    count = 0
    for third in neighbours(graph, one):
        if third != other and linked(graph, third, other):
            found[count] = third
            count += 1
    return count


class Triangles(NamedTuple):
    """Row i closes, or opens, a triangle with each node of `third[start[i]:start[i + 1]]`."""

    start: Array
    third: Array


NO_TRIANGLES = Triangles(np.zeros(1, np.int64), np.zeros(0, np.int32))


def find_triangles(source: Array, target: Array, operation: Array, nodes: int) -> Triangles:
    graph = blank_graph(nodes, len(source), len(source), removals=REMOVE in operation)
    start, third = np.zeros(len(source) + 1, np.int64), np.empty(len(source) + nodes, np.int32)
    row = 0
    while (row := _find_from(row, source, target, operation, graph, Triangles(start, third))) < len(source):
        third = np.concatenate([third, np.empty_like(third)])
    return Triangles(start, third[: start[-1]])


@kernel
def _find_from(
    first: int, source: Array, target: Array, operation: Array, graph: Graph, found: Triangles
) -> int:
    """Go on until the end, or until `found` may be too short; return the row reached."""
    for row in range(first, len(source)):
        one, other, free = np.int64(source[row]), np.int64(target[row]), found.third[found.start[row] :]
        if len(free) < len(graph.lists):
            return row
        found.start[row + 1] = found.start[row] + common_neighbours(graph, one, other, free)
        if operation[row] == REMOVE:
            remove_link(graph, one, other)
        else:
            add_link(graph, one, other)
    return len(source)
