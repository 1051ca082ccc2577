"""Replays for terms that depend on the pair: common neighbours, and links that are returned.

An arc u -> x says that u has chosen x. The closure weight of v is the sum of f(degree of x) over the paths
u -> x -> v. So u's total is a sum over its arcs, of f times the arcs of x that lead into u's choice set.
That sum is pushed or pulled as in `ledger`: the holder of a link pushes to its far end, and pulls from it.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from .codes import (
    BARS_SOURCE,
    BARS_TARGET,
    INNER,
    REMOVE,
    SOURCE_TOTAL,
    SOURCE_WEIGHT,
    TARGET_TOTAL,
    TARGET_WEIGHT,
    Array,
    Changes,
    Plan,
)
from .compiling import called, inlined, kernel, wide
from .held import HeldLinks, fetch_between, holds, link_between
from .memory import prefetch
from .stretches import in_stretches
from .sums import add, exact_sum
from .triangles import Triangles

_NODE = np.dtype(
    [
        ("high", np.float64),  # the pushed sum
        ("low", np.float64),
        ("paths", np.int64),  # the paths in it: an empty total must be exactly zero
        ("degree", np.int32),
        ("arcs", np.int32),
        ("seen", np.int64),  # the held links that have appeared
    ]
)
_PUSHED = np.dtype([("value", np.float64), ("paths", np.int64)])


class _Pairs(NamedTuple):
    """Arc 2i leads from link i's holder to its far end, and arc 2i + 1 back."""

    held: HeldLinks
    nodes: Array
    alive: Array  # by arc
    shared: Array  # by arc u -> x: the nodes that both point to
    pushed: Array  # by link: what its holder last pushed
    by_degree: Array
    removing: bool
    sides: Array


@inlined
def arc(held: HeldLinks, link: int, tail: int, head: int) -> int:
    return 2 * link + (not holds(held, tail, head))


def replay_reciprocal(changes: Changes, plan: Plan, held: HeldLinks) -> Iterator[Array]:
    alive, counts = np.zeros(2 * len(held.far_end), np.bool_), np.zeros((2, len(plan.links)), np.int32)
    return in_stretches(partial(_reciprocal, changes, plan, held, alive, counts), plan)


@kernel
def _reciprocal(
    changes: Changes,
    plan: Plan,
    held: HeldLinks,
    alive: Array,
    counts: Array,
    first: int,
    stop: int,
    result: Array,
) -> int:
    pointed_at, mutual, column = counts[0], counts[1], 0
    for row in range(first, stop):
        tail, head = wide(changes.source[row]), wide(changes.target[row])
        if plan.bars[row] == BARS_TARGET:
            tail, head = head, tail
        forth, sign = arc(held, held.of_row[row], tail, head), -1 if changes.operation[row] == REMOVE else 1
        returned = alive[forth ^ 1]
        if plan.wanted[row]:
            result[TARGET_WEIGHT, column] = returned
            result[SOURCE_TOTAL, column] = mutual[tail] if sign < 0 else pointed_at[tail] - mutual[tail]
            column += 1
        alive[forth] = sign > 0
        pointed_at[head] += sign
        mutual[head] += sign * returned
        mutual[tail] += sign * returned
    return column


def replay_closure(
    changes: Changes, plan: Plan, held: HeldLinks, triangles: Triangles, by_degree: Array
) -> Iterator[Array]:
    links = len(held.far_end)
    pairs = _Pairs(
        held,
        np.zeros(len(plan.links), _NODE),
        np.zeros(2 * links, np.bool_),
        np.zeros(2 * links, np.int32),
        np.zeros(links, _PUSHED),
        by_degree,
        plan.operation == REMOVE,
        np.empty((len(plan.links), 2), np.int64),
    )
    return in_stretches(partial(_closure, changes, plan, triangles, pairs), plan)


