"""One pass over a history, giving a term's weight for each chosen node and its total over each choice set.

The costly part is a chooser's neighbourhood, because hubs choose most. So each link is two arcs, from a
node's weight to its neighbour's sum, and each arc is kept where it costs less: the giver pushes its changes
to the taker, or the taker pulls the weight when asked. A link then costs about the smaller of its degrees.

Invariant: for a node with questions left, its pushed sum plus the weights on its pull list is the total
over its neighbours.
"""

import math
from typing import NamedTuple

import numpy as np

from .codes import (
    ARRIVE,
    BARS_SOURCE,
    BARS_TARGET,
    FIRST_TOTAL,
    INNER,
    MORE,
    PAIR,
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
from .memory import aligned_zeros, prefetch
from .sums import Sum, add, exact_sum
from .triangles import Triangles
from .weights import (
    HALVINGS_PER_EPOCH,
    Nodes,
    Terms,
    blank_nodes,
    change_degree,
    epoch_at,
    epoch_scale,
    halvings,
    linear_decay,
    note_link,
    present_scale,
    stored_weight,
)

# Sums carry about 30 digits; a difference smaller than this share of their peak is summed afresh.
_TRUSTED = 1e-16
_TIDY = 1e-14  # a total's low part is folded in once it passes this share
_FITS_CACHE = 100_000  # accounts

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


class _Ledger(NamedTuple):
    """After the nodes' accounts come totals: each group's, with its peak as `weight`, and the isolated's."""

    accounts: Array
    arcs: Array
    marks: Array
    nodes: Nodes
    terms: Terms
    changes: Changes
    row: Array  # the row being answered, and the nodes that have arrived
    removing: bool  # whether removals are asked about; only they need the total of the isolated
    largest_weight: float  # a bound, before decay


_ISOLATED = -1  # in a directed network, the nodes with no link from them


def replay(changes: Changes, plan: Plan, triangles: Triangles, terms: Terms) -> Array:
    """Weights and totals, a column for each wanted row.

    `terms` holds one term, or two where linear decay splits it: the first for a node that still decays,
    the second for one that has reached the floor.
    """
    count = len(plan.links)
    tables = terms.by_degree, terms.by_in_degree, terms.by_out_degree, terms.by_triangles, terms.by_node
    ledger = _Ledger(
        aligned_zeros(count + 3 + terms.group.max(initial=-1), _ACCOUNT),
        np.empty(2 * plan.links.sum(), np.int32),
        np.zeros(count, np.bool_),
        blank_nodes(count, changes.directed, len(terms.settings)),
        terms,
        changes,
        np.zeros(2, np.int64),
        bool(changes.operation[plan.wanted.argmax()] == REMOVE),
        math.prod(float(table.max(initial=1.0)) for table in tables)
        * float(plan.links.max()) ** terms.settings["activity_power"][0],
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
        source, target = wide(changes.source[row]), wide(changes.target[row])
        _look_ahead(ledger, row)
        operation, tick = changes.operation[row], changes.tick[row]
        epoch = epoch_at(terms, 0, row, tick)
        while floored < arrived and _at_floor(terms, tick - nodes.birth[floored]):
            _reweigh(ledger, floored, floored + 1, epoch)
            floored += 1
        if plan.wanted[row]:
            ledger.row[0], ledger.row[1] = row, arrived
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
            nodes.triangles[source] += triangles.sign[row] * len(thirds)
            nodes.triangles[target] += triangles.sign[row] * len(thirds)
            for third in thirds:
                nodes.triangles[third] += triangles.sign[row]
                _reweigh(ledger, third, floored, epoch)
        for end in (source, target):
            for term in range(len(terms.settings) if sign > 0 else 0):
                note_link(terms, term, nodes, end, row)
            _change_degree(ledger, end, (end == target) != changes.turned[row], sign, row, epoch)
            _reweigh(ledger, end, floored, epoch)
        for bit, taker, giver in ((BARS_SOURCE, source, target), (BARS_TARGET, target, source)):
            if plan.bars[row] & bit and _whole(ledger, taker) == _whole(ledger, giver):
                _change_arc(ledger, giver, taker, sign)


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
def _look_ahead(ledger: _Ledger, row: int) -> None:
    """Fetch later rows' accounts, and then their arcs."""
    accounts, arcs, nodes = ledger.accounts, ledger.arcs, ledger.nodes
    if len(accounts) < _FITS_CACHE or row + 12 >= len(ledger.changes.source):
        return
    for ends in (ledger.changes.source, ledger.changes.target):
        prefetch(accounts, ends[row + 12])
        prefetch(nodes.degree, ends[row + 12])
        prefetch(nodes.last_link, ends[row + 12])
        account = accounts[np.uint64(ends[row + 6])]
        if account.questions:
            prefetch(arcs, account.middle - 1)
            prefetch(arcs, account.middle + account.pushes)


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
def _catch_up(accounts: Array, nodes: Array, epoch: int) -> None:
    for node in nodes:
        _current(accounts, np.uint32(node), epoch)


@inlined
def _whole(ledger: _Ledger, node: int) -> int:
    """The account of all the nodes that this one chooses among."""
    return -3 - ledger.terms.group[0, node] if ledger.terms.settings[0].uses_groups else -2


@inlined
def _credit(account: np.record, amount: Sum, positive: int) -> None:
    account.high, lost = exact_sum(account.high, amount[0])
    account.low += lost + amount[1]
    account.positive += positive


@inlined
def _push(ledger: _Ledger, node: int, amount: Sum, positive: int, epoch: int) -> None:
    accounts, account = ledger.accounts, ledger.accounts[node]
    takers = ledger.arcs[account.middle : account.middle + account.pushes]
    _catch_up(accounts, takers if epoch else takers[:0], epoch)
    if positive:
        for taker in takers:
            _credit(accounts[np.uint32(taker)], amount, positive)
    else:  # the usual case, compiled without the count
        for taker in takers:
            _credit(accounts[np.uint32(taker)], amount, 0)
    everyone = _current(ledger.accounts, _whole(ledger, node), epoch)
    _credit(everyone, amount, positive)
    everyone.weight = max(everyone.weight, everyone.high)
    if ledger.removing and ledger.nodes.out_degree[node] == 0:
        _credit(_current(ledger.accounts, _ISOLATED, epoch), amount, positive)


@inlined
def _reweigh(ledger: _Ledger, node: int, floored: int, epoch: int) -> None:
    account = _current(ledger.accounts, node, epoch)
    weight = stored_weight(ledger.terms, int(node < floored), ledger.nodes, node, epoch)
    if weight != account.weight:
        change, positive = exact_sum(weight, -account.weight), (weight > 0) - account.counts
        account.weight, account.counts = weight, weight > 0
        _push(ledger, node, change, positive, epoch)


@inlined
def _change_degree(ledger: _Ledger, node: int, is_target: bool, sign: int, row: int, epoch: int) -> None:
    was_isolated = ledger.nodes.out_degree[node] == 0
    change_degree(ledger.nodes, node, is_target, sign, row, ledger.changes.directed)
    if ledger.removing and was_isolated != (ledger.nodes.out_degree[node] == 0):
        account = _current(ledger.accounts, node, epoch)
        isolated = _current(ledger.accounts, _ISOLATED, epoch)
        _credit(isolated, (-sign * account.weight, 0.0), -sign * account.counts)


@inlined
def _change_arc(ledger: _Ledger, giver: int, taker: int, sign: int) -> None:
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
    share = scale * (_whole(ledger, source) == _whole(ledger, target))
    column[TARGET_WEIGHT] = share * _current(ledger.accounts, target, epoch).weight
    for place in range(FIRST_TOTAL, TARGET_TOTAL + (not ledger.changes.directed)):
        if operation >= INNER or place == SOURCE_TOTAL:
            chooser = -1 if place == FIRST_TOTAL else source if place == SOURCE_TOTAL else target
            column[place] = scale * _total(ledger, chooser, operation == REMOVE, epoch)
    if operation >= INNER:
        column[SOURCE_WEIGHT] = share * _current(ledger.accounts, source, epoch).weight
    if operation in (MORE, INNER):
        ledger.accounts[source].questions_left -= 1
        ledger.accounts[target].questions_left -= operation == INNER and not ledger.changes.directed


@inlined
def _total(ledger: _Ledger, chooser: int, removing: bool, epoch: int) -> float:
    """The total over a choice set. A first choice has -1 for its chooser."""
    everyone = _current(ledger.accounts, _whole(ledger, chooser), epoch)
    if abs(everyone.low) > _TIDY * everyone.high:
        everyone.high, everyone.low = exact_sum(everyone.high, everyone.low)
    part, positive = (0.0, 0.0), 0
    if chooser >= 0 or removing:
        account = _current(ledger.accounts, chooser if chooser >= 0 else _ISOLATED, epoch)
        high, low, positive = account.high, account.low, account.positive
        account.high, account.low = exact_sum(high, low)  # pushes leave `low` to grow
        givers = ledger.arcs[account.middle - account.pulls : account.middle]
        _catch_up(ledger.accounts, givers if epoch else givers[:0], epoch)
        for giver in givers:
            giving = ledger.accounts[np.uint32(giver)]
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
    """Add up a choice set node by node.

    Under a quick decay only the latest nodes can matter. Otherwise all are walked, and the running sums are
    rebuilt on the way, which forgets their past peak.
    """
    accounts, settings, row = ledger.accounts, ledger.terms.settings[0], ledger.row[0]
    pulled = ledger.arcs[accounts[chooser].middle - accounts[chooser].pulls : accounts[chooser].middle]
    for giver in pulled:
        ledger.marks[giver] = True
    by_recency = settings.recency_rate >= settings.age_rate
    rate, largest = max(settings.recency_rate, settings.age_rate), ledger.largest_weight
    total = 0.0
    if rate * len(ledger.marks) < HALVINGS_PER_EPOCH:
        _rebuild(ledger, epoch)
        for node in range(len(ledger.marks)):
            total += _open_weight(ledger, wide(node), chooser, removing, epoch)
    else:
        for place in range(2 * row - 1 if by_recency else ledger.row[1] - 1, -1, -1):
            node = wide(place)
            if by_recency:
                node = wide((ledger.changes.source if place & 1 else ledger.changes.target)[place >> 1])
                if ledger.nodes.last_link[node] != place >> 1:
                    continue
            last, birth = (
                place >> 1 if by_recency else row,
                ledger.changes.tick[row] if by_recency else ledger.nodes.birth[node],
            )
            bound = largest * np.exp2(halvings(ledger.terms, 0, last, birth) - epoch * HALVINGS_PER_EPOCH)
            if bound * len(ledger.marks) <= _TRUSTED * total:
                break
            total += _open_weight(ledger, node, chooser, removing, epoch)
    for giver in pulled:
        ledger.marks[giver] = False
    return total


@called
def _open_weight(ledger: _Ledger, node: int, chooser: int, removing: bool, epoch: int) -> float:
    """The node's weight if it is in the choice set. The chooser's pull list is marked."""
    account = _current(ledger.accounts, node, epoch)
    if chooser < 0:
        return account.weight * (not removing or ledger.nodes.out_degree[node] > 0)
    is_neighbour = ledger.marks[node]
    for taker in ledger.arcs[account.middle : account.middle + account.pushes]:
        is_neighbour |= taker == chooser
    alike = _whole(ledger, node) == _whole(ledger, chooser)
    return account.weight * (is_neighbour == removing and node != chooser and alike)


@called
def _rebuild(ledger: _Ledger, epoch: int) -> None:
    for node in range(len(ledger.accounts)):
        account = _current(ledger.accounts, wide(node), epoch)
        account.high = account.low = account.positive = 0
        account.weight *= node < len(ledger.marks)
    for node in range(len(ledger.marks)):
        account = ledger.accounts[node]
        _push(ledger, wide(node), (account.weight, 0.0), wide(account.counts), epoch)
