"""Brook's element types as NumPy sees them: a dtype, and trailing axes."""

from __future__ import annotations

import ctypes
import functools
import itertools
import math
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _native

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    Dtype = np.dtype[Any]
    Array = np.ndarray[Any, Dtype]
Shape = tuple[int, ...]

# In the order of brook_scalar.
_NAMES = "bool char uchar short ushort int uint long ulong float double fixed shortfixed"
_CODES = "b1 i1 u1 i2 u2 i4 u4 i8 u8 f4 f8 u1 u2"
_SCALARS = [np.dtype(code) for code in _CODES.split()]
_NAME_OF = dict(zip(reversed(_SCALARS), reversed(_NAMES.split())))
_serials = itertools.count()


class Element:
    """There is one of each, so they compare by identity."""

    def __init__(self, dtype: Dtype, tail: Shape, name: str | None) -> None:
        self.dtype = dtype
        self.tail = tail
        self.size = dtype.itemsize * math.prod(tail)
        self.serial = next(_serials)
        self._struct = _native.Type(b"struct", _native.STRUCT, 1, self.size)
        self.native: int = (
            _native.lib.brook_builtin_type(name.encode())
            if name
            else ctypes.addressof(self._struct)
        )

    def shape_within(self, shape: Shape) -> Shape | None:
        """The shape in elements of an array of their scalars, if it has the trailing axes."""
        rank = len(shape) - len(self.tail)
        return shape[:rank] if rank >= 0 and shape[rank:] == self.tail else None


@functools.cache
def _interned(dtype: Dtype, tail: Shape, name: str | None) -> Element:
    return Element(dtype, tail, name)


def builtin_name(dtype: Dtype, tail: Shape = ()) -> str | None:
    name = _NAME_OF.get(dtype)
    if name and tail:
        return f"{name}{tail[0]}" if tail in ((2,), (3,), (4,)) and name != "bool" else None
    return name


def element_of(dtype: Dtype, tail: Shape = ()) -> Element:
    """Takes a canonical dtype. What is neither a scalar nor a vector is a struct to the runtime."""
    return _interned(dtype, tail, builtin_name(dtype, tail))


def described_element(native: _native.Type, known: dict[int, Element]) -> Element:
    """`known` has the types of a struct's fields, by their addresses."""
    if native.scalar != _native.STRUCT:
        tail = (native.width,) if native.width > 1 else ()
        return _interned(_SCALARS[native.scalar], tail, _native.text(native.name))
    fields = native.fields[: native.field_count]
    types = [known[ctypes.addressof(field.type.contents)] for field in fields]
    layout = {
        "names": [_native.text(field.name) for field in fields],
        "formats": [
            (element.dtype, (*field.extents[: field.rank], *element.tail))
            for field, element in zip(fields, types)
        ],
        "offsets": [field.offset for field in fields],
        "itemsize": native.size,
    }
    return element_of(np.dtype(layout, align=True))  # type: ignore[call-overload]


@functools.lru_cache(maxsize=256)
def canonical(dtype: Dtype) -> Dtype | None:
    """The dtype with the same values in the layout of C; None if kernels have no such type."""
    if dtype.names is None:
        plain = np.dtype(f"{dtype.kind}{dtype.itemsize}") if dtype.kind in "biuf" else None
        return plain if plain in _NAME_OF else None
    fields = []
    for name in dtype.names:
        inner, axes = split_axes(dtype[name])
        base = canonical(inner)
        if base is None or 0 in axes:
            return None
        fields.append((name, base, axes))
    return np.dtype(fields, align=True) if fields else None


def split_axes(dtype: Dtype) -> tuple[Dtype, Shape]:
    axes: Shape = ()
    while dtype.subdtype:
        dtype, more = dtype.subdtype
        axes += more
    return dtype, axes


def require_canonical(given: DTypeLike) -> Dtype:
    dtype = canonical(np.dtype(given))
    if dtype is None:
        raise TypeError(
            f"a stream cannot hold {np.dtype(given)}, only bool, integers, float32, float64 and "
            "structs of these; convert it, as in array.astype(np.float32)"
        )
    return dtype
