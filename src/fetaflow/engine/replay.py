"""One pass over a history, giving a term's weight for each chosen node and its total over each choice set.

The costly part is a chooser's neighbourhood, because hubs choose most. So each link is two arcs, from a
node's weight to its neighbour's sum, and each arc is kept where it costs less: the giver pushes its changes
to the taker, or the taker pulls the weight when asked. A link then costs about the smaller of its degrees.

Invariant: for a node with questions left, its pushed sum plus the weights on its pull list is the total
over its neighbours.
"""

from typing import NamedTuple

import numpy as np

from .codes import ARRIVE, INNER, MORE, PAIR, REMOVE, Array
from .compiling import called, inlined, kernel
from .graph import Triangles
from .sums import Sum, add, exact_sum
from .weights import (
    Nodes,
    Terms,
    blank_nodes,
    epoch_at,
    epoch_scale,
    linear_decay,
    present_scale,
    stored_weight,
)

# The rows of a replay's result. For `new`, the newcomer stands as the source.
SOURCE_WEIGHT, TARGET_WEIGHT, FIRST_TOTAL, SOURCE_TOTAL, TARGET_TOTAL = range(5)

# Sums carry about 32 digits; a difference smaller than this share of their peak is summed afresh.
_TRUSTED = 1e-18

_ACCOUNT = np.dtype(
    [
        ("weight", np.float64),
        ("high", np.float64),  # the pushed sum
        ("low", np.float64),
        ("positive", np.int32),  # the weights in it that are above zero: an empty total must be exactly zero
        ("epoch", np.int32),
        ("middle", np.int64),  # its place in `arcs`: pulls lie before, pushes after
        ("pulls", np.int32),
        ("pushes", np.int32),
        ("changes", np.int32),
        ("questions", np.int32),
        ("questions_left", np.int32),
        ("counts", np.int32),  # 1 where its own weight is above zero
    ],
    align=True,
)


class Changes(NamedTuple):
    """A history, with each newcomer as its link's source."""

    source: Array
    target: Array
    operation: Array
    tick: Array


class Plan(NamedTuple):
    """Which rows a replay answers, and how often each node is touched."""

    wanted: Array  # by row
    links: Array  # by node, as are the next two
    changes: Array
    questions: Array


class _Ledger(NamedTuple):
    accounts: Array  # by node, then the totals over all nodes and over isolated ones; `weight` is their peak
    arcs: Array
    marks: Array
    nodes: Nodes
    terms: Terms


_ALL, _ISOLATED = -1, -2


def replay(changes: Changes, plan: Plan, triangles: Triangles, terms: Terms) -> Array:
    """Weights and totals, a column for each wanted row.

    `terms` holds one term, or two where linear decay splits it: the first for a node that still decays,
    the second for one that has reached the floor.
    """
    count = len(plan.links)
    ledger = _Ledger(
        np.zeros(count + 2, _ACCOUNT),
        np.empty(2 * plan.links.sum(), np.int32),
        np.zeros(count, np.bool_),
        blank_nodes(count),
        terms,
    )
    result = np.zeros((5, np.count_nonzero(plan.wanted)))
    _replay(changes, plan, triangles, ledger, result)
    return result


