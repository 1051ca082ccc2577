"""How long each node stood to be chosen, at each of its degrees: the replay run the other way."""

import numpy as np

from .codes import BARS_SOURCE, BARS_TARGET, REMOVE, Array, Changes
from .compiling import inlined, kernel, wide
from .held import HeldLinks, holds
from .pairs import arc


def exposures(changes: Changes, bars: Array, held: HeldLinks, rates: Array) -> tuple[Array, Array]:
    """Sum the rates of the choices that each node was open to, between one change of it and the next.

    `rates` has three rows: of each change's choices among all nodes, by its source, and by its target.
    Returns the sums for the spells that each change ends, for its source and its target, and for each
    node's last spell.
    """
    nodes = len(held.touches)
    ended, last = np.zeros((2, len(bars))), np.zeros(nodes)
    alive, seen = np.zeros(2 * len(held.far_end), np.bool_), np.zeros(nodes, np.int64)
    _expose(changes, bars, held, rates, alive, seen, np.zeros((nodes, 3)), ended, last)
    return ended, last


# A node's columns: the rates of its own choices; those pushed to it; its open total when its spell began.
_OWN, _PUSHED, _BEGAN = range(3)


@kernel
def _expose(
    changes: Changes,
    bars: Array,
    held: HeldLinks,
    rates: Array,
    alive: Array,
    seen: Array,
    sums: Array,
    ended: Array,
    last: Array,
) -> None:
    everyone, arrived = 0.0, 0
    for row in range(len(bars)):
        ends = wide(changes.source[row]), wide(changes.target[row])
        everyone += rates[0, row] + rates[1, row] + rates[2, row]
        for side, end in enumerate(ends):
            sums[end, _OWN] += rates[1 + side, row]
            for link in range(held.start[end], held.start[end] + seen[end]):
                sums[held.far_end[link], _PUSHED] += rates[1 + side, row] * alive[2 * link]
        for side, end in enumerate(ends):
            total = everyone - _barred(held, alive, seen, sums, end)
            ended[side, row] = total - sums[end, _BEGAN] if end < arrived else 0.0
            sums[end, _BEGAN] = total
        arrived = max(arrived, ends[0] + 1, ends[1] + 1)
        link, sign = held.of_row[row], -1 if changes.operation[row] == REMOVE else 1
        for side, bit in enumerate((BARS_SOURCE, BARS_TARGET)):
            tail, head = ends[side], ends[1 - side]
            if holds(held, tail, head):
                seen[tail] = max(seen[tail], link - held.start[tail] + 1)
            if bars[row] & bit:
                alive[arc(held, link, tail, head)] = sign > 0
                if not holds(held, tail, head):
                    # It is pulled in full from now on, though it bars only what is to come.
                    sums[head, _PUSHED] -= sign * sums[tail, _OWN]
    for node in range(arrived):
        last[node] = everyone - _barred(held, alive, seen, sums, wide(node)) - sums[node, _BEGAN]


@inlined
def _barred(held: HeldLinks, alive: Array, seen: Array, sums: Array, node: int) -> float:
    """The rates so far of the choices that the node was kept out of."""
    total = sums[node, _OWN] + sums[node, _PUSHED]
    for link in range(held.start[node], held.start[node] + seen[node]):
        total += sums[held.far_end[link], _OWN] * alive[2 * link + 1]
    return total
