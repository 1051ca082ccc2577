"""The replay for terms that go by one kind of degree alone: four at a time, in whole numbers.

Each digit of a term's table takes one of four lanes. A node's lanes follow from its degree, so the terms
share all the work on arcs, and nothing is ever summed afresh.
"""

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
from .digits import Digits
from .memory import aligned_zeros
from .stretches import in_stretches

LANES = 4

_ACCOUNT = np.dtype([*ARC_FIELDS, ("out_degree", np.int32)])
_EVERYONE, _LINKED = -1, -2

Lanes = tuple[int, int, int, int]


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
        source, target = wide(changes.source[row]), wide(changes.target[row])
        operation = changes.operation[row]
        if plan.wanted[row]:
            _answer(ledger, source, target, operation, changes.directed, result, column)
            count_question(accounts, source, target, operation, changes.directed)
            column += 1
        sign = -1 if operation == REMOVE else 1
        for end in (source, target):
            _change_end(ledger, end, (end == target) != changes.turned[row], sign, changes.directed)
        for bit, taker, giver in ((BARS_SOURCE, source, target), (BARS_TARGET, target, source)):
            if plan.bars[row] & bit and change_arc(accounts, ledger.arcs, giver, taker, sign):
                _credit(sums, taker, _weight(ledger, giver), sign)
    return column


@inlined
def _change_end(ledger: _Ledger, node: int, is_target: bool, sign: int, directed: bool) -> None:
    account, sums, before = ledger.accounts[node], ledger.sums, _weight(ledger, node)
    counts = ledger.counts[1] if is_target else ledger.counts[0]
    ledger.level[node] = max(ledger.level[node], 1) + sign * counts
    after = _weight(ledger, node)
    change = _plus(after, before, -1)
    _credit(sums, _EVERYONE, change, 1)
    if change[0] | change[1] | change[2] | change[3]:
        for taker in pushed_to(ledger.arcs, account):
            _credit(sums, np.uint32(taker), change, 1)
    if ledger.removing:
        _credit(sums, _LINKED, before, -int(account.out_degree > 0))
        account.out_degree += sign * (not (is_target and directed))
        _credit(sums, _LINKED, after, int(account.out_degree > 0))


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
        total = _total(ledger, -1 if place == FIRST_TOTAL else source if place == SOURCE_TOTAL else target)
        for term in range(len(result)):
            unit = _lanes(ledger.units, term)
            result[term, place, column] = (
                unit[0] * total[0] + unit[1] * total[1] + unit[2] * total[2] + unit[3] * total[3]
            )


@inlined
def _total(ledger: _Ledger, chooser: int) -> Lanes:
    """The total over a choice set. A first choice has -1 for its chooser."""
    if chooser < 0:
        return _lanes(ledger.sums, _LINKED if ledger.removing else _EVERYONE)
    around = _lanes(ledger.sums, chooser)
    for giver in pulled(ledger.arcs, ledger.accounts[chooser]):
        around = _plus(around, _weight(ledger, np.uint32(giver)), 1)
    if ledger.removing:
        return around
    return _plus(_lanes(ledger.sums, _EVERYONE), _plus(around, _weight(ledger, chooser), 1), -1)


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
