"""numpy's arrays, which cross as copies that are kept in step with their originals."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from importlib import import_module
from math import prod
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from .values import other

if TYPE_CHECKING:
    from .values import Decoder, Encoder

# In bytes. A larger array is a handle, as a few of them would not fit in a message.
LARGEST = 2 << 20
# Numbers, text and times. Bytes from the other side must never be taken for pointers.
_PLAIN_TYPE = r"[<>|][biufcUSmM]\d+(\[\w+\])?"


class Memory:
    """An array as `sharing` sees it: a container whose one item is the array's bytes."""

    def __init__(self, array: Any) -> None:
        self.array = array
        self._bytes = b""
        # An array cannot refer to this, and `sharing` forgets what nothing else refers to.
        self._holder = self

    def __iter__(self) -> Iterator[bytes]:
        if (now := self.array.tobytes()) != self._bytes:
            self._bytes = now
        yield self._bytes

    def __len__(self) -> int:
        return int(self.array.size)

    def clear(self) -> None:
        """`extend` overwrites all of it."""

    def extend(self, items: list[bytes]) -> None:
        (data,), array = items, self.array
        if data != array.tobytes():
            array[...] = sys.modules["numpy"].frombuffer(data, array.dtype).reshape(array.shape)


def is_copied(value: Any) -> bool:
    if type(value) is not getattr(sys.modules.get("numpy"), "ndarray", None):
        return type(value) is Memory
    return value.nbytes <= LARGEST and bool(re.fullmatch(_PLAIN_TYPE, value.dtype.str))


class Arrays:
    def __init__(self) -> None:
        self._by_array: WeakValueDictionary[int, Memory] = WeakValueDictionary()
        # By the array that owns some bytes, the one that a further view of them is a part of.
        self._by_owner: WeakValueDictionary[int, Memory] = WeakValueDictionary()

    def encode(self, encoder: Encoder, value: Any, depth: int) -> Any:
        array = value.array if type(value) is Memory else value
        memory = self._by_array.get(id(array))
        shared, whole = encoder.peer.sharing.by_identity, self._by_owner.get(_owner(array))
        view = None
        if id(memory) not in shared and whole is not None and id(whole) in shared:
            view = _place_in(whole.array, array)
        memory = Memory(array) if memory is None else memory
        self._keep(memory, shared)
        parts = [array.dtype.str, *encoder.each((array.shape, view), depth)]
        return other("array", "<ndarray>", [*parts, encoder.container(memory, depth + 1)])

    def decode(self, decoder: Decoder, parts: list[Any]) -> Any:
        try:
            numpy = import_module("numpy")
        except ImportError as error:
            raise ValueError(error) from None
        dtype, *layout, items = parts
        shape, view = decoder.each(layout)
        if not re.fullmatch(_PLAIN_TYPE, dtype):
            raise ValueError(f"no array of {dtype} crosses")
        if prod(map(int, shape)) * max(numpy.dtype(dtype).itemsize, 1) > LARGEST:
            raise ValueError("the array is too large")
        if view and is_copied(view[0]) and view[0].flags.c_contiguous:
            array = numpy.ndarray(shape, dtype, *view)
        else:
            array = numpy.zeros(shape, dtype)
        is_repeat = type(items) is dict
        memory = decoder.value(items) if is_repeat else decoder.container(Memory(array), items)
        self._keep(memory, decoder.peer.sharing.by_identity)
        return memory.array

    def _keep(self, memory: Memory, shared: dict[int, Any]) -> None:
        self._by_array[id(memory.array)] = memory
        if id(self._by_owner.get(_owner(memory.array))) not in shared:
            self._by_owner[_owner(memory.array)] = memory


def _owner(array: Any) -> int:
    return id(array if array.base is None else array.base)


def _place_in(whole: Any, part: Any) -> tuple[Any, int, tuple[int, ...]] | None:
    """The buffer, offset and strides that make one array a view of another, if it is one."""
    offset = part.__array_interface__["data"][0] - whole.__array_interface__["data"][0]
    reaches = [step * (count - 1) for step, count in zip(part.strides, part.shape)]
    first = offset + sum(min(reach, 0) for reach in reaches)
    end = offset + sum(max(reach, 0) for reach in reaches) + part.itemsize
    is_inside = whole.flags.c_contiguous and part.size and 0 <= first and end <= whole.nbytes
    return (whole, offset, part.strides) if is_inside else None
