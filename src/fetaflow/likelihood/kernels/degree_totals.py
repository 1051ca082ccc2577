"""A faster tracker for terms that go by one kind of degree alone: several in one pass, in fixed point.

The terms' words (see fixed_point.py) stand side by side in a vector of four. A node's vector follows from its
degree, so the terms share all the pushing and pulling, and no total is ever summed afresh.
"""

from typing import NamedTuple

import numpy as np

from fetaflow.compiled.acts import Acts, Choice, is_fresh, mode_of
from fetaflow.compiled.arrays import Array, aligned_zeros, record
from fetaflow.compiled.decorators import inlined, wide

from .fixed_point import FixedPoint
from .neighbour_sums import (
    LIST_FIELDS,
    blank_lists,
    change_lists,
    is_query,
    prefetch_lists,
    prefetch_nodes,
    pull_list,
    push_list,
)
from .replay import TOTAL, WEIGHT, Change, Changes, Plan, tail_and_head

WORDS = 4

_RECORD = record([*LIST_FIELDS, ("out_degree", np.int32), ("fresh_degree", np.int32)])
_ALL_NODES, _ISOLATED_NODES = 0, 2  # the pools: add the mode

Vector = tuple[int, int, int, int]


class DegreeTotals(NamedTuple):
    records: Array  # by node
    lists: Array
    level: Array  # by node: its degree plus 1, or 0 while it is fresh
    pushed: Array  # a vector by node
    pools: Array  # a vector by pool
    vectors: Array  # by level
    weights: Array  # by term and level
    units: Array  # a vector by term: the worth of each of its own words, and 0 for the others
    counts_source: bool  # whether a link adds to its source's degree, of the kind that the terms go by
    counts_target: bool
    mirrored: bool
    newcomers: bool
    removals: bool  # only they need the pool of the isolated
    found: Array

    def prepare(self, changes: Changes, change: Change) -> None:
        prefetch_nodes(self.records, changes, change.row)
        prefetch_nodes(self.level, changes, change.row)
        if not self.newcomers:
            prefetch_lists(self.records, self.lists, self.pushed, changes, change.row)
        if change.acts.rules.waits:
            for node in range(change.acts.now[0].admitted_before, change.acts.now[0].admitted):
                _set_level(self, change.acts, wide(node), self.records[node].fresh_degree + 1, wide(0))

    def choose(self, change: Change, choice: Choice, column: int) -> None:
        total, level = _total(self, change.acts, choice), np.uint32(self.level[choice.chosen])
        slot, own = np.uint32(choice.slot), np.uint32(column)
        for term in range(len(self.found)):
            unit = _vector(self.units, term)
            self.found[term, slot, WEIGHT, own] = self.weights[term, level]
            self.found[term, slot, TOTAL, own] = (
                unit[0] * total[0] + unit[1] * total[1] + unit[2] * total[2] + unit[3] * total[3]
            )
        if is_query(change, choice):
            self.records[choice.chooser].queries_left -= 1

    def apply(self, change: Change) -> None:
        if change.sign == 0:
            return
        _change_end(self, change, change.source, self.counts_source)
        _change_end(self, change, change.target, self.counts_target)
        tail, head = tail_and_head(change, self.mirrored)
        _change_neighbour(self, tail, head, change.sign)
        if not change.directed:
            _change_neighbour(self, head, tail, change.sign)


def degree_totals(
    plan: Plan, tables: list[FixedPoint], counts: tuple[bool, bool], found: Array
) -> DegreeTotals:
    """`counts` says whether a link adds to the degree of its source, and of its target."""
    nodes, levels = len(plan.links), len(tables[0].weights) + 1
    records, vectors = aligned_zeros(nodes, _RECORD), _blank_vectors(levels)
    weights, units = np.zeros((len(tables), levels)), np.zeros((len(tables), WORDS))
    used = 0
    for term, table in enumerate(tables):
        own = slice(used, used := used + len(table.units))
        weights[term, 1:], vectors[1:, own], units[term, own] = table
    return DegreeTotals(
        records,
        blank_lists(records, plan),
        np.zeros(nodes, np.int32),
        _blank_vectors(nodes),
        _blank_vectors(4),
        vectors,
        weights,
        units,
        *counts,
        plan.mirrored,
        plan.newcomers,
        plan.removals,
        found,
    )


