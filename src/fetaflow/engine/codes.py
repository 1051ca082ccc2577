"""The small numbers and bundles of arrays that kernels and their callers agree on."""

from typing import Any, NamedTuple

import numpy.typing as npt

Array = npt.NDArray[Any]

# The kinds of change. A `new` operation is an ARRIVE, then a MORE for each further link.
ARRIVE, MORE, INNER, REMOVE, PAIR = range(5)
CODES_OF = {"new": (ARRIVE, MORE), "inner": (INNER,), "pair": (PAIR,), "remove": (REMOVE,)}

# In a list of operations to carry out, INWARD marks a directed link that points to the newcomer.
KIND, INWARD = 7, 8

# The rows of a replay's result. For `new`, the newcomer stands as the source.
SOURCE_WEIGHT, TARGET_WEIGHT, FIRST_TOTAL, SOURCE_TOTAL, TARGET_TOTAL = range(5)

# Whom a link keeps from choosing its other end again; both, unless the network is directed.
BARS_SOURCE, BARS_TARGET = 1, 2


class Changes(NamedTuple):
    """A history, with each newcomer as its link's source."""

    source: Array
    target: Array
    operation: Array
    tick: Array
    turned: Array  # the rows whose ends were swapped for that
    directed: bool


class Plan(NamedTuple):
    """Which rows a replay answers, and how often each node is touched."""

    wanted: Array  # by row
    bars: Array  # by row
    links: Array  # by node, as are the next two
    changes: Array
    questions: Array
    operation: int = ARRIVE  # of the wanted rows; ARRIVE stands for all of `new`
    stop: int = 0  # no row from here on is wanted
