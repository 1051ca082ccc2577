"""The running sums of a replay by any term: over all nodes, and over each node's neighbours."""

from typing import NamedTuple

import numpy as np

from .arcs import ARC_FIELDS, change_arc, pushed_to
from .codes import Array, Changes
from .compiling import called, inlined, wide
from .incidence import Incidence
from .sums import Sum, exact_sum
from .weights import Nodes, Terms, change_degree, epoch_scale, stored_weight

ACCOUNT = np.dtype(
    [
        ("weight", np.float64),
        ("high", np.float64),  # the pushed sum
        ("low", np.float64),
        ("peak", np.float64),  # of the sum, which bounds its error; a node's is kept for removals only
        ("positive", np.int32),  # the weights in it that are above zero: an empty total must be exactly zero
        ("counts", np.int32),  # 1 where its own weight is above zero
        ("epoch", np.int32),
        *ARC_FIELDS,
    ],
    align=True,
)
# The row being answered; the nodes that have arrived; those of them whose linear decay is at its floor.
PROGRESS = np.dtype([("row", np.int64), ("arrived", np.int64), ("floored", np.int64)])


class Ledger(NamedTuple):
    """After the nodes' accounts come totals: each group's, and the isolated's."""

    accounts: Array
    arcs: Array
    marks: Array
    nodes: Nodes
    terms: Terms
    changes: Changes
    touching: Incidence  # empty unless removals are asked about
    now: Array  # one PROGRESS
    removing: bool  # only removals need the total of the isolated
    trusted: float  # a total below this share of the sums' peak is added up afresh
    largest_weight: float  # a bound, before decay


ISOLATED = -1  # in a directed network, the nodes with no link from them


@inlined
def current(accounts: Array, node: int, epoch: int) -> np.record:
    account = accounts[node]
    if account.epoch != epoch:
        scale = epoch_scale(epoch - account.epoch)
        account.weight *= scale
        account.high *= scale
        account.low *= scale
        account.peak *= scale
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
def _add(account: np.record, amount: Sum) -> None:
    account.high, lost = exact_sum(account.high, amount[0])
    account.low += lost + amount[1]


@inlined
def credit(account: np.record, amount: Sum, positive: int) -> None:
    _add(account, amount)
    account.positive += positive
    account.peak = max(account.peak, account.high)


@inlined
def _push(ledger: Ledger, node: int, amount: Sum, positive: int, epoch: int) -> None:
    accounts = ledger.accounts
    takers = pushed_to(ledger.arcs, accounts[node])
    catch_up(accounts, takers if epoch else takers[:0], epoch)
    if positive or ledger.removing:
        for taker in takers:
            credit(accounts[np.uint32(taker)], amount, positive)
    else:
        for taker in takers:
            _add(accounts[np.uint32(taker)], amount)
    credit(current(accounts, whole(ledger, node), epoch), amount, positive)
    if ledger.removing and ledger.nodes.out_degree[node] == 0:
        credit(current(accounts, ISOLATED, epoch), amount, positive)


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
    change_degree(ledger.nodes, node, is_target, sign, ledger.changes.directed)
    if sign > 0:
        ledger.nodes.last_link[node] = row
    if ledger.removing and was_isolated != (ledger.nodes.out_degree[node] == 0):
        account = current(ledger.accounts, node, epoch)
        isolated = current(ledger.accounts, ISOLATED, epoch)
        credit(isolated, (-sign * account.weight, 0.0), -sign * account.counts)


@inlined
def change_neighbour(ledger: Ledger, giver: int, taker: int, sign: int) -> None:
    accounts = ledger.accounts
    if whole(ledger, taker) == whole(ledger, giver) and change_arc(accounts, ledger.arcs, giver, taker, sign):
        credit(accounts[taker], (sign * accounts[giver].weight, 0.0), sign * accounts[giver].counts)


@called
def rebuild(ledger: Ledger, epoch: int) -> None:
    for node in range(len(ledger.accounts)):
        account = current(ledger.accounts, wide(node), epoch)
        account.high = account.low = account.peak = account.positive = 0
    for node in range(len(ledger.marks)):
        account = ledger.accounts[node]
        _push(ledger, wide(node), (account.weight, 0.0), wide(account.counts), epoch)
