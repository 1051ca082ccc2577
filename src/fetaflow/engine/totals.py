"""A choice set's total, from a replay's running sums."""

import numpy as np

from .arcs import count_question, pulled, pushed_to, pushes
from .codes import FIRST_TOTAL, INNER, SOURCE_TOTAL, SOURCE_WEIGHT, TARGET_TOTAL, TARGET_WEIGHT, Array
from .compiling import called, inlined, wide
from .ledger import ISOLATED, Ledger, catch_up, credit, current, rebuild, whole
from .sums import add, exact_sum
from .weights import HALVINGS_PER_EPOCH, halvings

_NEGLIGIBLE = 1e-16
_TINY = 1e-300  # below it, floats lose digits
_TIDY = 1e-14  # a total's low part is folded in once it passes this share


@inlined
def answer(
    ledger: Ledger, source: int, target: int, operation: int, epoch: int, scale: float, column: Array
) -> None:
    share = scale * (whole(ledger, source) == whole(ledger, target))
    column[TARGET_WEIGHT] = share * current(ledger.accounts, target, epoch).weight
    for place in range(FIRST_TOTAL, TARGET_TOTAL + (not ledger.changes.directed)):
        if operation >= INNER or place == SOURCE_TOTAL:
            chooser = -1 if place == FIRST_TOTAL else source if place == SOURCE_TOTAL else target
            column[place] = scale * _total(ledger, chooser, epoch)
    if operation >= INNER:
        column[SOURCE_WEIGHT] = share * current(ledger.accounts, source, epoch).weight
    count_question(ledger.accounts, source, target, operation, ledger.changes.directed)


@inlined
def _total(ledger: Ledger, chooser: int, epoch: int) -> float:
    """The total over a choice set. A first choice has -1 for its chooser."""
    everyone = current(ledger.accounts, whole(ledger, chooser), epoch)
    if abs(everyone.low) > _TIDY * everyone.high:
        everyone.high, everyone.low = exact_sum(everyone.high, everyone.low)
    part, positive, peak, removing = (0.0, 0.0), 0, everyone.peak, ledger.removing
    if chooser >= 0 or removing:
        account = current(ledger.accounts, chooser if chooser >= 0 else ISOLATED, epoch)
        high, low, positive = account.high, account.low, account.positive
        account.high, account.low = exact_sum(high, low)  # pushes leave `low` to grow
        givers = pulled(ledger.arcs, account)
        catch_up(ledger.accounts, givers if epoch else givers[:0], epoch)
        for giver in givers:
            giving = ledger.accounts[np.uint32(giver)]
            high, lost = exact_sum(high, giving.weight)
            low += lost
            positive += giving.counts
        part, peak = (high, low), account.peak if chooser >= 0 and removing else peak
        if not removing:
            part, positive = add(part, (account.weight, 0.0)), positive + account.counts
    if chooser < 0 or not removing:
        part, positive = (
            add((everyone.high, everyone.low), (-part[0], -part[1])),
            everyone.positive - positive,
        )
    if positive == 0:
        return 0.0
    if part[0] + part[1] > ledger.trusted * peak + _TINY or peak == 0:
        return part[0] + part[1]
    if chooser >= 0 and removing:
        return _sum_neighbours(ledger, chooser, epoch)
    return _sum_afresh(ledger, chooser, epoch)


@called
def _sum_neighbours(ledger: Ledger, chooser: int, epoch: int) -> float:
    """Find the chooser's neighbours from its past changes, and rebuild its pushed sum on the way."""
    (source, target, start, rows), account, total = ledger.touching, ledger.accounts[chooser], 0.0
    account.high = account.low = account.peak = account.positive = 0
    for adding_up in (False, True):
        for row in rows[start[chooser] : start[chooser + 1]]:
            if row >= ledger.now[0].row:
                break
            other = wide(source[row] ^ target[row] ^ chooser)
            if not adding_up:
                ledger.marks[other] ^= source[row] == chooser or not ledger.changes.directed
            elif ledger.marks[other]:
                ledger.marks[other], giving = False, current(ledger.accounts, other, epoch)
                if whole(ledger, other) == whole(ledger, chooser):
                    total += giving.weight
                    if pushes(ledger.accounts, other, chooser):
                        credit(account, (giving.weight, 0.0), wide(giving.counts))
    return total


@called
def _sum_afresh(ledger: Ledger, chooser: int, epoch: int) -> float:
    """Add up a choice set node by node.

    Under a quick decay only the latest nodes can matter. Otherwise all are walked, and the running sums are
    rebuilt on the way, which forgets their past peak.
    """
    accounts, settings, row = ledger.accounts, ledger.terms.settings[0], ledger.now[0].row
    givers = pulled(ledger.arcs, accounts[chooser])
    for giver in givers:
        ledger.marks[giver] = True
    by_recency = settings.recency_rate >= settings.age_rate
    rate, largest = max(settings.recency_rate, settings.age_rate), ledger.largest_weight
    total = 0.0
    if rate * len(ledger.marks) < HALVINGS_PER_EPOCH:
        rebuild(ledger, epoch)
        for node in range(len(ledger.marks)):
            total += _open_weight(ledger, wide(node), chooser, epoch)
    else:
        for place in range(2 * row - 1 if by_recency else ledger.now[0].arrived - 1, -1, -1):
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
            if bound * len(ledger.marks) <= _NEGLIGIBLE * total:
                break
            total += _open_weight(ledger, node, chooser, epoch)
    for giver in givers:
        ledger.marks[giver] = False
    return total


@called
def _open_weight(ledger: Ledger, node: int, chooser: int, epoch: int) -> float:
    """The node's weight if it is in the choice set. The chooser's pull list is marked."""
    account = current(ledger.accounts, node, epoch)
    if chooser < 0:
        return account.weight * (not ledger.removing or ledger.nodes.out_degree[node] > 0)
    is_neighbour = ledger.marks[node]
    for taker in pushed_to(ledger.arcs, account):
        is_neighbour |= taker == chooser
    alike = whole(ledger, node) == whole(ledger, chooser)
    return account.weight * (not is_neighbour and node != chooser and alike)
