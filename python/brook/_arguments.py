"""Whether a value suits a parameter, and what to write if it does not."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ._arrays import NUMBERS, converted, host_array, is_untyped
from ._code import Parameter
from ._elements import Element, Shape, canonical
from ._errors import ShapeError
from ._native import MAX_RANK, Role
from ._stream import Stream

if TYPE_CHECKING:
    from ._elements import Array, Dtype


class WrongDtype(TypeError):
    """It lets a template's message say which instance is missing."""

    parameter: Parameter
    found: Dtype


def _spelling(parameter: Parameter) -> str:
    dtype = parameter.element.dtype
    if dtype.names is not None:
        name = parameter.type_name
        return f"module.{name}" if name.isidentifier() else f"module[{name!r}]"
    return "bool" if dtype.kind == "b" else f"np.{dtype}"


def _require_dtype(parameter: Parameter, found: Dtype, what: str) -> None:
    plain, wanted = canonical(found), parameter.element.dtype
    if plain is not None and plain == wanted:
        return
    advice = (
        f"make it with dtype={_spelling(parameter)}"
        if parameter.is_result or (wanted.names is None) != (found.names is None)
        else f"write {parameter.name}.astype({_spelling(parameter)})"
    )
    error = WrongDtype(
        f"{what} has dtype {found}, but its parameter's {parameter.type_name} is {wanted}; {advice}"
    )
    error.parameter, error.found = parameter, found
    raise error


def as_result(value: Any, what: str) -> Stream | Array:
    if isinstance(value, Stream):
        return value
    if is_untyped(value):
        raise TypeError(
            f"{what} is written, so it must be an array or a stream, not {type(value).__name__}"
        )
    array = host_array(value, what)
    if not array.flags.writeable:
        raise TypeError(f"{what} is written, but it is read-only; pass a copy")
    return array


def as_elements(parameter: Parameter, value: Any, what: str) -> Stream | Array:
    """For any parameter but a constant."""
    given: Stream | Array
    if parameter.is_result:
        given = as_result(value, what)
    elif is_untyped(value):
        given = converted(value, parameter.element.dtype, what)
        if given.ndim == 0 and parameter.role == Role.INPUT:
            given = np.broadcast_to(given, parameter.element.tail)
    else:
        given = value if isinstance(value, Stream) else host_array(value, what)
    _require_dtype(parameter, given.dtype, what)
    if parameter.role == Role.VOUT and not (isinstance(given, Stream) and given._key):
        raise TypeError(f"{what} is a vout, which resizes it; leave it out, or pass a whole Stream")
    return given


def shape_in_elements(parameter: Parameter, value: Stream | Array, what: str) -> Shape:
    shape = parameter.element.shape_within(value.shape)
    has = f"{what} has the shape {value.shape}"
    if shape is None:
        (width,) = parameter.element.tail
        raise ShapeError(f"{has}, but a {parameter.type_name} is a last axis of {width}")
    if len(shape) > MAX_RANK:
        raise ShapeError(f"{has}, but a kernel takes at most {MAX_RANK} axes; reshape it")
    if parameter.role in (Role.GATHER, Role.SCATTER) and len(shape) != parameter.rank:
        raise ShapeError(
            f"{has}, but the kernel reads it as {parameter.type_name} "
            f"{parameter.name}{'[]' * parameter.rank}; reshape it"
        )
    if parameter.extents and shape != parameter.extents and not isinstance(value, Stream):
        raise ShapeError(f"{has}, but the kernel declares {parameter.extents}")
    return shape


def as_constant(element: Element, value: Any, what: str) -> Array:
    """One element. A number stands for every component."""
    if isinstance(value, Stream):
        raise TypeError(f"{what} is a constant, so it cannot be a stream; pass its .numpy()")
    if not is_untyped(value) and not isinstance(value, (dict, np.generic)):
        try:
            value = host_array(value, what)
        except TypeError:
            raise TypeError(f"{what} takes {element.dtype}, not {type(value).__name__}") from None
    if isinstance(value, np.ndarray) and value.dtype.names and value.ndim:
        raise ShapeError(f"{what} is one element, but has the shape {value.shape}")
    constant = converted(value, element.dtype, what)
    if constant.shape not in ((), element.tail):
        wanted = f"{element.tail[0]} numbers" if element.tail else "one value"
        raise ShapeError(f"{what} takes {wanted}, but has the shape {constant.shape}")
    return np.broadcast_to(constant, element.tail)


def conversion_cost(parameter: Parameter, value: Any) -> int:
    """Chooses among instances that no array tells apart. The nearest to NumPy's choice wins."""
    if not isinstance(value, (*NUMBERS, list, tuple, range, np.ndarray)):
        return 0
    wanted = parameter.element.dtype
    if wanted.names is not None:
        return 0
    natural = np.asarray(value).dtype
    if natural.kind == wanted.kind:
        return int(natural != wanted)
    return 2 if natural.itemsize <= wanted.itemsize else 3
