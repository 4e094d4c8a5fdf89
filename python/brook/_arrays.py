"""From what a caller passes to NumPy arrays."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from ._elements import Array, Dtype

_DLPACK_HOST_MEMORY = (1, 3)
NUMBERS = (bool, int, float, np.bool_, np.integer, np.floating)


def is_untyped(value: object) -> bool:
    """Numbers and sequences of them take the type of their parameter."""
    return isinstance(value, (*NUMBERS, list, tuple, range))


def address_of(array: Array) -> int:
    return array.ctypes.data


def host_array(value: Any, what: str) -> Array:
    """Shares the value's memory, if it has any. Otherwise the array is read-only."""
    if isinstance(value, np.ndarray):
        if hasattr(value, "mask"):
            raise TypeError(f"{what} is a masked array; pass its .filled(value) or its .data")
        return np.asarray(value)
    if isinstance(value, np.generic):
        return _read_only(np.asarray(value))
    try:
        buffer = memoryview(value)
    except (TypeError, BufferError):
        pass
    else:
        return np.asarray(buffer)
    if hasattr(value, "__dlpack__"):
        return _through_dlpack(value, what)
    if hasattr(value, "__array_interface__"):
        return np.asarray(value)
    if hasattr(value, "__array__") or is_untyped(value):
        return _read_only(np.asarray(value))
    raise TypeError(f"{what} must be an array or a stream, not {type(value).__name__}")


def _read_only(array: Array) -> Array:
    view = array.view()
    view.flags.writeable = False
    return view


def _through_dlpack(value: Any, what: str) -> Array:
    if value.__dlpack_device__()[0] not in _DLPACK_HOST_MEMORY:
        raise TypeError(f"{what} lies on another library's device; bring it to the host first")
    array: Array = np.from_dlpack(value)
    # Before its version 1, DLPack could not say that memory may be written.
    if not array.flags.writeable and hasattr(value, "__array__"):
        other: Array = np.asarray(value)
        if address_of(other) == address_of(array):
            return other
    return array


def converted(value: Any, dtype: Dtype, what: str) -> Array:
    """Numbers as that dtype. Floats may round, but nothing else is lost."""
    if dtype.names is not None:
        return _as_struct(value, dtype, what)
    try:
        given = np.asarray(value)
    except ValueError as error:
        raise TypeError(f"{what} is no array of numbers: {error}") from None
    kind = given.dtype.kind
    # NumPy makes objects or floats of integers that no one type of its own holds.
    if kind in "Of" and not isinstance(value, (np.ndarray, *NUMBERS[2:])):
        exact = np.asarray(value, dtype=object)
        if all(isinstance(item, (int, np.integer)) for item in exact.flat):
            given, kind = exact, "i"
    if kind not in ("biuf" if dtype.kind == "f" else "biu"):
        found = type(value).__name__ if given.ndim == 0 else f"values of {given.dtype}"
        advice = "; round it with int()" if kind == "f" and given.ndim == 0 else ""
        raise TypeError(f"{what} takes {dtype}, not {found}{advice}")
    if dtype.kind in "iu" and given.size:
        limits = np.iinfo(dtype)
        for extreme in int(given.min()), int(given.max()):
            if not limits.min <= extreme <= limits.max:
                raise OverflowError(f"{what} takes {dtype}, which cannot hold {extreme}")
    with np.errstate(over="ignore"):
        return given.astype(dtype)


def _as_struct(value: Any, dtype: Dtype, what: str) -> Array:
    if isinstance(value, list):
        items = [_as_struct(item, dtype, what) for item in value]
        return np.stack(items).astype(dtype) if items else np.zeros(0, dtype)
    names = dtype.names or ()
    is_record = isinstance(value, (np.void, np.ndarray)) and value.dtype.names == names
    if is_record or (isinstance(value, dict) and set(value) == set(names)):
        value = tuple(value[name] for name in names)
    if isinstance(value, tuple) and not value:
        return np.zeros((), dtype)
    if not isinstance(value, tuple) or len(value) != len(names):
        raise TypeError(f"{what} takes a struct: a record, tuple or dict of {', '.join(names)}")
    record = np.zeros((), dtype)
    for name, field in zip(names, value):
        part = converted(field, dtype[name].base, f"the field '{name}' of {what}")
        if part.shape not in ((), dtype[name].shape):
            raise TypeError(f"the field '{name}' of {what} has the shape {dtype[name].shape}")
        record[name] = part
    return record
