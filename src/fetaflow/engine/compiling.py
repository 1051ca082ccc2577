"""How kernels are compiled and cached."""

import hashlib
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TextIO

import numba
import numpy
from numba.core import event

_ENGINE = Path(__file__).parent
_SOURCE_KEY = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(_ENGINE.glob("*.py")))).hexdigest()
# Numba checks only a kernel's own file, not those of its callees, so the folder is keyed by all of them.
# Where it can't be written, numba turns to the user's cache.
CACHE_FOLDER = Path(os.environ.get("NUMBA_CACHE_DIR", _ENGINE / "__pycache__"), f"kernels-{_SOURCE_KEY[:16]}")

# Kernels allocate nothing, so they can do without numba's reference counting, which would
# otherwise cost more than the work wherever a tuple of arrays is passed on.
_OPTIONS: dict[str, Any] = {"_nrt": False, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_njit: Any = numba.njit
_config: Any = numba.config


class _Notice(event.Listener):
    """Explains the wait, once in a process."""

    said = False
    stream: TextIO | None = None  # standard error, unless set

    def on_start(self, started: event.Event) -> None:
        if not self.said and started.data["dispatcher"].py_func.__module__.startswith(__package__):
            self.said = True
            print(
                "fetaflow: compiling kernels, once for this install",
                file=self.stream or sys.stderr,
                flush=True,
            )

    def on_end(self, _: event.Event) -> None:
        pass


NOTICE = _Notice()
event.register("numba:compile", NOTICE)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls, and keep it on disk."""
    usual = _config.CACHE_DIR
    _config.CACHE_DIR = str(CACHE_FOLDER)
    try:
        return _njit(cache=True, **_OPTIONS)(function)
    finally:
        _config.CACHE_DIR = usual


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a small step of a hot loop into its callers."""
    return _njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)


def called(function: Callable[..., Any]) -> Any:
    """Compile a larger or rarer step, which only kernels call."""
    return _njit(no_cpython_wrapper=True, **_OPTIONS)(function)


def view(function: Callable[..., Any]) -> Any:
    """Paste a function that returns part of an array into its callers: uncounted arrays can't be returned."""
    return _njit(inline="always", **_OPTIONS)(function)


# Node numbers are stored in 32 bits. Widened before a call, they don't have the callee compiled twice.
wide: Callable[[Any], int] = numpy.int64  # type: ignore[assignment]
