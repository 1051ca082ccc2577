"""From terms' probabilities to a model's."""

from collections.abc import Iterable, Sequence

import numpy as np

from fetaflow.engine.codes import Array
from fetaflow.models import Part, Term

from .choices import Choices
from .probabilities import choice_table


def served(part: Part, choices: Choices, operation: str) -> Array:
    """Which slots a part of a model is for: a mask that broadcasts against a term's probabilities."""
    sets = choices.sets[operation]
    orders = len(sets.size) // 2
    mask = np.array([part.first] * orders + [part.second] * max(orders, 1))[:, None]
    if part.low > 0 or part.high < np.inf:
        chooser = sets.degree[[0, 1, 0, 1] if orders == 2 else [0]]
        mask = mask & (chooser >= part.low) & (chooser < part.high)
    if part.inward is not None:
        mask = mask & ((choices.changes.turned[sets.rows] & choices.history.directed) == part.inward)
    if part.since or part.until:
        first, stop = choices.history.rows_between(part.since, part.until)
        mask = mask & (sets.rows >= first) & (sets.rows < stop)
    return mask


def mixture(parts: Sequence[Part], masks: Iterable[Array], table: dict[Term, Array]) -> Array:
    """The model's probability for each slot."""
    mixed = np.zeros(next(iter(table.values())).shape)
    for part, mask in zip(parts, masks, strict=True):
        for slot in np.flatnonzero(mask.any(axis=1)):
            own = sum(weight * table[term][slot] for weight, term in part.formula if weight)
            mixed[slot] += own if mask.shape[1] == 1 else own * mask[slot]
    return mixed


def model_mixture(choices: Choices, operation: str, parts: Sequence[Part]) -> tuple[Array, dict[Term, Array]]:
    """The mixture for parts that have all their numbers, and the choice table behind it."""
    table = choice_table(choices, operation, (term for part in parts for term in part.formula.terms))
    return mixture(parts, (served(part, choices, operation) for part in parts), table), table


def order_probabilities(mixed: Array) -> Array:
    """A row for each order in which a change's nodes could have been chosen."""
    orders = len(mixed) // 2
    return mixed[:orders] * mixed[orders:] if orders else mixed


def change_probabilities(mixed: Array) -> Array:
    by_order = order_probabilities(mixed)
    return by_order[0] if len(by_order) == 1 else by_order[0] + by_order[1]


def order_shares(mixed: Array) -> Array:
    """For each slot, its order's share of the change's probability."""
    by_order = order_probabilities(mixed)
    shares = np.divide(by_order, by_order.sum(axis=0), out=np.zeros_like(by_order), where=by_order > 0)
    return np.tile(shares, (min(len(mixed), 2), 1))
