"""Letting Ctrl-C stop a long loop."""

import time
from collections.abc import Iterator

from fetaflow.progress import count_rows

from .threads import stop_if_interrupted

_SPAN_SECONDS, _LONGEST_SPAN = 0.1, 2**16


class Pace:
    """A kernel can't be interrupted, so it takes its rows in spans, of as many as it gets through quickly."""

    def __init__(self, rows: int = 1024) -> None:
        self._rows = rows

    def spans(self, first: int, stop: int) -> Iterator[tuple[int, int]]:
        """Each one's first row, and its stop. No result may depend on where they fall."""
        while first < stop:
            stop_if_interrupted()
            rows, start = min(self._rows, stop - first), time.perf_counter()
            yield first, (first := first + rows)
            if (took := time.perf_counter() - start) > _SPAN_SECONDS:
                self._rows = max(int(rows * _SPAN_SECONDS / took), 1)
            elif took < _SPAN_SECONDS / 8:
                self._rows = min(max(self._rows, 4 * rows), _LONGEST_SPAN)
            count_rows(rows)