@kernel
def _replay(changes: Changes, plan: Plan, triangles: Triangles, ledger: _Ledger, result: Array) -> None:
    _open_accounts(ledger.accounts, plan)
    terms, nodes = ledger.terms, ledger.nodes
    arrived = floored = column = 0
    for row in range(len(changes.source)):
        source, target = np.int64(changes.source[row]), np.int64(changes.target[row])
        operation, tick = changes.operation[row], changes.tick[row]
        epoch = epoch_at(terms, 0, row, tick)
        while floored < arrived and _at_floor(terms, tick - nodes.birth[floored]):
            _reweigh(ledger, floored, floored + 1, epoch)
            floored += 1
        if plan.wanted[row]:
            scale = present_scale(terms, 0, row, tick) if terms.settings[0].inverse else 1.0
            _answer(ledger, source, target, operation, epoch, scale, result[:, column])
            column += 1
        if operation in (ARRIVE, PAIR):
            arrived = source + 1
            nodes.birth[source] = tick
            if operation == PAIR:
                nodes.birth[target] = tick
        sign = -1 if operation == REMOVE else 1
        if terms.settings[0].uses_triangles:
            thirds = triangles.third[triangles.start[row] : triangles.start[row + 1]]
            nodes.triangles[source] += sign * len(thirds)
            nodes.triangles[target] += sign * len(thirds)
            for third in thirds:
                nodes.triangles[third] += sign
                _reweigh(ledger, third, floored, epoch)
        for end in (source, target):
            _change_degree(ledger, end, sign, row, floored, epoch)
        for giver, taker in ((source, target), (target, source)):
            _change_arc(ledger, giver, taker, sign, epoch)


@inlined
def _open_accounts(accounts: Array, plan: Plan) -> None:
    used = 0
    for node in range(len(plan.links)):
        account = accounts[node]
        account.middle = used + plan.links[node]
        account.changes = plan.changes[node]
        account.questions = account.questions_left = plan.questions[node]
        used += 2 * plan.links[node]


@inlined
def _at_floor(terms: Terms, age: int) -> bool:
    return len(terms.settings) > 1 and linear_decay(terms, 0, age) == terms.settings[0].floor


@inlined
def _current(accounts: Array, node: int, epoch: int) -> np.record:
    account = accounts[node]
    if account.epoch != epoch:
        scale = epoch_scale(epoch - account.epoch)
        account.weight *= scale
        account.high *= scale
        account.low *= scale
        account.epoch = epoch
    return account


@inlined
def _credit(account: np.record, amount: Sum, positive: int) -> None:
    account.high, account.low = add((account.high, account.low), amount)
    account.positive += positive


@inlined
def _push(ledger: _Ledger, account: np.record, amount: Sum, positive: int, epoch: int) -> None:
    for taker in ledger.arcs[account.middle : account.middle + account.pushes]:
        _credit(_current(ledger.accounts, taker, epoch), amount, positive)
    everyone = _current(ledger.accounts, _ALL, epoch)
    _credit(everyone, amount, positive)
    everyone.weight = max(everyone.weight, everyone.high)


@inlined
def _reweigh(ledger: _Ledger, node: int, floored: int, epoch: int) -> None:
    account = _current(ledger.accounts, node, epoch)
    weight = stored_weight(ledger.terms, int(node < floored), ledger.nodes, node, epoch)
    if weight != account.weight:
        change, positive = exact_sum(weight, -account.weight), (weight > 0) - account.counts
        account.weight, account.counts = weight, weight > 0
        _push(ledger, account, change, positive, epoch)
        if ledger.nodes.degree[node] == 0:
            _credit(_current(ledger.accounts, _ISOLATED, epoch), change, positive)


@inlined
def _change_degree(ledger: _Ledger, node: int, sign: int, row: int, floored: int, epoch: int) -> None:
    degree = ledger.nodes.degree
    degree[node] += sign
    if min(degree[node], degree[node] - sign) == 0:
        account = _current(ledger.accounts, node, epoch)
        isolated = _current(ledger.accounts, _ISOLATED, epoch)
        _credit(isolated, (-sign * account.weight, 0.0), -sign * account.counts)
    if sign > 0:
        ledger.nodes.last_link[node] = row
    _reweigh(ledger, node, floored, epoch)


@inlined
def _change_arc(ledger: _Ledger, giver: int, taker: int, sign: int, epoch: int) -> None:
    giving, taking, arcs = ledger.accounts[giver], ledger.accounts[taker], ledger.arcs
    # Every removal counts as a question, so an arc that is skipped is never looked for.
    if sign > 0 and taking.questions_left == 0:
        return
    if giving.changes < taking.questions:
        _credit(taking, (sign * giving.weight, 0.0), sign * giving.counts)
        last = giving.middle + giving.pushes + min(sign, 0)
        _toggle(arcs, last, -1, taker, sign)
        giving.pushes += sign
    else:
        last = taking.middle - taking.pulls - max(sign, 0)
        _toggle(arcs, last, 1, giver, sign)
        taking.pulls += sign


