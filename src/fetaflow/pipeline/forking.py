"""Sharing plain Python's work among the cores that a job was granted, which threads can't do."""

import multiprocessing
import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any

_work: list[Any] = []  # forked processes inherit it, so it need not be picklable


def forked_map[Item, Result](function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    count = min(int(os.environ.get("OMP_NUM_THREADS", 1)), len(items))
    if count < 2 or sys.platform != "linux":
        return list(map(function, items))
    _work[:] = function, items
    try:
        with ProcessPoolExecutor(count, multiprocessing.get_context("fork")) as pool:
            return list(pool.map(_do, range(len(items))))
    finally:
        _work.clear()


def _do(place: int) -> Any:
    function, items = _work
    return function(items[place])
