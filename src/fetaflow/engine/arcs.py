"""Where a replay keeps each link, so that a total over a node's neighbours is cheap.

Hubs choose most, and have the most neighbours. So each link is two arcs, from a node's weight to its
neighbour's sum, and each arc is kept where it costs less: the giver pushes its changes to the taker, or the
taker pulls the weight when asked. A link then costs about the smaller of its degrees.

Invariant: for a node with questions left, its pushed sum plus the weights on its pull list is the total
over its neighbours.
"""

import numpy as np

from .codes import INNER, MORE, Array, Changes, Plan
from .compiling import inlined, view
from .memory import FITS_CACHE, prefetch

_MANY = 2**16 - 1
_NEAR, _FAR = 10, 24  # rows ahead

# What these functions need in a node's account.
ARC_FIELDS = [
    ("middle", np.int32),  # its place in the arcs: pulls lie before, pushes after
    ("pulls", np.int32),
    ("pushes", np.int32),
    ("questions_left", np.int32),
    ("questions", np.uint16),  # this and the next stop at _MANY
    ("changes", np.uint16),
]


def blank_arcs(plan: Plan) -> Array:
    return np.empty(2 * plan.links.sum(), np.int32)


@inlined
def open_accounts(accounts: Array, plan: Plan) -> None:
    used = 0
    for node in range(len(plan.links)):
        account = accounts[node]
        account.middle = used + plan.links[node] * (plan.questions[node] > 0)
        account.questions_left = plan.questions[node]
        account.changes, account.questions = min(plan.changes[node], _MANY), min(plan.questions[node], _MANY)
        used = account.middle + plan.links[node]


@inlined
def look_ahead(accounts: Array, by_node: tuple[Array, ...], changes: Changes, row: int) -> None:
    """Fetch a later row's accounts and other values."""
    if len(accounts) >= FITS_CACHE and row + _FAR < len(changes.source):
        for end in (changes.source[row + _FAR], changes.target[row + _FAR]):
            prefetch(accounts, end)
            for values in by_node:
                prefetch(values, end)


@inlined
def look_ahead_at_arcs(accounts: Array, arcs: Array, sums: Array, changes: Changes, row: int) -> None:
    """For a nearer row, whose accounts have come. `new` links need none of it: only a newcomer asks."""
    if len(accounts) >= FITS_CACHE and row + _NEAR < len(changes.source):
        for end in (changes.source[row + _NEAR], changes.target[row + _NEAR]):
            account = accounts[np.uint32(end)]
            prefetch(arcs, account.middle)
            prefetch(sums, end)
            if changes.operation[row + _NEAR] >= INNER:
                prefetch(arcs, account.middle - account.pulls - 1)
                prefetch(arcs, account.middle + account.pushes)


@view
def pulled(arcs: Array, account: np.record) -> Array:
    return arcs[account.middle - account.pulls : account.middle]


@view
def pushed_to(arcs: Array, account: np.record) -> Array:
    return arcs[account.middle : account.middle + account.pushes]


@inlined
def count_question(accounts: Array, source: int, target: int, operation: int, directed: bool) -> None:
    if operation in (MORE, INNER):
        accounts[source].questions_left -= 1
        accounts[target].questions_left -= operation == INNER and not directed


@inlined
def pushes(accounts: Array, giver: int, taker: int) -> bool:
    return accounts[giver].changes < accounts[taker].questions


@inlined
def change_arc(accounts: Array, arcs: Array, giver: int, taker: int, sign: int) -> bool:
    """Add or remove the arc. Return whether the giver's weight is to enter or leave the pushed sum."""
    giving, taking = accounts[giver], accounts[taker]
    # Every removal counts as a question, so an arc that is skipped is never looked for.
    if sign > 0 and taking.questions_left == 0:
        return False
    if pushes(accounts, giver, taker):
        _toggle(arcs, giving.middle + giving.pushes + min(sign, 0), -1, taker, sign)
        giving.pushes += sign
        return True
    _toggle(arcs, taking.middle - taking.pulls - max(sign, 0), 1, giver, sign)
    taking.pulls += sign
    return False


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
