"""The choice table: a term's probability of each observed choice."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from fetaflow.engine.codes import (
    FIRST_TOTAL,
    SOURCE_TOTAL,
    SOURCE_WEIGHT,
    TARGET_TOTAL,
    TARGET_WEIGHT,
    Array,
    Plan,
)
from fetaflow.engine.pairs import replay_closure, replay_reciprocal
from fetaflow.engine.replay import replay
from fetaflow.engine.threads import parallel_map
from fetaflow.engine.triangles import NO_TRIANGLES
from fetaflow.engine.weights import Terms
from fetaflow.history.history import nodes_after
from fetaflow.models import Term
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


def choice_table(choices: Choices, operation: str, terms: Iterable[Term]) -> dict[Term, Array]:
    """Each term's probabilities, by slot and scored change."""
    distinct = list(dict.fromkeys(terms))
    if any(term.uses("triangles", "closure") for term in distinct):
        _ = choices.triangles  # once, not in each thread
    found = parallel_map(lambda term: probabilities(choices, operation, term), distinct, len(choices.history))
    return dict(zip(distinct, found, strict=True))


def probabilities(choices: Choices, operation: str, term: Term) -> Array:
    """A term whose total over a choice set is zero acts as `random`."""
    size = choices.sets[operation].size
    if term == RANDOM or not size.size:
        return 1.0 / size
    result = np.empty(size.shape)
    for slot, (weight, total) in enumerate(weights_and_totals(choices, operation, term)):
        with np.errstate(invalid="ignore", divide="ignore"):
            np.divide(weight, total, out=result[slot])
        empty = np.flatnonzero(total <= 0)
        result[slot, empty] = 1.0 / size[slot, empty]
    if term.uses("group") and len(size) > 1:  # a first choice has nobody to be the same as
        rest = tuple(factor for factor in term.factors if factor.component.basis != "group")
        result[: len(size) // 2] = probabilities(choices, operation, Term(rest or RANDOM.factors))[
            : len(size) // 2
        ]
    return result


def weights_and_totals(choices: Choices, operation: str, term: Term) -> list[tuple[Array, Array]]:
    """For each slot, the chosen nodes' weights and the totals over their choice sets."""
    sets, changes, population = choices.sets[operation], choices.changes, choices.population
    if term.uses("triangles"):
        population = replace(population, most_triangles=choices.triangle_counts[1])
    compiled = compile_terms([term], population)
    if term.uses("reciprocal"):
        sums = _by_each_plan(sets, lambda plan: replay_reciprocal(changes, plan, choices.held_links))
    elif term.uses("closure"):
        given = choices.held_links, choices.triangles, compiled.by_degree[0], operation == "remove"
        sums = _by_each_plan(sets, lambda plan: replay_closure(changes, plan, *given))
    elif compiled.settings["slope"][0]:
        level, slope = (_replay(choices, sets, part) for part in _split_decay(compiled, choices))
        sums = level - slope * changes.tick[sets.rows]
    else:
        sums = _replay(choices, sets, compiled)
    slots = [(sums[weight], sums[total]) for weight, total in _SLOTS[len(sets.size)]]
    if term.uses("inverse"):
        ceiling = compiled.ceiling[0, sets.largest_degree]
        return [
            (ceiling - w, ceiling * size - total) for (w, total), size in zip(slots, sets.size, strict=True)
        ]
    return slots


def _by_each_plan(sets: ChoiceSets, run: Callable[[Plan], Array]) -> Array:
    if len(sets.plans) == 1:
        return run(sets.plans[0])
    sums = np.empty((5, len(sets.rows)))
    for plan in sets.plans:
        sums[:, plan.wanted[sets.rows]] = run(plan)
    return sums


def _replay(choices: Choices, sets: ChoiceSets, term: Terms) -> Array:
    triangles, as_third = NO_TRIANGLES, np.zeros(1, np.int64)
    if term.settings["uses_triangles"][0]:
        triangles, as_third = choices.triangles, choices.triangle_counts[0]
    if term.settings["uses_groups"][0]:  # a node in no group is the same as nobody
        term = _times(term, term.group >= 0)
    return _by_each_plan(
        sets,
        lambda plan: replay(choices.changes, plan._replace(changes=plan.changes + as_third), triangles, term),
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
