"""How kernels are compiled and cached. With NUMBA_DISABLE_JIT=1 they all run as plain Python."""

import hashlib
import sys
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any, TextIO

import numba
import numpy as np
from numba.core.compiler import Compiler
from numba.extending import overload, register_jitable

from .caching import CachedKernel
from .linking import StepCompiler

_PACKAGE = Path(__file__).parents[1]
_PATTERNS = ("compiled/*.py", "*/kernels/*.py", "*/kernels.py", "models/kinds/overlap.py")
KERNEL_SOURCES = sorted(path for pattern in _PATTERNS for path in _PACKAGE.glob(pattern))
SOURCE_KEY = hashlib.sha256(b"".join(path.read_bytes() for path in KERNEL_SOURCES)).hexdigest()[:16]

# Kernels allocate nothing, so they can do without numba's reference counting, which would
# otherwise cost more than the work wherever a tuple of arrays is passed on.
_OPTIONS: dict[str, Any] = {"_nrt": False, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
# Unless told, numba would inline a step because its caller is inlined.
_CALLED: Any = _OPTIONS | {"forceinline": False, "no_cpython_wrapper": True, "pipeline_class": StepCompiler}
_INLINED: Any = _CALLED | {"forceinline": True}
_njit: Any = numba.njit
_config: Any = numba.config


class Announcer(Compiler):
    """Numba's own compiler, which first explains the wait, once in a process."""

    said = False
    stream: TextIO | None = None  # standard error, unless set

    def compile_extra(self, func: Any) -> Any:
        if not Announcer.said:
            Announcer.said = True
            notice = "fetaflow: compiling kernels, once for this install"
            print(notice, file=Announcer.stream or sys.stderr, flush=True)
        return super().compile_extra(func)


def kernel(function: Callable[..., Any], variant: str = "") -> Any:
    """Compile a function that Python calls, and keep it on disk.

    Give each `variant` of its arguments' types a name. Processes that compile two variants under one name at
    the same time can overwrite each other's files.
    """
    if _config.DISABLE_JIT:
        return np.errstate(all="ignore")(function)  # compiled code wraps round and divides by 0 in silence
    keyed = FunctionType(function.__code__, function.__globals__)
    # Numba checks only a kernel's own file for changes, not its callees'. It names its files by the
    # function, so this puts the key of all the sources into whichever cache folder it settles on.
    keyed.__qualname__ = f"{function.__name__}_{variant}{SOURCE_KEY}"
    compiled = CachedKernel(keyed, targetoptions=_OPTIONS | {"nopython": True}, pipeline_class=Announcer)
    compiled.enable_caching()
    return compiled


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a small step of a hot loop into its callers. Only kernels may call it."""
    return _njit(**_INLINED)(function)


def called(function: Callable[..., Any]) -> Any:
    """Compile a larger or rarer step. Only kernels may call it."""
    return _njit(**_CALLED)(function)


def summing(function: Callable[..., Any]) -> Any:
    """As `inlined`, but its sums may be regrouped, so that they use the processor's vector instructions."""
    return _njit(fastmath={"reassoc", "contract"}, **_INLINED)(function)


def view(function: Callable[..., Any]) -> Any:
    """Paste a function that returns part of an array into its callers: uncounted arrays can't be returned."""
    return _njit(inline="always", **_OPTIONS)(function)


def shared[Function: Callable[..., Any]](function: Function) -> Function:
    """As `inlined`, but Python may call it too."""
    return register_jitable(**_INLINED)(function)


def method_call[Function: Callable[..., Any]](function: Function) -> Function:
    """For a function that only calls its first argument's method of the same name.

    Numba can't call the methods of a `NamedTuple`. In a kernel, this compiles the method in its place.
    """

    @overload(function, jit_options=_INLINED, strict=False)
    def method(owner: Any, *_: Any) -> Any:
        return getattr(owner.instance_class, function.__name__)

    return function


# Node numbers are stored in 32 bits. Widened before a call, they don't have the callee compiled twice.
wide: Callable[[Any], int] = np.int64  # type: ignore[assignment]
