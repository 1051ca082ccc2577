"""Keeping compiled kernels on disk, for all the processes of one install."""

from pathlib import Path
from typing import Any
lazy import fcntl  # Windows has none, and needs none

from numba.core.caching import FunctionCache
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys


class _KernelCache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Without first importing all of numba's compiler, which takes half a second."""
        rtsys.initialize(target_context)  # machine code may refer to numba's runtime
        return self._load_overload(sig, target_context)  # type: ignore[attr-defined]


class CachedKernel(CPUDispatcher):
    # With a folder for them, the first process to need a kernel compiles it, and the rest wait and load it.
    locks: Path | None = None

    def enable_caching(self) -> None:
        self._cache = _KernelCache(self.py_func)

    def compile(self, sig: Any) -> Any:
        if self.locks is None:
            return super().compile(sig)
        # Numba's own lock comes first, since a process's threads all share its locks on files.
        with global_compiler_lock, (self.locks / f"{self.py_func.__qualname__}.lock").open("w") as lock:
            fcntl.lockf(lock, fcntl.LOCK_EX)
            return super().compile(sig)
