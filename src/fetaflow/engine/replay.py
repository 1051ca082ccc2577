"""One pass over a history, for a term's weight of each chosen node and its total over each choice set."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from .arcs import blank_arcs, look_ahead, look_ahead_at_arcs, open_accounts
from .codes import ARRIVE, BARS_SOURCE, BARS_TARGET, INNER, PAIR, REMOVE, Array, Changes, Plan
from .compiling import inlined, kernel, wide
from .incidence import Incidence
from .ledger import ACCOUNT, PROGRESS, Ledger, change_end, change_neighbour, reweigh
from .memory import aligned_zeros
from .stretches import in_stretches
from .totals import answer
from .triangles import Triangles
from .weights import Terms, blank_nodes, epoch_at, linear_decay, note_link, present_scale

# Sums carry about 30 digits. Those of whole numbers lose none until they run out.
_TRUSTED = 1e-16
_EXACT_BELOW = 1e26


def replay(
    changes: Changes, plan: Plan, triangles: Triangles, touching: Incidence, terms: Terms
) -> Iterator[Array]:
    """Weights and totals, by stretches.

    `terms` holds one term, or two where linear decay splits it: the first for a node that still decays,
    the second for one that has reached the floor.
    """
    count = len(plan.links)
    tables = terms.by_degree, terms.by_in_degree, terms.by_out_degree, terms.by_triangles, terms.by_node
    settings = terms.settings[0]
    largest = math.prod(float(table.max(initial=1.0)) for table in tables)
    largest *= float(plan.links.max()) ** settings["activity_power"]
    are_whole = not (settings["recency_rate"] or settings["age_rate"]) and not any(
        (t % 1).any() for t in tables
    )
    ledger = Ledger(
        aligned_zeros(count + 3 + terms.group.max(initial=-1), ACCOUNT),
        blank_arcs(plan),
        np.zeros(count, np.bool_),
        blank_nodes(count, changes.directed, len(terms.settings)),
        terms,
        changes,
        touching,
        np.zeros(1, PROGRESS),
        plan.operation == REMOVE,
        0.0 if are_whole and largest * count < _EXACT_BELOW else _TRUSTED,
        largest,
    )
    return in_stretches(partial(_replay, changes, plan, triangles, ledger), plan)


@kernel
def _replay(
    changes: Changes, plan: Plan, triangles: Triangles, ledger: Ledger, first: int, stop: int, result: Array
) -> int:
    if first == 0:
        open_accounts(ledger.accounts, plan)
    terms, nodes, now = ledger.terms, ledger.nodes, ledger.now[0]
    arrived, floored, column = now.arrived, now.floored, 0
    for row in range(first, stop):
        source, target = wide(changes.source[row]), wide(changes.target[row])
        look_ahead(ledger.accounts, (nodes.degree, nodes.last_link), changes, row)
        if plan.operation >= INNER:
            look_ahead_at_arcs(ledger.accounts, ledger.arcs, ledger.accounts, changes, row)
        operation, tick = changes.operation[row], changes.tick[row]
        epoch = epoch_at(terms, 0, row, tick)
        while floored < arrived and _at_floor(terms, tick - nodes.birth[floored]):
            reweigh(ledger, floored, floored + 1, epoch)
            floored += 1
        if plan.wanted[row]:
            now.row, now.arrived = row, arrived
            scale = present_scale(terms, 0, row, tick) if terms.settings[0].inverse else 1.0
            answer(ledger, source, target, operation, epoch, scale, result[:, column])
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
                reweigh(ledger, third, floored, epoch)
        for end in (source, target):
            for term in range(len(terms.settings) if sign > 0 else 0):
                note_link(terms, term, nodes, end, row)
            change_end(ledger, end, (end == target) != changes.turned[row], sign, row, epoch)
            reweigh(ledger, end, floored, epoch)
        for bit, taker, giver in ((BARS_SOURCE, source, target), (BARS_TARGET, target, source)):
            if plan.bars[row] & bit:
                change_neighbour(ledger, giver, taker, sign)
    now.arrived, now.floored = arrived, floored
    return column


@inlined
def _at_floor(terms: Terms, age: int) -> bool:
    return len(terms.settings) > 1 and linear_decay(terms, 0, age) == terms.settings[0].floor
