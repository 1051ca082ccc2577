"""Running independent kernels side by side. Results never depend on the number of threads."""

import os
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from queue import Empty, SimpleQueue
from typing import Any

_MOST_THREADS = 8  # each holds a replay's memory
_WORTH_A_THREAD = 20_000  # rows


class _Team:
    """The threads of one map and of all the maps within it, which share the cores."""

    def __init__(self, threads: int) -> None:
        self.idle_cores: SimpleQueue[None] = SimpleQueue()
        for _ in range(threads - 1):
            self.idle_cores.put(None)
        self.interrupted = False

    def take_core(self) -> bool:
        try:
            self.idle_cores.get_nowait()
        except Empty:
            return False
        return True


_team: ContextVar[_Team | None] = ContextVar("team", default=None)


def thread_count() -> int:
    """What OMP_NUM_THREADS grants, as Snakemake sets it for each job; otherwise the cores at hand."""
    if team := _team.get():  # they are shared out already
        return 1 + team.idle_cores.qsize()
    granted = os.environ.get("OMP_NUM_THREADS", "")
    if granted.isdigit():
        return max(1, min(int(granted), _MOST_THREADS))
    return min(os.process_cpu_count() or 1, _MOST_THREADS)


def stop_if_interrupted() -> None:
    """Ctrl-C reaches only the main thread. The others learn of it here."""
    if (team := _team.get()) and team.interrupted:
        raise KeyboardInterrupt


def parallel_map[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], rows: int
) -> list[Result]:
    """Map in order. `rows` is about how many rows each call goes through."""
    items = list(items)
    if len(items) < 2 or rows < _WORTH_A_THREAD:
        return [function(item) for item in items]
    team = _team.get() or _Team(thread_count())
    with _team.set(team):
        return _Map(function, items, team).run()


class _Map:
    """The caller works through the items, and is joined by a thread for each core that falls idle."""

    def __init__(self, function: Callable[[Any], Any], items: list[Any], team: _Team) -> None:
        self._function, self._waiting, self._team = function, deque(enumerate(items)), team
        self._results: list[Any] = [None] * len(items)
        self._errors: dict[int, BaseException] = {}

    def run(self) -> list[Any]:
        cores, helpers = self._team.idle_cores, 0
        with ThreadPoolExecutor(_MOST_THREADS, "fetaflow") as pool:
            try:
                while self._waiting:
                    while helpers < len(self._waiting) - 1 and self._team.take_core():
                        pool.submit(copy_context().run, self._help)
                        helpers += 1
                    self._do_one()
                if helpers:
                    cores.put(None)  # lent while it waits
                    pool.shutdown()
                    cores.get()
            except KeyboardInterrupt:
                self._team.interrupted = True
                raise
        stop_if_interrupted()
        if self._errors:
            raise self._errors[min(self._errors)]
        return self._results

    def _help(self) -> None:
        try:
            while self._waiting:
                self._do_one()
        finally:
            self._team.idle_cores.put(None)

    def _do_one(self) -> None:
        stop_if_interrupted()
        try:
            place, item = self._waiting.popleft()
        except IndexError:  # another thread took the last
            return
        try:
            self._results[place] = self._function(item)
        except Exception as error:
            self._errors[place] = error
            self._waiting.clear()