def _blank_vectors(count: int) -> Array:
    return aligned_zeros(count * WORDS, np.dtype(np.int64)).reshape(-1, WORDS)


@inlined
def _change_end(tracker: DegreeTotals, change: Change, node: int, counts: bool) -> None:
    outward = change.sign if node == change.source or not change.directed else 0
    if is_fresh(change.acts, node):
        tracker.records[node].fresh_degree += change.sign * counts
        tracker.records[node].out_degree += outward
    else:
        _set_level(tracker, change.acts, node, max(tracker.level[node], 1) + change.sign * counts, outward)


@inlined
def _set_level(tracker: DegreeTotals, acts: Acts, node: int, level: int, outward: int) -> None:
    own, before, mode = tracker.records[node], _weight(tracker, node), mode_of(acts.rules, node)
    tracker.level[node] = level
    after = _weight(tracker, node)
    step = _plus(after, before, -1)
    _add_to(tracker.pools, _ALL_NODES + mode, step, 1)
    if step[0] | step[1] | step[2] | step[3]:
        for chooser in push_list(tracker.lists, own):
            _add_to(tracker.pushed, np.uint32(chooser), step, 1)
    if tracker.removals:
        _add_to(tracker.pools, _ISOLATED_NODES + mode, before, -int(own.out_degree == 0))
        own.out_degree += outward
        _add_to(tracker.pools, _ISOLATED_NODES + mode, after, int(own.out_degree == 0))


@inlined
def _change_neighbour(tracker: DegreeTotals, chooser: int, neighbour: int, sign: int) -> None:
    if change_lists(tracker.records, tracker.lists, chooser, neighbour, sign):
        _add_to(tracker.pushed, chooser, _weight(tracker, neighbour), sign)


@inlined
def _total(tracker: DegreeTotals, acts: Acts, choice: Choice) -> Vector:
    among, chooser = choice.among, choice.chooser
    total = _plus((0, 0, 0, 0), _vector(tracker.pools, _ALL_NODES + choice.mode), among.everyone)
    if among.isolated:
        total = _plus(total, _vector(tracker.pools, _ISOLATED_NODES + choice.mode), among.isolated)
    if among.picked:
        for node in acts.picked[: acts.now[0].picked]:
            total = _plus(total, _weight(tracker, np.uint32(node)), among.picked)
    if among.chooser:
        total = _plus(total, _weight(tracker, chooser), among.chooser)
    if among.neighbours:
        around = _vector(tracker.pushed, chooser)
        for neighbour in pull_list(tracker.lists, tracker.records[chooser]):
            around = _plus(around, _weight(tracker, np.uint32(neighbour)), 1)
        total = _plus(total, around, among.neighbours)
    return total


@inlined
def _weight(tracker: DegreeTotals, node: int) -> Vector:
    return _vector(tracker.vectors, np.uint32(tracker.level[node]))


@inlined
def _vector(table: Array, row: int) -> Vector:
    return table[row, 0], table[row, 1], table[row, 2], table[row, 3]


@inlined
def _plus(one: Vector, other: Vector, sign: int) -> Vector:
    return (
        one[0] + sign * other[0],
        one[1] + sign * other[1],
        one[2] + sign * other[2],
        one[3] + sign * other[3],
    )


@inlined
def _add_to(table: Array, row: int, amount: Vector, sign: int) -> None:
    table[row, 0], table[row, 1], table[row, 2], table[row, 3] = _plus(_vector(table, row), amount, sign)
