"""The choice table: a term's probability of each observed choice."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from fetaflow.engine.codes import Array
from fetaflow.engine.graph import NO_TRIANGLES
from fetaflow.engine.replay import (
    FIRST_TOTAL,
    SOURCE_TOTAL,
    SOURCE_WEIGHT,
    TARGET_TOTAL,
    TARGET_WEIGHT,
    Changes,
    replay,
)
from fetaflow.engine.threads import parallel_map
from fetaflow.engine.weights import Terms
from fetaflow.history.history import nodes_after
from fetaflow.models import Part, Term
from fetaflow.models.formula import RANDOM
from fetaflow.models.tables import compile_terms

from .choices import Choices, ChoiceSets

# For each slot, where a replay puts the chosen node's weight and its choice set's total.
_ONE_SLOT = ((TARGET_WEIGHT, SOURCE_TOTAL),)
_FOUR_SLOTS = (
    (SOURCE_WEIGHT, FIRST_TOTAL),
    (TARGET_WEIGHT, FIRST_TOTAL),
    (TARGET_WEIGHT, SOURCE_TOTAL),
    (SOURCE_WEIGHT, TARGET_TOTAL),
)


def choice_table(choices: Choices, operation: str, terms: Iterable[Term]) -> dict[Term, Array]:
    """Each term's probabilities, by slot and scored change."""
    distinct = list(dict.fromkeys(terms))
    if any(term.uses("triangles") for term in distinct):
        _ = choices.triangle_counts  # once, not in each thread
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
    return result


def weights_and_totals(choices: Choices, operation: str, term: Term) -> list[tuple[Array, Array]]:
    """For each slot, the chosen nodes' weights and the totals over their choice sets."""
    sets = choices.sets[operation]
    plan, population, triangles = sets.plan, choices.population, NO_TRIANGLES
    if term.uses("triangles"):
        as_third, most = choices.triangle_counts
        plan, triangles = plan._replace(changes=plan.changes + as_third), choices.triangles
        population = replace(population, most_triangles=most)
    compiled = compile_terms([term], population)
    if compiled.settings["slope"][0]:
        level, slope = (
            replay(choices.changes, plan, triangles, part) for part in _split_decay(compiled, choices)
        )
        sums = level - slope * choices.changes.tick[sets.rows]
    else:
        sums = replay(choices.changes, plan, triangles, compiled)
    slots = [
        (sums[weight], sums[total]) for weight, total in (_ONE_SLOT if operation == "new" else _FOUR_SLOTS)
    ]
    if term.uses("inverse"):
        ceiling = compiled.ceiling[0, sets.largest_degree]
        return [
            (ceiling - weight, ceiling * size - total)
            for (weight, total), size in zip(slots, sets.size, strict=True)
        ]
    return slots


def _split_decay(term: Terms, choices: Choices) -> list[Terms]:
    """Linear decay is level - slope * tick, where neither part changes until the node reaches the floor."""
    rate, floor = term.settings[["slope", "floor"]][0]
    doubled = Terms(*(np.repeat(table, 2, axis=0) for table in term))
    doubled.settings["uses_nodes"] = True
    own = term.by_node[0] if term.by_node.size else np.ones(choices.population.count)
    level = np.stack([own * (1 + rate * _births(choices.changes)), own * floor])
    return [doubled._replace(by_node=by_node) for by_node in (level, np.stack([own * rate, own * 0]))]


def _births(changes: Changes) -> Array:
    return np.repeat(changes.tick, np.diff(nodes_after(changes.operation), prepend=0))


def served(part: Part, sets: ChoiceSets) -> Array:
    """Which slots a part of a model is for: a mask that broadcasts against a term's probabilities."""
    mask = np.array([part.second] if len(sets.size) == 1 else [part.first] * 2 + [part.second] * 2)[:, None]
    if part.low == 0 and part.high == np.inf:
        return mask
    chooser = sets.degree[:1] if len(mask) == 1 else np.tile(sets.degree, (2, 1))
    return mask & (chooser >= part.low) & (chooser < part.high)


def mixture(parts: Iterable[Part], sets: ChoiceSets, table: dict[Term, Array]) -> Array:
    """The model's probability for each slot."""
    mixed = np.zeros(sets.size.shape)
    for part in parts:
        mask = served(part, sets)
        for weight, term in part.formula:
            for slot in np.flatnonzero(mask.any(axis=1)):
                mixed[slot] += weight * mask[slot] * table[term][slot]
    return mixed


def change_probabilities(mixed: Array) -> Array:
    """A link between existing nodes could have been chosen from either end."""
    return mixed[0] if len(mixed) == 1 else mixed[0] * mixed[2] + mixed[1] * mixed[3]
