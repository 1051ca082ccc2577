"""Running a replay a stretch of rows at a time, so that what it gives stays in the processor's cache."""

from collections.abc import Callable, Iterator

import numpy as np

from .codes import TARGET_TOTAL, Array, Plan

_ROWS_AT_ONCE = 1 << 15


def in_stretches(advance: Callable[[int, int, Array], int], plan: Plan, *terms: int) -> Iterator[Array]:
    """Weights and totals, a column for each wanted row of a stretch. The next stretch overwrites them.

    `advance` takes the first row, the row to stop at and the columns to fill, and counts those it fills.
    """
    result = np.zeros((*terms, TARGET_TOTAL + 1, min(_ROWS_AT_ONCE, plan.stop)))
    for first in range(0, plan.stop, _ROWS_AT_ONCE):
        yield result[..., : advance(first, min(first + _ROWS_AT_ONCE, plan.stop), result)]
