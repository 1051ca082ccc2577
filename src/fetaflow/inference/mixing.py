"""From terms' probabilities to a model's."""

from collections.abc import Mapping, Sequence

import numpy as np

from fetaflow.engine.codes import Array
from fetaflow.models import Part, Term

from .choices import Choices
from .probabilities import choice_table

CHUNK = 8192  # changes at a time: the work on so many stays in the processor's cache
_HELD_AT_ONCE = 32_000_000  # probabilities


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


def mixture(
    parts: Sequence[Part], masks: Sequence[Array], table: Mapping[Term, Array], mixed: Array
) -> Array:
    """Add, to each slot of `mixed`, the weighted probabilities of the parts' terms that the table has."""
    for part, mask in zip(parts, masks, strict=True):
        used = [(weight, table[term]) for weight, term in part.formula if weight and term in table]
        for slot in np.flatnonzero(mask.any(axis=1)) if used else ():
            for start in range(0, mixed.shape[1], CHUNK):
                chunk = slot, slice(start, start + CHUNK)
                own = sum(weight * probabilities[chunk] for weight, probabilities in used)
                mixed[chunk] += own if mask.shape[1] == 1 else own * mask[chunk]
    return mixed


def model_mixture(choices: Choices, operation: str, parts: Sequence[Part]) -> Array:
    """The model's probability for each slot. Only a few terms' probabilities are held at a time."""
    terms = list(dict.fromkeys(term for part in parts for weight, term in part.formula if weight))
    masks, mixed = (
        [served(part, choices, operation) for part in parts],
        np.zeros(choices.sets[operation].size.shape),
    )
    # Not by the number of threads, which must not change the order of a sum.
    batch = max(2, _HELD_AT_ONCE // mixed.size)
    for start in range(0, len(terms), batch):
        mixture(parts, masks, choice_table(choices, operation, terms[start : start + batch]), mixed)
    return mixed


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