@inlined
def _toggle(arcs: Array, last: int, inward: int, node: int, sign: int) -> None:
    """Put the node at a list's last place, or take it out by moving the last one over it."""
    if sign > 0:
        arcs[last] = node
    else:
        place = last
        while arcs[place] != node:
            place += inward
        arcs[place] = arcs[last]


@inlined
def _answer(
    ledger: _Ledger, source: int, target: int, operation: int, epoch: int, scale: float, column: Array
) -> None:
    column[TARGET_WEIGHT] = scale * _current(ledger.accounts, target, epoch).weight
    for place in range(FIRST_TOTAL, TARGET_TOTAL + 1):
        if operation >= INNER or place == SOURCE_TOTAL:
            first = place == FIRST_TOTAL or operation == ARRIVE
            chooser = -1 if first else source if place == SOURCE_TOTAL else target
            column[place] = scale * _total(ledger, chooser, operation == REMOVE, epoch)
    if operation >= INNER:
        column[SOURCE_WEIGHT] = scale * ledger.accounts[source].weight
    if operation in (MORE, INNER):
        ledger.accounts[source].questions_left -= 1
        ledger.accounts[target].questions_left -= operation == INNER


@inlined
def _total(ledger: _Ledger, chooser: int, removing: bool, epoch: int) -> float:
    """The total over a choice set. A first choice has -1 for its chooser."""
    everyone = _current(ledger.accounts, _ALL, epoch)
    part, positive = (0.0, 0.0), 0
    if chooser >= 0 or removing:
        account = _current(ledger.accounts, chooser if chooser >= 0 else _ISOLATED, epoch)
        high, low, positive = account.high, account.low, account.positive
        for giver in ledger.arcs[account.middle - account.pulls : account.middle]:
            giving = _current(ledger.accounts, giver, epoch)
            high, lost = exact_sum(high, giving.weight)
            low += lost
            positive += giving.counts
        part = high, low
        if not removing:
            part, positive = add(part, (account.weight, 0.0)), positive + account.counts
    if chooser < 0 or not removing:
        part, positive = (
            add((everyone.high, everyone.low), (-part[0], -part[1])),
            everyone.positive - positive,
        )
    if positive == 0:
        return 0.0
    if part[0] + part[1] > _TRUSTED * everyone.weight:
        return part[0] + part[1]
    return _sum_afresh(ledger, chooser, removing, epoch)


@called
def _sum_afresh(ledger: _Ledger, chooser: int, removing: bool, epoch: int) -> float:
    """Add up a choice set node by node, and rebuild the running sums, which forgets their past peak."""
    accounts, is_neighbour = ledger.accounts, ledger.marks
    for node in range(len(accounts)):
        account = _current(accounts, node, epoch)
        account.high = account.low = account.positive = 0
    accounts[_ALL].weight = 0.0
    for node in range(len(is_neighbour)):
        account = accounts[node]
        account.counts = account.weight > 0
        _push(ledger, account, (account.weight, 0.0), account.counts, epoch)
        if ledger.nodes.degree[node] == 0:
            _credit(accounts[_ISOLATED], (account.weight, 0.0), account.counts)
        is_neighbour[node] = False
        for taker in ledger.arcs[account.middle : account.middle + account.pushes]:
            is_neighbour[node] |= taker == chooser
    for giver in ledger.arcs[accounts[chooser].middle - accounts[chooser].pulls : accounts[chooser].middle]:
        is_neighbour[giver] = True
    total = 0.0
    for node in range(len(is_neighbour)):
        if chooser < 0:
            allowed = not removing or ledger.nodes.degree[node] > 0
        else:
            allowed = is_neighbour[node] == removing and node != chooser
        total += accounts[node].weight if allowed else 0.0
    return total
