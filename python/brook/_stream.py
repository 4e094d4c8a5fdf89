from __future__ import annotations

import math
import operator
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ._arrays import address_of, converted, host_array, is_untyped
from ._elements import Element, Shape, canonical, element_of, require_canonical, split_axes
from ._errors import ShapeError
from ._layout import Layout, dense_strides
from ._memory import Form, Memory, copy_items, current_form, form_for, views_lock
from ._native import MAX_RANK, Handle, check, lib, new_handle, words

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from ._elements import Array, Dtype

_MOST_BYTES = 1 << 62
# NumPy 1 has no more.
_MOST_AXES = 32


def as_shape(shape: int | Sequence[int]) -> Shape:
    extents: Any = shape if np.iterable(shape) else [shape]
    return tuple(map(operator.index, extents))


class Stream:
    """An array on the device. `Stream(shape, dtype)` holds zeros.

    Indices give views that share its elements, as in NumPy. `numpy()` copies it to the host.
    """

    __slots__ = ("_memory", "_layout", "_dtype", "_key", "__weakref__")
    _memory: Memory
    _layout: Layout
    _dtype: Dtype
    _key: str | None
    """Its dtype and shape, if it is all of its memory in order."""

    def __init__(self, shape: int | Sequence[int], dtype: DTypeLike = np.float32) -> None:
        base, tail = split_axes(np.dtype(dtype))
        element, extents = element_of(require_canonical(base)), as_shape(shape) + tail
        if min(extents, default=0) < 0:
            raise ShapeError(f"the shape {extents} has a negative extent")
        if (
            len(extents) > _MOST_AXES
            or math.prod(filter(None, extents)) > _MOST_BYTES // element.size
        ):
            raise ShapeError(f"the shape {extents} is too large")
        self._become(Blueprint(element, extents).make()[0])

    def _become(self, other: Stream) -> None:
        self._memory, self._layout = other._memory, other._layout
        self._dtype, self._key = other._dtype, other._key

    def _view(self, layout: Layout, dtype: Dtype) -> Stream:
        view = object.__new__(Stream)
        view._memory, view._layout, view._dtype = self._memory, layout, dtype
        is_whole = view.nbytes == self._memory.size and layout.is_dense(dtype.itemsize)
        view._key = _key_of(dtype, layout.shape) if is_whole else None
        return view

    @property
    def shape(self) -> tuple[int, ...]:
        return self._layout.shape

    @property
    def dtype(self) -> Dtype:
        return self._dtype

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self.size * self._dtype.itemsize

    @property
    def T(self) -> Stream:
        """A view with the axes reversed."""
        offset, shape, strides = self._layout
        return self._view(Layout(offset, shape[::-1], strides[::-1]), self._dtype)

    def _direct_handle(self) -> Handle | None:
        """One with just its bytes in their order, if that needs no recasting."""
        (element, whole), handle = self._memory.current
        if self._key is not None:
            return handle
        if element.dtype != self._dtype or element.shape_within(self.shape) is None:
            return None
        layout = self._layout.in_elements(element.tail, self._dtype.itemsize)
        box = layout and layout.box_in(whole)
        return (
            new_handle(lib.brook_stream_view, handle, *map(words, box), MAX_RANK) if box else None
        )

    def numpy(self) -> Array:
        """A copy on the host, after all the kernels that write it."""
        array = np.empty(self.shape, self._dtype)
        if array.size:
            handle = self._direct_handle() or self.copy()._memory.current[1]
            check(lib.brook_stream_store(handle, address_of(array), array.nbytes))
        return array

    def copy(self) -> Stream:
        """A new stream with the same values."""
        if self._key is None:
            copy = Stream(self.shape, self._dtype)
            copy._assign(self)
            return copy
        form, handle = self._memory.current
        copy = self._view(self._layout, self._dtype)
        copy._memory = Memory(form, form.create())
        check(lib.brook_stream_copy(copy._memory.current[1], handle))
        return copy

    def astype(self, dtype: DTypeLike) -> Stream:
        """A copy of another dtype. It is converted on the host; a kernel would be faster."""
        return asstream(self.numpy().astype(dtype))

    def reshape(self, *shape: Any) -> Stream:
        """The same items in another shape: a view if they are adjacent, or else a copy."""
        wanted = as_shape(shape[0] if len(shape) == 1 else shape)
        try:
            wanted = np.broadcast_to(False, self.shape).reshape(wanted).shape
        except ValueError:
            raise ShapeError(f"a stream of the shape {self.shape} cannot become {wanted}") from None
        itemsize = self._dtype.itemsize
        source = self if self._layout.is_dense(itemsize) else self.copy()
        layout = Layout(source._layout.offset, wanted, dense_strides(wanted, itemsize))
        return source._view(layout, self._dtype)

    def fill(self, value: Any) -> None:
        """Gives every item one value, on the device."""
        self[...] = value

    def _part(self, index: Any) -> Stream:
        if not isinstance(index, str):
            parts = index if isinstance(index, tuple) else (index,)
            return self._view(self._layout.indexed(parts), self._dtype)
        fields = self._dtype.fields
        if fields is None or index not in fields:
            raise KeyError(f"a stream of {self._dtype} has no field '{index}'")
        base, axes = split_axes(self._dtype[index])
        offset, shape, strides = self._layout
        offset += fields[index][1]
        strides += dense_strides(axes, base.itemsize)
        return self._view(Layout(offset, shape + axes, strides), base)

    def __getitem__(self, index: Any) -> Any:
        """A view, by slices or by a field's name. An integer for every axis gives the value."""
        part = self._part(index)
        parts = index if isinstance(index, tuple) else (index,)
        is_value = part.ndim == 0 and not any(p is Ellipsis or isinstance(p, str) for p in parts)
        return part.numpy()[()] if is_value else part

    def __setitem__(self, index: Any, value: Any) -> None:
        part = self._part(index)
        if is_untyped(value) or isinstance(value, dict):
            value = converted(value, part._dtype, "the stream")
        elif not isinstance(value, Stream):
            value = host_array(value, "the value")
        if canonical(value.dtype) is None or canonical(value.dtype) != part._dtype:
            raise TypeError(
                f"the value has dtype {value.dtype}, but the stream has {part._dtype}; "
                "write value.astype(stream.dtype)"
            )
        if broadcast([value.shape, part.shape]) != part.shape:
            raise ShapeError(f"a value of the shape {value.shape} cannot fill {part.shape}")
        if part.size:
            with views_lock:
                part._assign(value) if isinstance(value, Stream) else part._upload(value)

    def _assign(self, source: Stream) -> None:
        at = source._layout.broadcast_to(self.shape)
        copy_items(self._memory, self._layout, source._memory, at, self._dtype.itemsize)

    def _upload(self, value: Array) -> None:
        handle = self._direct_handle()
        array = np.asarray(value, self._dtype, order="C")
        element = self._memory.current[0].element
        if handle and array.size == self.size:
            check(lib.brook_stream_load(handle, address_of(array), array.nbytes))
        elif handle and array.size == 1 and element.size % array.nbytes == 0:
            pattern = array.tobytes() * (element.size // array.nbytes)
            check(lib.brook_stream_fill(handle, pattern, len(pattern)))
        else:
            self._assign(asstream(array))

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a stream with no axis has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.numpy())

    def __bool__(self) -> bool:
        return bool(self.numpy())

    def __int__(self) -> int:
        return int(self.numpy().item())

    def __float__(self) -> float:
        return float(self.numpy().item())

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("a stream lies on its device, so an array of it is always a copy")
        return np.asarray(self.numpy(), dtype)

    def __dlpack__(self, *, copy: bool | None = None, **options: Any) -> Any:
        if copy is False:
            raise BufferError("a stream lies on its device, so DLPack always gets a copy")
        return self.numpy().__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return np.empty(0).__dlpack_device__()

    def __reduce__(self) -> tuple[Any, ...]:
        return asstream, (self.numpy(),)

    def __repr__(self) -> str:
        return f"brook.Stream({self.shape}, {self._dtype})"


