"""Where the items of a view lie. This is arithmetic alone."""

from __future__ import annotations

import math
import operator
from typing import Any, NamedTuple

from ._elements import Shape


def dense_strides(shape: Shape, size: int) -> Shape:
    strides = []
    for extent in reversed(shape):
        strides.append(size)
        size *= extent
    return tuple(reversed(strides))


class Layout(NamedTuple):
    """It counts in bytes, or else in elements."""

    offset: int
    shape: Shape
    strides: Shape

    def is_dense(self, size: int) -> bool:
        wanted = dense_strides(self.shape, size)
        axes = zip(self.shape, self.strides, wanted)
        return 0 in self.shape or all(extent == 1 or a == b for extent, a, b in axes)

    def indexed(self, parts: tuple[Any, ...]) -> Layout:
        """Follows NumPy's basic indexing."""
        used = sum(part is not None and part is not Ellipsis for part in parts)
        if used > len(self.shape):
            raise IndexError(f"{used} indices are too many for the shape {self.shape}")
        if sum(part is Ellipsis for part in parts) > 1:
            raise IndexError("an index can have only one ellipsis")
        offset, axis = self.offset, 0
        axes: list[tuple[int, int]] = []
        for part in parts:
            if part is None:
                axes.append((1, 0))
            elif part is Ellipsis:
                end = axis + len(self.shape) - used
                axes += zip(self.shape[axis:end], self.strides[axis:end])
                axis = end
            elif isinstance(part, slice):
                taken = range(*part.indices(self.shape[axis]))
                axes.append((len(taken), self.strides[axis] * taken.step if len(taken) > 1 else 0))
                offset += self.strides[axis] * taken.start
                axis += 1
            else:
                offset += self.strides[axis] * _position(part, self.shape[axis])
                axis += 1
        axes += zip(self.shape[axis:], self.strides[axis:])
        return Layout(offset, tuple(a for a, _ in axes), tuple(b for _, b in axes))

    def broadcast_to(self, shape: Shape) -> Layout:
        strides = [stride * (extent != 1) for extent, stride in zip(self.shape, self.strides)]
        return Layout(self.offset, shape, (0,) * (len(shape) - len(strides)) + tuple(strides))

    def in_elements(self, tail: Shape, itemsize: int) -> Layout | None:
        """From bytes to elements that take the trailing axes; None if those are not whole."""
        rank = len(self.shape) - len(tail)
        size = itemsize * math.prod(tail)
        strides = [
            stride * (extent != 1) for extent, stride in zip(self.shape[:rank], self.strides)
        ]
        if not Layout(0, tail, self.strides[rank:]).is_dense(itemsize):
            return None
        if any(number % size for number in (self.offset, *strides)):
            return None
        return Layout(self.offset // size, self.shape[:rank], tuple(s // size for s in strides))

    def box_in(self, whole: Shape) -> tuple[Shape, Shape] | None:
        """Its start and end in a dense stream of that shape; None if it is no box there."""
        spare = len(self.shape) - len(whole)
        if any(extent != 1 for extent in self.shape[: max(spare, 0)]):
            return None
        shape = ((1,) * -spare + self.shape)[-len(whole) :]
        strides = ((0,) * -spare + self.strides)[-len(whole) :]
        start, rest = [], self.offset
        for extent, stride, limit, wanted in zip(shape, strides, whole, dense_strides(whole, 1)):
            first, rest = divmod(rest, wanted)
            if first + extent > limit or (extent != 1 and stride != wanted):
                return None
            start.append(first)
        return tuple(start), tuple(map(operator.add, start, shape))

    def shape_around(self, count: int) -> Shape | None:
        """A shape for `count` dense elements in which this is a box, if there is one."""
        whole, outer = [], count
        for extent, stride in zip(self.shape[:-1], self.strides):
            stride = outer if extent == 1 else stride
            if stride <= 0 or outer % stride:
                return None
            whole.append(outer // stride)
            outer = stride
        shape = (*whole, outer)
        return shape if self.box_in(shape) else None


def _position(index: Any, extent: int) -> int:
    is_array = hasattr(index, "ndim") and index.ndim > 0
    if isinstance(index, bool) or is_array or not hasattr(index, "__index__"):
        raise IndexError(
            "a stream takes integers, slices, None and ... as indices, not "
            f"{type(index).__name__}; use a gather, or index stream.numpy()"
        )
    position = operator.index(index)
    if not -extent <= position < extent:
        raise IndexError(f"the index {position} is outside an axis of {extent}")
    return position % extent


def merged_axes(shape: Shape, first: Shape, second: Shape) -> list[tuple[int, int, int]]:
    """The fewest axes that walk two sets of strides alike: an extent and a stride of each."""
    axes: list[tuple[int, int, int]] = []
    for extent, a, b in zip(shape, first, second):
        if axes and axes[-1][1:] == (extent * a, extent * b):
            axes[-1] = (axes[-1][0] * extent, a, b)
        elif extent != 1:
            axes.append((extent, a, b))
    return axes
