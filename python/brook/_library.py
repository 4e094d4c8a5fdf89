"""Totals, scans, compaction, sort, folds by key and search."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _native
from ._arguments import as_constant, as_result
from ._arrays import address_of, converted, host_array, is_untyped
from ._code import Instance, own_kernels
from ._elements import Element, Shape, builtin_name, element_of, require_canonical
from ._errors import ShapeError
from ._kernel import Kernel
from ._memory import Form, form_for
from ._native import MAX_RANK, check, lib
from ._operands import Operand, passing
from ._stream import Blueprint, Stream, as_shape, resized

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from ._elements import Array, Dtype

    Values = Stream | Array

_SUM, _MINIMUM, _MAXIMUM, _ARGMAX = range(4)


def _values(value: Any, what: str) -> Values:
    return value if isinstance(value, Stream) else host_array(value, what)


def _element(values: Values, tail: Shape = ()) -> Element:
    return element_of(require_canonical(values.dtype), tail)


def _scalars(value: Any, what: str) -> Operand:
    values = _values(value, what)
    if values.dtype.names is not None:
        raise TypeError(f"{what} must be numbers, not structs; pass one field")
    return Operand(values, _element(values))


def _beside(keys: Operand, value: Any) -> Operand:
    """Values, whose axes after those of the keys belong to each element."""
    values = _values(value, "the values")
    rank = len(keys.shape)
    if values.shape[:rank] != keys.shape or 0 in values.shape[rank:]:
        raise ShapeError(f"the values {values.shape} must have one item for each of {keys.shape}")
    return Operand(values, _element(values, values.shape[rank:]))


def _result(out: Any, element: Element, shape: Shape) -> tuple[Any, Operand]:
    """What to return, and its operand."""
    if out is None:
        out = Blueprint(element, shape).make()[0]
    values = as_result(out, "out")
    if require_canonical(values.dtype) != element.dtype:
        raise TypeError(f"out has dtype {values.dtype}; make it with dtype={element.dtype}")
    if values.shape != shape + element.tail:
        raise ShapeError(f"out has the shape {values.shape}, not {shape + element.tail}")
    return out, Operand(values, element, reads=False, writes=True)


def _operation(op: Any, values: Values, tail: Shape | None = None) -> Instance:
    """The instance of a reduce kernel for the values. If both would do, scalars beat vectors."""
    dtype = require_canonical(values.dtype)
    if not isinstance(op, Kernel):
        raise TypeError(f"op must be a reduce kernel of a module, not {type(op).__name__}")
    elements = {instance: instance.parameters[0].element for instance in op._candidates}
    fitting = [
        instance
        for instance, element in elements.items()
        if element.dtype == dtype
        and element.shape_within(values.shape) is not None
        and tail in (None, element.tail)
    ]
    if not fitting:
        types = ", ".join(instance.parameters[0].type_name for instance in elements)
        raise TypeError(
            f"{op.__name__} takes {types}, but the values have dtype {dtype} and the shape "
            f"{values.shape}; convert them with astype()"
        )
    return min(fitting, key=lambda instance: len(elements[instance].tail))


def _call(operation: Instance | None, function: Any, *arguments: object) -> None:
    if operation:
        operation.code.call(function, *arguments)
    else:
        check(function(*arguments))


def _total(kind: int, source: Operand, dtype: Dtype, axis: Any, keepdims: bool) -> Any:
    element, shape = element_of(dtype), source.shape
    if axis is None and not keepdims:
        value = np.zeros((), dtype)
        result = _native.Result(None, address_of(value))
        with passing([source]) as (handle,):
            check(lib.brook_total(kind, handle, element.native, ctypes.byref(result)))
        return value[()]
    axes = _axes(axis, len(shape))
    kept = tuple(1 if i in axes else extent for i, extent in enumerate(shape))
    left = kept if keepdims else tuple(e for i, e in enumerate(shape) if i not in axes)
    totals, target = Blueprint(element, left, form_for(element, kept)).make()
    if math.prod(kept):
        with passing([source]) as (handle,):
            check(lib.brook_total(kind, handle, None, ctypes.byref(_native.Result(target, None))))
    return totals


def _axes(axis: int | Sequence[int] | None, rank: int) -> set[int]:
    if axis is None:
        return set(range(rank))
    axes = as_shape(axis)
    if rank > MAX_RANK:
        raise ShapeError(f"a total along an axis takes at most {MAX_RANK} axes; reshape the input")
    if any(not -rank <= each < rank for each in axes) or len({a % rank for a in axes}) < len(axes):
        raise ShapeError(f"axis={axis} does not suit an input with {rank} axes")
    return {each % rank for each in axes}


def sum(
    x: Any,
    axis: int | Sequence[int] | None = None,
    dtype: DTypeLike | None = None,
    *,
    keepdims: bool = False,
) -> Any:
    """A scalar, or with an axis a stream. Integers are added in 64 bits, as in NumPy."""
    source = _scalars(x, "the elements")
    own = source.element.dtype
    usual = {"b": np.int64, "i": np.int64, "u": np.uint64}.get(own.kind, own)
    return _total(
        _SUM, source, require_canonical(usual if dtype is None else dtype), axis, keepdims
    )


def minimum(x: Any, axis: int | Sequence[int] | None = None, *, keepdims: bool = False) -> Any:
    """The least, as NumPy's min: a scalar, or with an axis a stream."""
    source = _scalars(x, "the elements")
    return _total(_MINIMUM, source, source.element.dtype, axis, keepdims)


