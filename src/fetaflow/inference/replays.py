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
from fetaflow.engine.digits import Digits, in_digits
from fetaflow.engine.incidence import NO_LINKS
from fetaflow.engine.lanes import LANES, replay_lanes
from fetaflow.engine.pairs import replay_closure, replay_reciprocal
from fetaflow.engine.replay import replay
from fetaflow.engine.triangles import NO_TRIANGLES
from fetaflow.engine.weights import Terms
from fetaflow.history.history import nodes_after
from fetaflow.models import Term
from fetaflow.models.components import DEGREES
from fetaflow.models.formula import RANDOM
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
Sums = Iterator[tuple[slice, Array]]  # some scored changes, and a replay's result for them
Stretches = Iterator[tuple[slice, list[Slots]]]  # the same, as each term's slots


class Replay(NamedTuple):
    """One pass over the history. A stretch must be used before the next is asked for."""

    terms: list[Term]
    stretches: Stretches


def replays(choices: Choices, operation: str, terms: Iterable[Term]) -> list[Replay]:
    """The passes that these terms need, the slower first. None has begun."""
    sets, alone = choices.sets[operation], []
    shared: list[tuple[str, dict[Term, Digits]]] = []
    for term in terms:
        basis = next(filter(term.goes_by, DEGREES), "")
        digits = _digits(choices, term, basis) if basis else None
        if digits is None:
            alone.append(Replay([term], _alone(choices, operation, term)))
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


def _digits(choices: Choices, term: Term, basis: str) -> Digits | None:
    weights = getattr(compile_terms([term], choices.population), f"by_{basis}")[0]
    return in_digits(weights, choices.nodes_reaching, LANES)


def _shared(choices: Choices, sets: ChoiceSets, basis: str, tables: list[Digits]) -> Stretches:
    for columns, by_term in _by_each_plan(
        sets, lambda plan: replay_lanes(choices.changes, plan, tables, basis)
    ):
        yield columns, [_slots(sets, sums) for sums in by_term]


def _alone(choices: Choices, operation: str, term: Term) -> Stretches:
    sets, population = choices.sets[operation], choices.population
    if term.uses("triangles"):
        population = replace(population, most_triangles=choices.triangle_counts[1])
    compiled, firsts = compile_terms([term], population), len(sets.size) // 2 * term.uses("group")
    if firsts:  # a first choice has nobody to be the same as
        rest = Term(tuple(f for f in term.factors if f.component.basis != "group") or RANDOM.factors)
        ungrouped = replays(choices, operation, [rest])[0].stretches
    for columns, sums in _sums(choices, sets, compiled):
        slots = _slots(sets, sums)
        if firsts:
            slots[:firsts] = next(ungrouped)[1][0][:firsts]
        if term.uses("inverse"):
            ceiling, sizes = compiled.ceiling[0, sets.largest_degree[columns]], sets.size[:, columns]
            slots = [
                (ceiling - w, ceiling * size - total) for (w, total), size in zip(slots, sizes, strict=True)
            ]
        yield columns, [slots]


def _sums(choices: Choices, sets: ChoiceSets, term: Terms) -> Sums:
    changes, settings = choices.changes, term.settings[0]
    if settings["reciprocal"]:
        return _by_each_plan(sets, lambda plan: replay_reciprocal(changes, plan, choices.held_links))
    if settings["closure"]:
        given = choices.held_links, choices.triangles, term.by_degree[0]
        return _by_each_plan(sets, lambda plan: replay_closure(changes, plan, *given))
    if settings["slope"]:
        parts = (_by_ledger(choices, sets, part) for part in _split_decay(term, choices))
        return (
            (columns, level - slope * changes.tick[sets.rows[columns]])
            for (columns, level), (_, slope) in zip(*parts, strict=True)
        )
    return _by_ledger(choices, sets, term)


def _by_each_plan(sets: ChoiceSets, run: Callable[[Plan], Iterator[Array]]) -> Sums:
    """What the plans give, merged into the history's order."""
    start = 0
    for pieces in zip(*map(run, sets.plans), strict=True):
        columns, sums = slice(start, start := start + sum(piece.shape[-1] for piece in pieces)), pieces[0]
        if len(pieces) > 1:
            rows = sets.rows[columns]
            sums = np.empty((*sums.shape[:-1], len(rows)))
            for plan, piece in zip(sets.plans, pieces, strict=True):
                sums[..., plan.wanted[rows]] = piece
        yield columns, sums


def _by_ledger(choices: Choices, sets: ChoiceSets, term: Terms) -> Sums:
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