@kernel
def _closure(
    changes: Changes, plan: Plan, triangles: Triangles, pairs: _Pairs, first: int, stop: int, result: Array
) -> int:
    held, column = pairs.held, 0
    for row in range(first, stop):
        _look_ahead(changes, pairs, row)
        source, target = wide(changes.source[row]), wide(changes.target[row])
        thirds, link = triangles.third[triangles.start[row] : triangles.start[row + 1]], held.of_row[row]
        # A newcomer's questions come in its first links, so no other link's triangles or pushes reach them.
        matters = plan.operation >= INNER or changes.operation[row] not in (INNER, REMOVE)
        thirds, weight = thirds[: len(thirds) * matters], 0.0
        for third in thirds:
            fetch_between(held, source, wide(third))
            fetch_between(held, target, wide(third))
        for place, third in enumerate(thirds):
            for side, end in enumerate((source, target)):
                pairs.sides[place, side] = arc(held, link_between(held, end, wide(third)), end, wide(third))
            if pairs.alive[pairs.sides[place, 0]] and pairs.alive[pairs.sides[place, 1] ^ 1]:
                weight += pairs.by_degree[pairs.nodes[third].degree]
        if plan.wanted[row]:
            result[SOURCE_WEIGHT, column] = result[TARGET_WEIGHT, column] = weight
            result[SOURCE_TOTAL, column] = _total(pairs, source)
            result[TARGET_TOTAL, column] = _total(pairs, target)
            column += 1
        sign = -1 if changes.operation[row] == REMOVE else 1
        holder = source if holds(held, source, target) else target
        pairs.nodes[holder].seen = max(pairs.nodes[holder].seen, link - held.start[holder] + 1)
        if plan.bars[row] & BARS_SOURCE:
            _toggle(pairs, source, arc(held, link, source, target), thirds, 0, sign)
        if plan.bars[row] & BARS_TARGET:
            _toggle(pairs, target, arc(held, link, target, source), thirds, 1, sign)
        for end in (source, target):
            pairs.nodes[end].degree += sign
            for own in range(held.start[end], held.start[end] + pairs.nodes[end].seen * matters):
                _push(pairs, end, own)
    return column


@inlined
def _look_ahead(changes: Changes, pairs: _Pairs, row: int) -> None:
    far, near = min(row + 8, len(changes.source) - 1), min(row + 3, len(changes.source) - 1)
    for ends in (changes.source, changes.target):
        prefetch(pairs.nodes, ends[far])
        prefetch(pairs.held.start, ends[far])
        prefetch(pairs.held.touches, ends[far])
        first = pairs.held.start[ends[near]]
        prefetch(pairs.held.far_end, first)
        prefetch(pairs.pushed, first)
        prefetch(pairs.alive, 2 * first)
        prefetch(pairs.shared, 2 * first)


@called
def _toggle(pairs: _Pairs, tail: int, forth: int, thirds: Array, side: int, sign: int) -> None:
    alive, shared = pairs.alive, pairs.shared
    alive[forth] = sign > 0
    pairs.nodes[tail].arcs += sign
    for place, third in enumerate(thirds):
        from_tail, from_head = pairs.sides[place, side], pairs.sides[place, 1 - side]
        shared[forth] += sign * (alive[from_tail] and alive[from_head])
        if alive[from_head ^ 1]:
            shared[from_tail] += sign * alive[from_tail]
            shared[from_tail ^ 1] += sign * alive[from_tail ^ 1]
            if from_tail & 1:  # what the tail holds is pushed anyway
                _push(pairs, wide(third), from_tail >> 1)


@inlined
def _paths(pairs: _Pairs, forth: int, head: int) -> int:
    """The paths that start with this arc and end in its tail's choice set."""
    if pairs.removing:
        return pairs.shared[forth] * pairs.alive[forth]
    return (pairs.nodes[head].arcs - pairs.shared[forth] - pairs.alive[forth ^ 1]) * pairs.alive[forth]


@inlined
def _push(pairs: _Pairs, holder: int, link: int) -> None:
    paths, last = _paths(pairs, 2 * link + 1, holder), pairs.pushed[link]
    value, taker = paths * pairs.by_degree[pairs.nodes[holder].degree], pairs.nodes[pairs.held.far_end[link]]
    taker.high, taker.low = add((taker.high, taker.low), exact_sum(value, -last.value))
    taker.paths += paths - last.paths
    last.value, last.paths = value, paths


@inlined
def _total(pairs: _Pairs, chooser: int) -> float:
    node, first = pairs.nodes[chooser], pairs.held.start[chooser]
    total = node.high + node.low if node.paths else 0.0
    for link in range(first, first + node.seen):
        far = wide(pairs.held.far_end[link])
        total += _paths(pairs, 2 * link, far) * pairs.by_degree[pairs.nodes[far].degree]
    return total
