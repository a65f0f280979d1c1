"""Handing a model's arrays to a kernel as one address. Converting each at every call costs more than the call."""

import struct
from typing import Any, cast

import numba
import numpy as np
from numba import types
from numba.core.datamodel.models import TupleModel
from numba.extending import NativeValue, register_model, typeof_impl, unbox

_types: dict[object, Any] = {}


def pinned[Fields: tuple[Any, ...]](fields: Fields) -> Fields:
    """A named tuple of arrays, numbers and tuples, for kernels alone to read. They must not return its arrays."""
    return cast(Fields, _Pinned(fields))


class _Pinned:
    def __init__(self, fields: tuple[Any, ...]) -> None:
        self._kept, self.layout = fields, _layout(fields)
        kind = _kind(fields)
        self._numba_type_ = _types.get(kind) or _types.setdefault(kind, _PinnedTuple(fields))

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy works out its own addresses."""
        return _Pinned, (self._kept,)


def _kind(value: Any) -> object:
    """All that decides the Numba type of `value`, which is slow to work out."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.ndim, value.flags.num
    return (type(value), *map(_kind, value)) if isinstance(value, tuple) else type(value)


def _layout(value: Any) -> bytes:
    """`value` as compiled code holds it. An array has no owner there, so nothing counts references to it."""
    if isinstance(value, tuple):
        return b"".join(map(_layout, value))
    if isinstance(value, np.ndarray):
        header = 0, 0, value.size, value.itemsize, value.ctypes.data
        return struct.pack(f"PPnnP{2 * value.ndim}n", *header, *value.shape, *value.strides)
    return struct.pack("P", 0) if value is None else struct.pack({int: "q", float: "d"}[type(value)], value)


class _PinnedTuple(types.NamedTuple):  # type: ignore[misc]
    def __init__(self, fields: tuple[Any, ...]) -> None:
        super().__init__([numba.typeof(each) for each in fields], type(fields))
        self.name: str = f"pinned {self.name}"


def _unbox(kind: Any, holder: Any, c: Any) -> Any:
    layout = c.pyapi.object_getattr_string(holder, "layout")
    address = c.builder.bitcast(c.pyapi.bytes_as_string(layout), c.context.get_value_type(kind).as_pointer())
    fields = c.builder.load(address)
    c.pyapi.decref(layout)
    return NativeValue(fields)


register_model(_PinnedTuple)(TupleModel)
typeof_impl.register(_Pinned, lambda holder, _: holder._numba_type_)
unbox(_PinnedTuple)(_unbox)