def _key_of(dtype: Dtype, shape: Shape) -> str:
    # A string remembers its hash.
    return f"{element_of(dtype).serial}{shape}"


class Blueprint:
    """Makes streams of some elements in one shape."""

    def __init__(self, element: Element, shape: Shape, form: Form | None = None) -> None:
        self._form = form or form_for(element, shape)
        self._arguments = element.native, len(self._form.shape), words(self._form.shape)
        shape += element.tail
        self._dtype = element.dtype
        self._layout = Layout(0, shape, dense_strides(shape, element.dtype.itemsize))
        self._key = _key_of(element.dtype, shape)

    def make(self, handle: Handle | None = None) -> tuple[Stream, Handle]:
        handle = handle or new_handle(lib.brook_stream_create, *self._arguments)
        stream = object.__new__(Stream)
        stream._memory = Memory(self._form, handle)
        stream._layout, stream._dtype, stream._key = self._layout, self._dtype, self._key
        return stream, handle


def resized(element: Element, handle: Handle) -> Stream:
    """Takes over a stream whose shape the runtime has chosen."""
    return Blueprint(element, current_form(element, handle).shape).make(handle)[0]


def broadcast(shapes: Sequence[Shape]) -> Shape | None:
    """By NumPy's rules; None if they do not allow it."""
    try:
        return np.broadcast_shapes(*shapes)
    except ValueError:
        return None


def asstream(value: Any, dtype: DTypeLike | None = None) -> Stream:
    """Copies an array to the device. A stream is returned as it is."""
    if isinstance(value, Stream):
        return value if dtype is None or value.dtype == dtype else value.astype(dtype)
    if dtype is not None and is_untyped(value):
        value = converted(value, require_canonical(dtype), "the stream")
    array = host_array(value, "the value")
    stream = Stream(array.shape, array.dtype if dtype is None else dtype)
    if stream.size:
        stream._upload(array)
    return stream
