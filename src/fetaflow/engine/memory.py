"""Hiding the wait for memory, which is most of the time once a network outgrows the processor's cache."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .codes import Array

_CACHE_LINE = 64
FITS_CACHE = 100_000  # nodes: with fewer, fetching ahead only costs time


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    """In a kernel, start loading `array[index]`. It changes nothing, and any index is safe."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        view = context.make_array(array)(context, builder, arguments[0])
        place = context.cast(builder, arguments[1], index, types.intp)
        for length in cgutils.unpack_tuple(builder, view.shape)[1:]:
            place = builder.mul(place, length)
        item = builder.gep(view.data, [place])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading, keep_close, data = map(cgutils.int32_t, (0, 3, 1))
        builder.call(hint, [builder.bitcast(item, cgutils.voidptr_t), for_reading, keep_close, data])
        return context.get_dummy_value()

    return types.void(array, index), emit


prefetch: Any = intrinsic(_prefetch)


def aligned_zeros(count: int, dtype: np.dtype[Any]) -> Array:
    """Records that start at a cache line, so that one of 64 bytes takes a single load."""
    raw = np.zeros(count * dtype.itemsize + _CACHE_LINE, np.uint8)
    skip = -raw.ctypes.data % _CACHE_LINE
    return raw[skip : skip + count * dtype.itemsize].view(dtype)
