"""Which replay serves a term, and the weights and totals that it gives."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fetaflow.engine.codes import (
    FIRST_TOTAL,
    REMOVE,
    SOURCE_TOTAL,
    SOURCE_WEIGHT,
    TARGET_TOTAL,
    TARGET_WEIGHT,
    Array,
    Plan,
)
from fetaflow.engine.incidence import NO_LINKS
from fetaflow.engine.lanes import LANES, Digits, in_digits, replay_lanes
from fetaflow.engine.pairs import replay_closure, replay_reciprocal
from fetaflow.engine.replay import replay
from fetaflow.engine.triangles import NO_TRIANGLES
from fetaflow.engine.weights import Terms
from fetaflow.history.history import nodes_after
from fetaflow.models import Term
from fetaflow.models.components import DEGREES
from fetaflow.models.tables import compile_terms

from .choices import Choices, ChoiceSets

# By the number of slots: where a replay puts each slot's chosen weight and its choice set's total.
_SLOTS = {
    1: ((TARGET_WEIGHT, SOURCE_TOTAL),),
    2: ((SOURCE_WEIGHT, FIRST_TOTAL), (TARGET_WEIGHT, SOURCE_TOTAL)),
    4: (
        (SOURCE_WEIGHT, FIRST_TOTAL),
        (TARGET_WEIGHT, FIRST_TOTAL),
        (TARGET_WEIGHT, SOURCE_TOTAL),
        (SOURCE_WEIGHT, TARGET_TOTAL),
    ),
}


Slots = list[tuple[Array, Array]]  # for each slot, the chosen nodes' weights and their choice sets' totals


class Replay(NamedTuple):
    """One pass over the history. Each stretch of changes comes with every term's slots, and is read once."""

    terms: list[Term]
    stretches: Iterator[tuple[slice, list[Slots]]]


def replays(choices: Choices, operation: str, terms: Iterable[Term]) -> list[Replay]:
    """The passes that these terms need, the slower first. None has begun."""
    sets, alone = choices.sets[operation], []
    shared: list[tuple[str, dict[Term, Digits]]] = []
    for term in terms:
        basis = next(filter(term.goes_by, DEGREES), "")
        digits = _digits(choices, term, basis) if basis else None
        if digits is None or len(digits.units) > LANES:
            alone.append(Replay([term], _alone(choices, sets, term)))
            continue
        for other, tables in shared:
            if other == basis and sum(len(own.units) for own in (*tables.values(), digits)) <= LANES:
                tables[term] = digits
                break
        else:
            shared.append((basis, {term: digits}))
    choices.prepare_for(operation, [replay.terms[0] for replay in alone])
    return alone + [
        Replay(list(tables), _shared(choices, sets, basis, list(tables.values()))) for basis, tables in shared
    ]


def weights_and_totals(choices: Choices, operation: str, term: Term) -> Slots:
    found = np.empty((len(choices.sets[operation].size), 2, len(choices.sets[operation].rows)))
    for columns, (slots,) in replays(choices, operation, [term])[0].stretches:
        for slot, (weight, total) in zip(found, slots, strict=True):
            slot[0, columns], slot[1, columns] = weight, total
    return [(weight, total) for weight, total in found]


def _slots(sets: ChoiceSets, sums: Array) -> Slots:
    return [(sums[weight], sums[total]) for weight, total in _SLOTS[len(sets.size)]]


def _digits(choices: Choices, term: Term, basis: str) -> Digits:
    weights = getattr(compile_terms([term], choices.population), f"by_{basis}")[0]
    return in_digits(weights, choices.nodes_reaching)


def _shared(
    choices: Choices, sets: ChoiceSets, basis: str, tables: list[Digits]
) -> Iterator[tuple[slice, list[Slots]]]:
    start, rows = 0, int(sets.rows[-1]) + 1
    for pieces in zip(
        *(replay_lanes(choices.changes, plan, tables, basis, rows) for plan in sets.plans), strict=True
    ):
        columns = slice(start, start := start + sum(piece.shape[-1] for piece in pieces))
        yield columns, [_slots(sets, sums) for sums in _merged(sets, pieces, columns)]


def _alone(choices: Choices, sets: ChoiceSets, term: Term) -> Iterator[tuple[slice, list[Slots]]]:
    changes, population = choices.changes, choices.population
    if term.uses("triangles"):
        population = replace(population, most_triangles=choices.triangle_counts[1])
    compiled = compile_terms([term], population)
    if term.uses("reciprocal"):
        sums = _by_each_plan(sets, lambda plan: replay_reciprocal(changes, plan, choices.held_links))
    elif term.uses("closure"):
        given = choices.held_links, choices.triangles, compiled.by_degree[0]
        sums = _by_each_plan(sets, lambda plan: replay_closure(changes, plan, *given))
    elif compiled.settings["slope"][0]:
        level, slope = (_by_ledger(choices, sets, part) for part in _split_decay(compiled, choices))
        sums = level - slope * changes.tick[sets.rows]
    else:
        sums = _by_ledger(choices, sets, compiled)
    slots = _slots(sets, sums)
    if term.uses("inverse"):
        ceiling = compiled.ceiling[0, sets.largest_degree]
        slots = [
            (ceiling - w, ceiling * size - total) for (w, total), size in zip(slots, sets.size, strict=True)
        ]
    yield slice(None), [slots]


def _by_each_plan(sets: ChoiceSets, run: Callable[[Plan], Array]) -> Array:
    return _merged(sets, tuple(map(run, sets.plans)), slice(None))


def _merged(sets: ChoiceSets, pieces: tuple[Array, ...], columns: slice) -> Array:
    """What each plan gave for these columns, in the history's order."""
    if len(pieces) == 1:
        return pieces[0]
    rows = sets.rows[columns]
    sums = np.empty((*pieces[0].shape[:-1], len(rows)))
    for plan, piece in zip(sets.plans, pieces, strict=True):
        sums[..., plan.wanted[rows]] = piece
    return sums


def _by_ledger(choices: Choices, sets: ChoiceSets, term: Terms) -> Array:
    triangles, changes = NO_TRIANGLES, sets.plans[0].changes
    if term.settings["uses_triangles"][0]:
        triangles, changes = choices.triangles, changes + choices.triangle_counts[0]
    if term.settings["uses_groups"][0]:  # a node in no group is the same as nobody
        term = _times(term, term.group >= 0)
    touching = choices.touching if sets.plans[0].operation == REMOVE else NO_LINKS
    return _by_each_plan(
        sets, lambda plan: replay(choices.changes, plan._replace(changes=changes), triangles, touching, term)
    )


def _times(term: Terms, by_node: Array) -> Terms:
    settings = term.settings.copy()
    settings["uses_nodes"] = True
    return term._replace(settings=settings, by_node=by_node * (term.by_node if term.by_node.size else 1.0))


def _split_decay(term: Terms, choices: Choices) -> list[Terms]:
    """Linear decay is level - slope * tick, where neither part changes until the node reaches the floor."""
    rate, floor = term.settings[["slope", "floor"]][0]
    births = np.repeat(choices.changes.tick, np.diff(nodes_after(choices.changes.operation), prepend=0))
    doubled, ones = Terms(*(np.repeat(table, 2, axis=0) for table in term)), np.ones(len(births))
    return [
        _times(doubled, np.stack(rows))
        for rows in ((1 + rate * births, floor * ones), (rate * ones, 0 * ones))
    ]
