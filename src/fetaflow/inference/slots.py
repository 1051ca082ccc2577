"""From the probabilities of a change's choices, a row for each slot, to that of the change."""

import numpy as np

from fetaflow.engine.codes import Array

CHUNK = 8192  # changes at a time: the work on so many stays in the processor's cache


def _order_probabilities(mixed: Array) -> Array:
    """A row for each order in which a change's nodes could have been chosen."""
    orders = len(mixed) // 2
    return mixed[:orders] * mixed[orders:] if orders else mixed


def change_probabilities(mixed: Array) -> Array:
    by_order = _order_probabilities(mixed)
    return by_order[0] if len(by_order) == 1 else by_order[0] + by_order[1]


def order_shares(mixed: Array) -> Array:
    """For each slot, its order's share of the change's probability."""
    by_order = _order_probabilities(mixed)
    shares = np.divide(by_order, by_order.sum(axis=0), out=np.zeros_like(by_order), where=by_order > 0)
    return np.tile(shares, (min(len(mixed), 2), 1))
