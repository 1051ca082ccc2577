"""The sums over spells that the curvature of the fitness fit needs: see frailty.py.

The rates' features are a hat at each knot, and then the clock of ages. Between two knots only two hats
are above 0, one falling and one rising, so three running sums by row serve all the features.
"""

from typing import NamedTuple

import numpy as np

from fetaflow.compiled.arrays import Array
from fetaflow.compiled.decorators import kernel
from fetaflow.compiled.prefetching import prefetch

FALLING, RISING, AGES, EXPECTED = range(4)
_AHEAD = 16  # spells


class SpellSums(NamedTuple):
    node_bounds: Array  # a node's spells run from its entry to the next
    degree: Array  # by spell, as are the next three
    start: Array
    stop: Array
    exposed: Array
    degree_weights: Array
    node_weights: Array
    means: Array  # by node: of its fitness
    feature_bounds: Array  # this and the next two: the features by degree, in CSR
    feature_columns: Array
    feature_values: Array
    knot_rows: Array  # the first row from each knot on
    # By row: each feature's sum of rates from here on; and, to fill in, the change in the expected weight.
    by_row: Array
    slopes: Array  # to fill in: by node, and by the features of degree, of the node and of time
    degree_by_time: Array  # to fill in


@kernel
def sum_spells(sums: SpellSums, first: int, stop: int) -> None:
    """Add these nodes' spells. A spell's exposure is spread over its rows in proportion to their rates."""
    by_row, hats = sums.by_row, len(sums.knot_rows)
    time = sums.slopes.shape[1] - hats - 1
    for node in range(first, stop):
        slopes, knot = sums.slopes[node], 0
        for spell in range(sums.node_bounds[node], sums.node_bounds[node + 1]):
            prefetch(by_row, sums.start[min(spell + _AHEAD, len(sums.start) - 1)])
            degree, exposed = sums.degree[spell], sums.exposed[spell]
            for place in range(sums.feature_bounds[degree], sums.feature_bounds[degree + 1]):
                slopes[sums.feature_columns[place]] += exposed * sums.feature_values[place]
            row, end = np.int64(sums.start[spell]), np.int64(sums.stop[spell])
            opens, closes = by_row[row], by_row[end]
            within = (opens[FALLING] - closes[FALLING]) + (opens[RISING] - closes[RISING])
            if within <= 0:
                continue
            density = min(exposed / within, sums.degree_weights[degree] * sums.node_weights[node])
            expected, by_time = density * sums.means[node], sums.degree_by_time[degree]
            opens[EXPECTED] += expected
            closes[EXPECTED] -= expected
            slopes[time + hats] += density * (opens[AGES] - closes[AGES])
            by_time[hats] += expected * (opens[AGES] - closes[AGES])
            while row < end:  # from knot to knot
                while sums.knot_rows[knot + 1] <= row:
                    knot += 1
                until = min(end, sums.knot_rows[knot + 1])
                for side in (FALLING, RISING):
                    rates = by_row[row, side] - by_row[until, side]
                    slopes[time + knot + side] += density * rates
                    by_time[knot + side] += expected * rates
                row = until
