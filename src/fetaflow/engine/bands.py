"""Nodes kept in order of their band of degrees, so that a change of band is one swap."""

from typing import NamedTuple

import numpy as np

from .codes import Array
from .compiling import inlined


class Bands(NamedTuple):
    """Band b is `order[end[b + 1]:end[b]]`: the highest comes first, and band 0 holds degree 0 alone."""

    of_degree: Array
    end: Array
    order: Array
    place: Array  # by node


def blank_bands(nodes: int) -> Bands:
    return Bands(np.zeros(0, np.int32), np.zeros(1, np.int64), *np.empty((2, nodes), np.int32))


def with_starts(bands: Bands, starts: Array, degrees: int) -> Bands:
    """The bands over a longer range of degrees. `starts` must begin with the starts that they had."""
    of_degree = np.repeat(np.arange(len(starts), dtype=np.int32), np.diff(starts, append=degrees))
    return bands._replace(of_degree=of_degree, end=np.pad(bands.end, (0, len(starts) + 1 - len(bands.end))))


def band_starts(tables: Array, widest_ratio: float = 1.7) -> Array:
    """Cut the degrees so that within a band no table's weights differ much, and few draws are rejected."""
    starts = [0, 1]
    while True:
        ahead = tables[:, starts[-1] : 4 * starts[-1]]
        even = np.maximum.accumulate(ahead, axis=1) <= widest_ratio * np.minimum.accumulate(ahead, axis=1)
        start = starts[-1] + int(np.count_nonzero(even.all(axis=0)))
        if start >= tables.shape[1]:
            return np.array(starts)
        starts.append(start)


@inlined
def enter(bands: Bands, node: int) -> None:
    """Add the next node, with degree 0."""
    bands.order[node] = bands.place[node] = node
    bands.end[0] += 1


@inlined
def move(bands: Bands, node: int, old_degree: int, new_degree: int) -> None:
    old, new = bands.of_degree[old_degree], bands.of_degree[new_degree]
    if old != new:
        border = max(old, new)
        there = bands.end[border] - (new < old)
        bands.end[border] += new - old
        here, other = bands.place[node], bands.order[there]
        bands.order[here], bands.place[other] = other, here
        bands.order[there], bands.place[node] = node, there


@inlined
def member(bands: Bands, band: int, uniform: float) -> int:
    first = bands.end[band + 1]
    return bands.order[first + int(uniform * (bands.end[band] - first))]
