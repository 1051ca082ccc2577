"""Handing a kernel a large `NamedTuple` by its address.

Numba passes a tuple by value, word for word, at every call. With a hundred arrays in it, that takes minutes
to compile. `packed` lays the tuple out in memory once, and a kernel then loads only the fields that it uses.
A kernel reads such a tuple by its fields' names, and can't unpack it.
"""

import hashlib
from functools import cache
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import types
from numba.core.imputils import lower_getattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import NativeValue, models, register_model, unbox

_WORD = ir.IntType(64)
_ARRAY_WORDS = (
    5  # numba's own layout: two owners, the size, the item's size, the data; then shape and strides
)
_config: Any = numba.config


class PackedType(types.Type):
    """A pointer to the words of a tuple's fields. A tuple within it lies in line."""

    def __init__(self, instance_class: Any, members: tuple[Any, ...]) -> None:
        self.instance_class, self.members = instance_class, members
        self.offsets = np.cumsum([0, *map(_words, members)]).tolist()
        layout = hashlib.sha256(repr(members).encode()).hexdigest()[:12]
        super().__init__(f"{instance_class.__name__}_{layout}")

    def field(self, name: str) -> tuple[Any, int]:
        """Its type, and the word at which it starts."""
        place = self.instance_class._fields.index(name)
        return self.members[place], self.offsets[place]


def _words(member: Any) -> int:
    if isinstance(member, PackedType):
        return member.offsets[-1]
    return _ARRAY_WORDS + 2 * member.ndim if isinstance(member, types.Array) else 1


class _Packed:
    def __init__(self, contents: tuple[Any, ...]) -> None:
        words: list[int] = []
        self._numba_type_ = _type_of(*_lay_out(contents, words))
        self._kept = contents, np.array(words, np.int64)  # alive for as long as the address is in use
        self.address = self._kept[1].ctypes.data


def packed[Tuple: tuple[Any, ...]](contents: Tuple) -> Tuple:
    """To pass to a kernel in the tuple's place. Its arrays are the same ones, not copies."""
    return contents if _config.DISABLE_JIT else _Packed(contents)  # type: ignore[return-value]


def _lay_out(value: Any, words: list[int]) -> Any:
    """Append its words, and return its layout: plain values, which are quicker to hash than numba's types."""
    if isinstance(value, np.ndarray):
        words += (0, 0, value.size, value.itemsize, value.ctypes.data, *value.shape, *value.strides)
        flags = value.flags
        order = "C" if flags.c_contiguous else "F" if flags.f_contiguous else "A"
        return np.ndarray, (value.dtype, value.ndim, order, flags.writeable)
    if isinstance(value, tuple):
        return type(value), tuple([_lay_out(member, words) for member in value])
    if isinstance(value, float):
        words.append(int(np.float64(value).view(np.int64)))
        return float, ()
    words.append(int(value))
    return bool if isinstance(value, bool | np.bool_) else int, ()


@cache
def _type_of(kind: type, parts: tuple[Any, ...]) -> Any:
    """`numba.typeof` would take longer than many a replay."""
    if kind is np.ndarray:
        dtype, ndim, order, writeable = parts
        return types.Array(numba.from_dtype(dtype), ndim, order, readonly=not writeable)
    if issubclass(kind, tuple):
        return PackedType(kind, tuple(_type_of(*member) for member in parts))
    return {float: types.float64, bool: types.boolean, int: types.int64}[kind]


@register_model(PackedType)
class _Pointer(models.PrimitiveModel):
    def __init__(self, manager: Any, own: PackedType) -> None:
        super().__init__(manager, own, _WORD.as_pointer())


@unbox(PackedType)
def _unbox(_: PackedType, instance: Any, call: Any) -> Any:
    address = call.pyapi.object_getattr_string(instance, "address")
    pointer = call.builder.inttoptr(call.pyapi.long_as_longlong(address), _WORD.as_pointer())
    call.pyapi.decref(address)
    return NativeValue(pointer)


@infer_getattr
class _Fields(AttributeTemplate):
    key = PackedType

    def generic_resolve(self, own: PackedType, name: str) -> Any:  # type: ignore[override]
        return own.field(name)[0] if name in own.instance_class._fields else None


@lower_getattr_generic(PackedType)
def _load_field(context: Any, builder: Any, own: PackedType, pointer: Any, name: str) -> Any:
    member, offset = own.field(name)
    start = builder.gep(pointer, [_WORD(offset)], inbounds=True)
    if isinstance(member, PackedType):
        return start
    stored = _WORD if member == types.boolean else context.get_value_type(member)
    value = builder.load(builder.bitcast(start, stored.as_pointer()))
    value.set_metadata("invariant.load", builder.module.add_metadata([]))  # so that it can leave a loop
    return builder.icmp_signed("!=", value, _WORD(0)) if member == types.boolean else value
