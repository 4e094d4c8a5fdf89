"""The shape of a launch, by NumPy's rules and not by Brook's resizing."""

from __future__ import annotations

from typing import NamedTuple

from ._code import Parameter
from ._elements import Shape
from ._errors import ShapeError
from ._native import Role
from ._stream import broadcast

Shapes = dict[Parameter, Shape]


class Domain(NamedTuple):
    start: Shape
    shape: Shape

    @property
    def end(self) -> Shape:
        return tuple(a + b for a, b in zip(self.start, self.shape))


def _listed(shapes: Shapes) -> str:
    return ", ".join(f"'{parameter.name}' {shape}" for parameter, shape in shapes.items())


def _with_role(shapes: Shapes, role: Role) -> Shapes:
    return {parameter: shape for parameter, shape in shapes.items() if parameter.role == role}


def _common(inputs: Shapes) -> Shape:
    shape = broadcast(list(inputs.values()))
    if shape is None:
        raise ShapeError(f"the shapes of the inputs do not broadcast: {_listed(inputs)}")
    return shape


def check_reduction(shapes: Shapes) -> None:
    whole = _common(_with_role(shapes, Role.INPUT))
    for parameter, shape in _with_role(shapes, Role.REDUCE).items():
        is_rows = len(whole) == 2 and shape == whole[:1]
        pairs = zip(reversed((1,) * len(shape) + whole), reversed(shape))
        if not is_rows and not all(part and extent % part == 0 for extent, part in pairs):
            raise ShapeError(
                f"each extent of the result '{parameter.name}' {shape} must divide that of the "
                f"inputs, {whole}"
            )


def plan_map(
    shapes: Shapes, missing: list[Parameter], asked: Domain | None
) -> tuple[Shape, Domain | None]:
    """Gives the shape of the outputs, and the domain unless the runtime would find it itself."""
    inputs, outputs = _with_role(shapes, Role.INPUT), _with_role(shapes, Role.OUTPUT)
    shape = _common(inputs)
    if outputs:
        common, shape = shape, next(iter(outputs.values()))
        if any(other != shape for other in outputs.values()):
            raise ShapeError(f"the outputs must have one shape: {_listed(outputs)}")
        if broadcast([common, shape]) != shape:
            raise ShapeError(f"{_listed(inputs)} cannot be broadcast to {_listed(outputs)}")
    elif asked and shape == ():
        shape = asked.end
    elif missing and not inputs:
        name = missing[0].name
        if missing[0].role == Role.OUTPUT or not _with_role(shapes, Role.SCATTER):
            how = f"{name}=brook.Stream(shape, np.{missing[0].element.dtype})"
            raise TypeError(
                f"no input gives the shape of '{name}', so pass it"
                + (f", as in {how}" if missing[0].is_number else "")
            )
    # Without an output, the runtime takes the shape of the first input.
    has_output = bool(outputs) or any(each.role == Role.OUTPUT for each in missing)
    is_implied = has_output or next(iter(inputs.values()), shape) == shape
    if asked is None:
        return shape, None if is_implied else Domain((0,) * len(shape), shape)
    if len(asked.shape) != len(shape) or any(a > b for a, b in zip(asked.end, shape)):
        raise ShapeError(f"the domain ends at {asked.end}, which is not within {shape}")
    if not is_implied and asked.end != shape:
        raise ShapeError(
            f"with a domain and no output, the first input must have the shape {shape}"
        )
    return shape, asked
