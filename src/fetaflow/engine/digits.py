"""A table of weights in fixed point, with as many digits as its range needs.

Each digit is a whole number whose sum over all the nodes fits 63 bits. Such sums never cancel or drift.
"""

import math
from typing import NamedTuple

import numpy as np

from .codes import Array

_SUM_BITS = 62
_WEIGHT_BITS = 36  # the least weight keeps so many: it is right to 1e-11, and the others are closer


class Digits(NamedTuple):
    """A table of weights by degree, and the same as `values @ units`."""

    weights: Array
    values: Array
    units: Array


def in_digits(weights: Array, nodes_reaching: Array, most: int) -> Digits | None:
    """None if it takes more than `most` digits.

    `nodes_reaching[k]` counts the nodes whose degree may reach k and no more, which bounds any sum.
    """
    largest_sum = (np.maximum.accumulate(weights) * nodes_reaching).sum()
    finest = weights[weights > 0].min(initial=math.inf) * 2.0**-_WEIGHT_BITS
    unit, rest = 2.0 ** (math.frexp(max(largest_sum, weights.max()))[1] - _SUM_BITS), weights
    values, units = [], []
    for _ in range(most):
        value = np.rint(rest / unit) if unit <= finest else np.floor(rest / unit)
        values.append(value.astype(np.int64))
        units.append(unit)
        rest = rest - value * unit
        if unit <= finest or not rest.any():
            return Digits(weights, np.stack(values, axis=1), np.array(units))
        unit *= 2.0 ** (int(nodes_reaching.sum()).bit_length() - _SUM_BITS)
    return None
