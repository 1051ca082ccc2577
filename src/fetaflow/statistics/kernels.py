"""The sums behind a network's statistics."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fetaflow.compiled.arrays import Array
from fetaflow.compiled.decorators import kernel
from fetaflow.compiled.incidence import touches
from fetaflow.compiled.threads import parallel_map, thread_count
from fetaflow.history.kernels.sorting import stable_order
from fetaflow.progress import Pace

MOST_STOPS = 24  # in one pass; each takes four bytes a node


class Sums(NamedTuple):
    """Of a simple undirected graph."""

    nodes_by_degree: Array
    degree_products: int  # over links, of the degrees at the two ends
    corners: int  # three for each triangle
    clustering: float  # over nodes
    four_cycles: int  # counted only in a network of two modes, which has no triangles


class _Lists(NamedTuple):
    """CSR lists: node i's neighbours, or those of lower number, are `listed[start[i]:start[i + 1]]`."""

    start: Array
    listed: Array
    stage: Array  # for each of those, 1 + the first stop at which the link is there


def sums_at(source: Array, target: Array, nodes: int, stops: Array, modes: int = 1) -> Iterator[Sums]:
    """The sums for the first `stops[0]` links, the first `stops[1]`, and so on. Cycles take one pass."""
    source, target = source[: stops[-1]], target[: stops[-1]]
    # Nodes are renumbered from the hubs down, and each link is kept at its later end. Lists are then short,
    # and what they point to lies close together in memory.
    final, rank = touches(source, target, nodes), np.empty(nodes, np.int32)
    rank[stable_order(-final)] = np.arange(nodes, dtype=np.int32)
    source, target = parallel_map(rank.take, (source, target), len(source))
    if modes == 2:
        gained, cycles = np.zeros((len(stops), 1), np.int32), _four_cycles(source, target, nodes, stops)
    else:
        gained, cycles = _triangles_gained(source, target, nodes, stops), np.zeros(len(stops), np.int64)
    degree, triangles = np.zeros((2, nodes), np.int32)
    for stage, (since, stop) in enumerate(zip(np.r_[0, stops], stops, strict=False)):
        degree += touches(source[since:stop], target[since:stop], nodes)
        triangles += gained[stage]
        nodes_by_degree = np.zeros(final.max() + 1, np.int64)
        corners, clustering = _sum_nodes(degree, triangles, nodes_by_degree)
        products = _sum_products(source[:stop], target[:stop], degree)
        yield Sums(nodes_by_degree, products, corners, clustering, int(cycles[stage]))


def _lists(source: Array, target: Array, nodes: int, stops: Array, both_ends: bool) -> _Lists:
    room = len(source) * (1 + both_ends)
    lists = _Lists(np.zeros(nodes + 1, np.int32), np.empty(room, np.int32), np.empty(room, np.uint8))
    _fill_lists(source, target, stops, both_ends, lists)
    return lists


def _four_cycles(source: Array, target: Array, nodes: int, stops: Array) -> Array:
    """The number of four-cycles at each stop."""
    cycles, paths = np.zeros(len(stops), np.int64), np.zeros((nodes, len(stops)), np.int32)
    reached, total = np.zeros((2, nodes), np.int32)
    lists = _lists(source, target, nodes, stops, True)
    for span in Pace(1).spans(0, nodes):  # the hubs come first
        _count_four_cycles(lists, *span, paths, total, reached, cycles)
    return cycles


def _triangles_gained(source: Array, target: Array, nodes: int, stops: Array) -> Array:
    """By stop and node, the triangles that have closed since the stop before."""
    links, lists = len(source), _lists(source, target, nodes, stops, False)
    parts = max(thread_count() // len(stops), 1)  # each has counts of its own

    def count(part: int) -> Array:
        gained = np.zeros((len(stops), nodes), np.int32)
        marked, closing = np.zeros(nodes, np.uint8), np.empty(nodes, np.int32)
        for first, stop in Pace(64).spans(0, nodes):
            _count_triangles(lists, first + (part - first) % parts, stop, parts, marked, closing, gained)
        return gained

    gained, *others = parallel_map(count, range(parts), links)
    for other in others:
        gained += other
    return gained


@kernel
def _fill_lists(source: Array, target: Array, stops: Array, both_ends: bool, lists: _Lists) -> None:
    start, listed, stage = lists
    for link in range(len(source)):
        start[max(source[link], target[link])] += 1
        if both_ends:
            start[min(source[link], target[link])] += 1
    for node in range(1, len(start)):
        start[node] += start[node - 1]
    passed = 0
    for link in range(len(source)):
        while stops[passed] <= link:
            passed += 1
        earlier, later = min(source[link], target[link]), max(source[link], target[link])
        start[later] -= 1
        listed[start[later]], stage[start[later]] = earlier, passed + 1
        if both_ends:
            start[earlier] -= 1
            listed[start[earlier]], stage[start[earlier]] = later, passed + 1


@kernel
def _count_four_cycles(
    lists: _Lists, first: int, stop: int, paths: Array, total: Array, reached: Array, cycles: Array
) -> None:
    """Chiba and Nishizeki's count: a cycle is two paths from its largest node to the opposite one.

    A path goes only through smaller nodes, so a link costs the smaller of its two degrees.
    """
    start, listed, stage = lists
    for node in range(first, stop):
        found = 0
        for link in range(start[node], start[node + 1]):
            middle = listed[link]
            if middle < node:
                continue
            for far in range(start[middle], start[middle + 1]):
                opposite = listed[far]
                if opposite > node:
                    if not total[opposite]:
                        reached[found] = opposite
                        found += 1
                    total[opposite] += 1
                    paths[opposite, max(stage[link], stage[far]) - 1] += 1
        for opposite in reached[:found]:
            so_far = 0
            for passed in range(len(cycles)):
                so_far += paths[opposite, passed]
                cycles[passed] += so_far * (so_far - 1) // 2
                paths[opposite, passed] = 0
            total[opposite] = 0


@kernel
def _count_triangles(
    lists: _Lists, first: int, stop: int, step: int, marked: Array, closing: Array, gained: Array
) -> None:
    start, above, stage = lists
    for node in range(first, stop, step):
        mine = range(start[node], start[node + 1])
        for link in mine:
            marked[above[link]] = stage[link]
        for link in mine:
            other, found = above[link], np.uint32(0)
            # Links that close a triangle are gathered first, with no branch for the processor to misguess.
            for far in range(np.uint32(start[other]), np.uint32(start[other + 1])):
                closing[found] = far
                found = np.uint32(found + (marked[np.uint32(above[far])] != 0))
            for far in closing[:found]:
                third = above[far]
                closed = gained[max(stage[link], stage[far], marked[third]) - 1]
                closed[node] += 1
                closed[other] += 1
                closed[third] += 1
        for link in mine:
            marked[above[link]] = 0


@kernel
def _sum_nodes(degree: Array, triangles: Array, nodes_by_degree: Array) -> tuple[int, float]:
    corners, clustering = 0, 0.0
    for node in range(len(degree)):
        nodes_by_degree[degree[node]] += 1
        if triangles[node]:
            corners += triangles[node]
            clustering += 2.0 * triangles[node] / (degree[node] * (degree[node] - 1.0))
    return corners, clustering


@kernel
def _sum_products(source: Array, target: Array, degree: Array) -> int:
    total = 0
    for link in range(len(source)):
        total += np.int64(degree[np.uint32(source[link])]) * degree[np.uint32(target[link])]
    return total
