"""The replay for terms that go by one kind of degree alone: four at a time, in whole numbers.

A table of weights is written in fixed point, with as many digits as its range needs, and each digit takes a
lane. Sums of whole numbers never cancel or drift, so nothing is ever summed afresh.
"""

import math
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from .arcs import (
    ARC_FIELDS,
    blank_arcs,
    change_arc,
    count_question,
    look_ahead,
    look_ahead_at_arcs,
    open_accounts,
    pulled,
    pushed_to,
)
from .codes import (
    BARS_SOURCE,
    BARS_TARGET,
    FIRST_TOTAL,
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
from .compiling import inlined, kernel, wide
from .memory import aligned_zeros
from .stretches import in_stretches

LANES = 4
_SUM_BITS = 62
_WEIGHT_BITS = 36  # the least weight keeps so many: it is right to 1e-11, and the others are closer

_ACCOUNT = np.dtype([*ARC_FIELDS, ("out_degree", np.int32)])
_EVERYONE, _LINKED = -1, -2

Lanes = tuple[int, int, int, int]


class Digits(NamedTuple):
    """A table of weights by degree, and the same as `values @ units`."""

    weights: Array
    values: Array
    units: Array


class _Ledger(NamedTuple):
    accounts: Array
    arcs: Array
    level: Array  # by node: its degree plus 1, or 0 until it arrives
    sums: Array  # the pushed sums; then the totals of the nodes that link to any, and of all
    values: Array  # by level and lane
    weights: Array  # by term and level
    units: Array  # by term and lane
    counts: tuple[int, int]  # whether a link counts for its source, and for its target
    removing: bool


def in_digits(weights: Array, nodes_reaching: Array) -> Digits:
    """`nodes_reaching[k]` counts the nodes whose degree may reach k and no more, which bounds any sum."""
    largest_sum = (np.maximum.accumulate(weights) * nodes_reaching).sum()
    finest = weights[weights > 0].min(initial=math.inf) * 2.0**-_WEIGHT_BITS
    unit, rest = 2.0 ** (math.frexp(max(largest_sum, weights.max()))[1] - _SUM_BITS), weights
    values, units = [], []
    while True:
        value = np.rint(rest / unit) if unit <= finest else np.floor(rest / unit)
        values.append(value.astype(np.int64))
        units.append(unit)
        rest = rest - value * unit
        if unit <= finest or not rest.any() or len(units) > LANES:
            return Digits(weights, np.stack(values, axis=1), np.array(units))
        unit *= 2.0 ** (int(nodes_reaching.sum()).bit_length() - _SUM_BITS)


def replay_lanes(changes: Changes, plan: Plan, tables: list[Digits], basis: str) -> Iterator[Array]:
    """What `replay` gives, for each table. `basis` is the kind of degree that they go by."""
    count, levels = len(plan.links), len(tables[0].weights) + 1
    ledger = _Ledger(
        aligned_zeros(count, _ACCOUNT),
        blank_arcs(plan),
        np.zeros(count, np.int32),
        aligned_zeros((count + 2) * LANES, np.dtype(np.int64)).reshape(-1, LANES),
        aligned_zeros(levels * LANES, np.dtype(np.int64)).reshape(-1, LANES),
        np.zeros((len(tables), levels)),
        np.zeros((len(tables), LANES)),
        (int(basis != "in_degree"), int(basis != "out_degree")),
        plan.operation == REMOVE,
    )
    lane = 0
    for term, (weights, values, units) in enumerate(tables):
        own = slice(lane, lane := lane + len(units))
        ledger.weights[term, 1:], ledger.values[1:, own], ledger.units[term, own] = weights, values, units
    return in_stretches(partial(_replay, changes, plan, ledger), plan, len(tables))


@kernel
def _replay(changes: Changes, plan: Plan, ledger: _Ledger, first: int, stop: int, result: Array) -> int:
    accounts, sums, column = ledger.accounts, ledger.sums, 0
    if first == 0:
        open_accounts(accounts, plan)
    for row in range(first, stop):
        look_ahead(accounts, (ledger.level,), changes, row)
        if plan.operation >= INNER:
            look_ahead_at_arcs(accounts, ledger.arcs, sums, changes, row)
        source, target, operation = (
            wide(changes.source[row]),
            wide(changes.target[row]),
            changes.operation[row],
        )
        if plan.wanted[row]:
            _answer(ledger, source, target, operation, changes.directed, result, column)
            count_question(accounts, source, target, operation, changes.directed)
            column += 1
        sign = -1 if operation == REMOVE else 1
        for end in (source, target):
            is_target = (end == target) != changes.turned[row]
            before = _weight(ledger, end)
            counts = ledger.counts[1] if is_target else ledger.counts[0]
            ledger.level[end] = max(ledger.level[end], 1) + sign * counts
            after = _weight(ledger, end)
            change = _plus(after, before, -1)
            _credit(sums, _EVERYONE, change, 1)
            if change[0] | change[1] | change[2] | change[3]:
                for taker in pushed_to(ledger.arcs, accounts[end]):
                    _credit(sums, np.uint32(taker), change, 1)
            if ledger.removing:
                _credit(sums, _LINKED, before, -(accounts[end].out_degree > 0))
                accounts[end].out_degree += sign * (not (is_target and changes.directed))
                _credit(sums, _LINKED, after, int(accounts[end].out_degree > 0))
        for bit, taker, giver in ((BARS_SOURCE, source, target), (BARS_TARGET, target, source)):
            if plan.bars[row] & bit and change_arc(accounts, ledger.arcs, giver, taker, sign):
                _credit(sums, taker, _weight(ledger, giver), sign)
    return column


@inlined
def _answer(
    ledger: _Ledger, source: int, target: int, operation: int, directed: bool, result: Array, column: int
) -> None:
    for term in range(len(result)):
        result[term, TARGET_WEIGHT, column] = ledger.weights[term, ledger.level[target]]
        result[term, SOURCE_WEIGHT, column] = ledger.weights[term, ledger.level[source]]
    for place in range(FIRST_TOTAL, TARGET_TOTAL + (not directed)):
        if operation < INNER and place != SOURCE_TOTAL:
            continue
        total = _lanes(ledger.sums, _LINKED if ledger.removing else _EVERYONE)
        if place != FIRST_TOTAL:
            chooser = source if place == SOURCE_TOTAL else target
            around = _lanes(ledger.sums, chooser)
            for giver in pulled(ledger.arcs, ledger.accounts[chooser]):
                around = _plus(around, _weight(ledger, np.uint32(giver)), 1)
            total = (
                around if ledger.removing else _plus(total, _plus(around, _weight(ledger, chooser), 1), -1)
            )
        for term in range(len(result)):
            unit = _lanes(ledger.units, term)
            result[term, place, column] = (
                unit[0] * total[0] + unit[1] * total[1] + unit[2] * total[2] + unit[3] * total[3]
            )


@inlined
def _weight(ledger: _Ledger, node: int) -> Lanes:
    return _lanes(ledger.values, np.uint32(ledger.level[node]))


@inlined
def _lanes(table: Array, row: int) -> Lanes:
    return table[row, 0], table[row, 1], table[row, 2], table[row, 3]


@inlined
def _plus(one: Lanes, other: Lanes, sign: int) -> Lanes:
    return (
        one[0] + sign * other[0],
        one[1] + sign * other[1],
        one[2] + sign * other[2],
        one[3] + sign * other[3],
    )


@inlined
def _credit(sums: Array, row: int, amount: Lanes, sign: int) -> None:
    sums[row, 0], sums[row, 1], sums[row, 2], sums[row, 3] = _plus(_lanes(sums, row), amount, sign)
