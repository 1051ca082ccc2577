"""Showing that a long call is under way, and letting Ctrl-C stop it."""

import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from importlib.util import find_spec
from inspect import signature
from typing import Any

lazy from rich import progress as bars
lazy from rich.console import Console

from fetaflow.compiled.threads import stop_if_interrupted

QUIET_SECONDS = 2.0  # a call that ends sooner shows nothing
_SPAN_SECONDS, _LONGEST_SPAN = 0.1, 2**16


class _Bar:
    """On standard error. It counts the rows that kernels have gone through, and any steps that are known."""

    def __init__(self, description: str, stays: bool) -> None:
        self.rows, self.done, self.total = 0, 0, 0
        self._description, self._stays = description, stays
        self._ended = threading.Event()
        self._drawing = threading.Thread(target=self._draw, daemon=True)
        self._drawing.start()

    def end(self) -> None:
        self._ended.set()
        self._drawing.join()

    def _draw(self) -> None:
        if not self._stays and self._ended.wait(QUIET_SECONDS):
            return
        text = bars.TextColumn("{task.description}", markup=False)
        columns = text, bars.BarColumn(), bars.TaskProgressColumn()
        options: dict[str, Any] = {"transient": not self._stays, "redirect_stdout": False}
        with bars.Progress(*columns, console=Console(stderr=True), auto_refresh=False, **options) as bar:
            task = bar.add_task(self._description, total=None)
            while True:
                is_last = self._ended.wait(0.1)
                said = self._description + f", {self.rows:,} rows so far" * (self.rows > 0 and not is_last)
                bar.update(
                    task, description=said, completed=self.done, total=self.total or None, refresh=True
                )
                if is_last:
                    return


_UNWATCHED = object()
_bar: ContextVar[Any] = ContextVar("bar", default=None)  # the outermost call's


def _is_watched() -> bool:
    # Without ipywidgets, a notebook gets a warning in the place of the bar.
    has_widgets = "ipykernel" in sys.modules and find_spec("ipywidgets") is not None
    return has_widgets or sys.stderr.isatty()


@contextmanager
def _showing(description: str, show: bool | None) -> Iterator[None]:
    if _bar.get():
        yield
        return
    bar = _Bar(description, bool(show)) if (_is_watched() if show is None else show) else None
    try:
        with _bar.set(bar or _UNWATCHED):
            yield
    finally:
        if bar:
            bar.end()


def shows_progress[**Given, Result](
    description: str,
) -> Callable[[Callable[Given, Result]], Callable[Given, Result]]:
    """For a public function. On a terminal or in a notebook, it gets a bar if it takes long.

    If it has the argument `progress`, that can turn the bar on or off.
    """

    def decorate(function: Callable[Given, Result]) -> Callable[Given, Result]:
        code = function.__code__
        is_asked = "progress" in code.co_varnames[: code.co_argcount]

        @wraps(function)
        def watched(*args: Given.args, **kwargs: Given.kwargs) -> Result:
            show = signature(function).bind(*args, **kwargs).arguments.get("progress") if is_asked else None
            with _showing(description, show):
                return function(*args, **kwargs)

        return watched

    return decorate


def tracked[Item](items: Sequence[Item]) -> Iterator[Item]:
    """The items, each counted as a step of the bar."""
    bar = _bar.get()
    if is_shown := isinstance(bar, _Bar):
        bar.total += len(items)
    for item in items:
        yield item
        if is_shown:
            bar.done += 1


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
            if isinstance(bar := _bar.get(), _Bar):
                bar.rows += rows
