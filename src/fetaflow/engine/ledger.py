"""The running sums of a replay: over all nodes, and over each node's neighbours.

The neighbours are the costly part, because hubs choose most. So each link is two arcs, from a
node's weight to its neighbour's sum, and each arc is kept where it costs less: the giver pushes its changes
to the taker, or the taker pulls the weight when asked. A link then costs about the smaller of its degrees.

Invariant: for a node with questions left, its pushed sum plus the weights on its pull list is the total
over its neighbours.
"""

from typing import NamedTuple

import numpy as np

from .codes import (
    Array,
    Changes,
    Plan,
)
from .compiling import called, inlined, wide
from .memory import prefetch
from .sums import Sum, exact_sum
from .weights import (
    Nodes,
    Terms,
    change_degree,
    epoch_scale,
    stored_weight,
)

_FITS_CACHE = 100_000  # accounts

ACCOUNT = np.dtype(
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


class Ledger(NamedTuple):
    """After the nodes' accounts come totals: each group's, with its peak as `weight`, and the isolated's."""

    accounts: Array
    arcs: Array
    marks: Array
    nodes: Nodes
    terms: Terms
    changes: Changes
    row: Array  # the row being answered, and the nodes that have arrived
    removing: bool  # whether removals are asked about; only they need the total of the isolated
    trusted: float  # a total below this share of the sums' peak is added up afresh
    largest_weight: float  # a bound, before decay


ISOLATED = -1  # in a directed network, the nodes with no link from them


@inlined
def open_accounts(accounts: Array, plan: Plan) -> None:
    used = 0
    for node in range(len(plan.links)):
        account = accounts[node]
        account.middle = used + plan.links[node]
        account.changes = plan.changes[node]
        account.questions = account.questions_left = plan.questions[node]
        used += 2 * plan.links[node]


@inlined
def look_ahead(ledger: Ledger, row: int) -> None:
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
def current(accounts: Array, node: int, epoch: int) -> np.record:
    account = accounts[node]
    if account.epoch != epoch:
        scale = epoch_scale(epoch - account.epoch)
        account.weight *= scale
        account.high *= scale
        account.low *= scale
        account.epoch = epoch
    return account


@inlined
def catch_up(accounts: Array, nodes: Array, epoch: int) -> None:
    for node in nodes:
        current(accounts, np.uint32(node), epoch)


@inlined
def whole(ledger: Ledger, node: int) -> int:
    """The account of all the nodes that this one chooses among."""
    return -3 - ledger.terms.group[0, node] if ledger.terms.settings[0].uses_groups else -2


@inlined
def _credit(account: np.record, amount: Sum, positive: int) -> None:
    account.high, lost = exact_sum(account.high, amount[0])
    account.low += lost + amount[1]
    account.positive += positive


@inlined
def _push(ledger: Ledger, node: int, amount: Sum, positive: int, epoch: int) -> None:
    accounts, account = ledger.accounts, ledger.accounts[node]
    takers = ledger.arcs[account.middle : account.middle + account.pushes]
    catch_up(accounts, takers if epoch else takers[:0], epoch)
    if positive:
        for taker in takers:
            _credit(accounts[np.uint32(taker)], amount, positive)
    else:  # the usual case, compiled without the count
        for taker in takers:
            _credit(accounts[np.uint32(taker)], amount, 0)
    everyone = current(ledger.accounts, whole(ledger, node), epoch)
    _credit(everyone, amount, positive)
    everyone.weight = max(everyone.weight, everyone.high)
    if ledger.removing and ledger.nodes.out_degree[node] == 0:
        _credit(current(ledger.accounts, ISOLATED, epoch), amount, positive)


@inlined
def reweigh(ledger: Ledger, node: int, floored: int, epoch: int) -> None:
    account = current(ledger.accounts, node, epoch)
    weight = stored_weight(ledger.terms, int(node < floored), ledger.nodes, node, epoch)
    if weight != account.weight:
        change, positive = exact_sum(weight, -account.weight), (weight > 0) - account.counts
        account.weight, account.counts = weight, weight > 0
        _push(ledger, node, change, positive, epoch)


@inlined
def change_end(ledger: Ledger, node: int, is_target: bool, sign: int, row: int, epoch: int) -> None:
    was_isolated = ledger.nodes.out_degree[node] == 0
    change_degree(ledger.nodes, node, is_target, sign, row, ledger.changes.directed)
    if ledger.removing and was_isolated != (ledger.nodes.out_degree[node] == 0):
        account = current(ledger.accounts, node, epoch)
        isolated = current(ledger.accounts, ISOLATED, epoch)
        _credit(isolated, (-sign * account.weight, 0.0), -sign * account.counts)


@inlined
def change_arc(ledger: Ledger, giver: int, taker: int, sign: int) -> None:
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


@called
def rebuild(ledger: Ledger, epoch: int) -> None:
    for node in range(len(ledger.accounts)):
        account = current(ledger.accounts, wide(node), epoch)
        account.high = account.low = account.positive = 0
        account.weight *= node < len(ledger.marks)
    for node in range(len(ledger.marks)):
        account = ledger.accounts[node]
        _push(ledger, wide(node), (account.weight, 0.0), wide(account.counts), epoch)