def maximum(x: Any, axis: int | Sequence[int] | None = None, *, keepdims: bool = False) -> Any:
    """The largest, as NumPy's max: a scalar, or with an axis a stream."""
    source = _scalars(x, "the elements")
    return _total(_MAXIMUM, source, source.element.dtype, axis, keepdims)


def argmax(x: Any, axis: int | None = None, *, keepdims: bool = False) -> Any:
    """The index of the first largest: a scalar, or with an axis a stream."""
    return _total(_ARGMAX, _scalars(x, "the elements"), np.dtype(np.int64), axis, keepdims)


def _scan(x: Any, op: Kernel | None, first: Any, out: Any) -> Any:
    values = _values(x, "the input")
    if op is None:
        name = builtin_name(require_canonical(values.dtype))
        if name in (None, "bool"):
            raise TypeError(f"{values.dtype} has no sum of its own type; convert it, or pass op")
        operation = own_kernels()[f"add_{name}"]
    else:
        operation = _operation(op, values)
    source = Operand(values, operation.parameters[0].element)
    start = None if first is None else as_constant(source.element, first, "first").tobytes()
    out, target = _result(out, source.element, source.shape)
    with passing([source, target]) as handles:
        _call(operation, lib.brook_scan, *handles, operation.address, start)
    return out


def inclusive_scan(x: Any, op: Kernel | None = None, *, out: Any = None) -> Any:
    """Item i folds x[0] to x[i] in row-major order, with a reduce kernel or else by adding."""
    return _scan(x, op, None, out)


def exclusive_scan(x: Any, op: Kernel | None = None, first: Any = None, *, out: Any = None) -> Any:
    """Item i folds `first` and then x[0] to x[i - 1]. Without `op`, it adds from 0."""
    if first is None and op is not None:
        raise TypeError("an exclusive scan with an op needs its first value")
    return _scan(x, op, 0 if first is None else first, out)


def compact(values: Any, flags: Any) -> Stream:
    """The values whose flag is not zero, in order, as `values[flags != 0]`."""
    marks = _scalars(flags, "the flags")
    source = _beside(marks, values)
    kept = Form(source.element, (0,)).create()
    with passing([source, marks]) as handles:
        check(lib.brook_compact(*handles, kept))
    return resized(source.element, kept)


def sort(keys: Any, *, out: Any = None) -> Any:
    """All the keys in ascending row-major order. `out=keys` sorts in place."""
    source = _scalars(keys, "the keys")
    out, target = _result(out, source.element, source.shape)
    with passing([source, target]) as (given, ordered):
        check(lib.brook_sort(given, None, ordered, None))
    return out


def sort_by_key(keys: Any, values: Any) -> tuple[Stream, Stream]:
    """The sorted keys, and the values that went with them. Equal keys keep their order."""
    source = _scalars(keys, "the keys")
    operands = [source, _beside(source, values)]
    (ordered, first), (moved, second) = (_result(None, o.element, o.shape) for o in operands)
    with passing([*operands, first, second]) as handles:
        check(lib.brook_sort(*handles))
    return ordered, moved


def _pairs(keys: Any, values: Any, op: Kernel | None) -> tuple[Operand, Operand, Instance | None]:
    marks = _scalars(keys, "the keys")
    source = _beside(marks, values)
    if op is None and source.element.dtype.kind == "b":
        raise TypeError("bool has no sum of its own type; convert it, or pass op")
    return marks, source, None if op is None else _operation(op, source.value, source.element.tail)


def reduce_by_key(keys: Any, values: Any, op: Kernel | None = None) -> tuple[Stream, Stream]:
    """The key and the fold of each run of equal adjacent keys. Without `op`, it adds."""
    marks, source, operation = _pairs(keys, values, op)
    firsts, totals = (Form(each.element, (0,)).create() for each in (marks, source))
    with passing([marks, source]) as handles:
        address = operation and operation.address
        _call(operation, lib.brook_reduce_by_key, *handles, firsts, totals, address)
    return resized(marks.element, firsts), resized(source.element, totals)


def inclusive_scan_by_key(
    keys: Any, values: Any, op: Kernel | None = None, *, out: Any = None
) -> Any:
    """Item i folds the values up to values[i] in its run of equal adjacent keys."""
    marks, source, operation = _pairs(keys, values, op)
    out, target = _result(out, source.element, source.shape)
    with passing([marks, source, target]) as handles:
        _call(operation, lib.brook_scan_by_key, *handles, operation and operation.address)
    return out


def lower_bound(keys: Any, queries: Any, *, out: Any = None) -> Any:
    """For each query the number of sorted keys that come before it, as NumPy's searchsorted."""
    table = _scalars(keys, "the keys")
    dtype = table.element.dtype
    if is_untyped(queries):
        queries = converted(queries, dtype, "the queries")
    wanted = _scalars(queries, "the queries")
    if wanted.element is not table.element:
        raise TypeError(
            f"the queries have dtype {wanted.element.dtype}, but the keys have {dtype}; "
            f"write queries.astype(np.{dtype})"
        )
    indices = np.dtype(np.int64) if out is None else as_result(out, "out").dtype
    out, target = _result(out, element_of(require_canonical(indices)), wanted.shape)
    with passing([table, wanted, target]) as handles:
        check(lib.brook_lower_bound(*handles))
    return out
