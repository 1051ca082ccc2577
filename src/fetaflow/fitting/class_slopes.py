"""Derivatives by the log-weights of one factor's classes, such as a curve's ranges of degree.

The slope of log p by a class is 1 if the chosen node is in it, less the class's share of the total. So one
replay for each class gives its share, and the shares at any other weights follow without a replay.
"""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from fetaflow.compiled.arrays import Array
from fetaflow.compiled.threads import parallel_map

DOUBLING = math.log(2)
_ROUNDING = 1e-9
_FARTHEST = 8.0  # in log-weight: a share's rounding error grows with its weight
_CHUNK = 2048  # changes at a time: all the classes' shares of so many stay in the processor's cache


class ClassSlopes:
    """`slopes` are those of a term's probabilities, by class, slot and change."""

    def __init__(self, logs: Array, centre: Array, doubled: Iterable[Array]) -> None:
        """`centre` is the term's table at these log-weights; `doubled` is that with each weight doubled."""
        self.slopes = np.empty((len(logs), *centre.shape))
        self._origin, self._logs, self._centre = logs, logs, centre
        for slope, table in zip(self.slopes, doubled, strict=True):
            for chunk in self._chunks():
                was, now = centre[chunk], table[chunk]
                slope[chunk] = (now - was) * (1 + (now > was)) * (was / np.where(now > 0, now, 1))

    def reaches(self, logs: Array) -> bool:
        return bool(np.ptp(np.r_[0, logs - self._origin]) <= _FARTHEST)

    def move_to(self, logs: Array, centre: Array, weighted: Array) -> Array:
        """Take up other weights. Return the second derivatives there, summed as `weighted` says."""
        ratios = np.exp(logs - self._logs)

        def move(chunk: tuple[int, slice]) -> Array:
            was, slopes = self._centre[chunk], self.slopes[:, *chunk]
            of_logs = slopes / np.where(was > 0, was, 1)
            chosen = (of_logs > _ROUNDING).astype(float)
            shares = np.subtract(chosen, of_logs, out=of_logs)
            shares *= np.multiply.outer(ratios, 1 / (1 + (ratios - 1) @ shares))
            chosen -= shares
            np.multiply(chosen, centre[chunk], out=slopes)
            # A node is in one class at most, so half of the second derivatives takes a single product.
            return np.diag(slopes @ weighted[chunk]) / 2 - (slopes * weighted[chunk]) @ shares.T

        half = sum(parallel_map(move, self._chunks(), centre.size), np.zeros((len(logs), len(logs))))
        self._logs, self._centre = logs, centre
        return half + half.T

    def _chunks(self) -> Iterator[tuple[int, slice]]:
        for slot, changes in enumerate(self._centre):
            for start in range(0, len(changes), _CHUNK):
                yield slot, slice(start, start + _CHUNK)
