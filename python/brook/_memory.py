"""The bytes on a device that a stream shares with its views.

To NumPy, a (100, 3) of floats may be 300 scalars or 100 vectors. The runtime wants one type and
one shape, so the memory is recast whenever a call needs another form. That moves no element.
"""

from __future__ import annotations

import itertools
import math
import operator
import struct
import threading
from typing import NamedTuple

import numpy as np

from . import _native
from ._code import own_kernels
from ._elements import Element, Shape, element_of
from ._layout import Layout, merged_axes
from ._native import MAX_RANK, Handle, lib, new_handle, words

# Whoever writes through a view holds this, so that no other thread recasts the memory meanwhile.
views_lock = threading.RLock()


class Form(NamedTuple):
    element: Element
    shape: Shape

    def create(self) -> Handle:
        shape = words(self.shape)
        return new_handle(lib.brook_stream_create, self.element.native, len(shape), shape)


def form_for(element: Element, shape: Shape) -> Form:
    return Form(element, shape if 1 <= len(shape) <= MAX_RANK else (math.prod(shape),))


def current_form(element: Element, handle: Handle) -> Form:
    """Of a stream that the runtime has resized."""
    rank, shape = words([0]), words([0] * MAX_RANK)
    _native.check(lib.brook_stream_shape(handle, rank, shape))
    return Form(element, tuple(shape[: rank[0]]))


class Memory:
    __slots__ = ("current",)

    def __init__(self, form: Form, handle: Handle) -> None:
        # One value, so that every thread sees a pair that belongs together.
        self.current = (form, handle)

    @property
    def size(self) -> int:
        element, shape = self.current[0]
        return element.size * math.prod(shape)

    def recast(self, form: Form) -> Handle:
        with views_lock:
            old, handle = self.current
            if old != form:
                arguments = handle, form.element.native, len(form.shape), words(form.shape)
                handle = new_handle(lib.brook_stream_recast, *arguments)
                self.current = (form, handle)
            return handle

    def form_around(self, element: Element, layout: Layout) -> Form | None:
        """One in which those elements are a box. The present one is best."""
        form = self.current[0]
        if form.element is element and layout.box_in(form.shape):
            return form
        count, rest = divmod(self.size, element.size)
        shape = None if rest else layout.shape_around(count)
        return Form(element, shape) if shape else None

    def view(self, form: Form, layout: Layout) -> Handle:
        """The elements must be a box in that form."""
        handle = self.recast(form)
        if layout.shape == form.shape:
            return handle
        start, end = map(words, layout.box_in(form.shape) or ())
        return new_handle(lib.brook_stream_view, handle, start, end, len(layout.shape) or 1)


def copy_items(target: Memory, to: Layout, source: Memory, at: Layout, itemsize: int) -> None:
    """Copies on the device between any two layouts of one shape, which count in bytes."""
    if 0 in to.shape:
        return
    axes = merged_axes((*to.shape, itemsize), (*to.strides, 1), (*at.strides, 1))
    run = axes.pop()[0] if axes and axes[-1][1:] == (1, 1) else 1
    strides = [stride for axis in axes for stride in axis[1:]]
    unit = math.gcd(8, run, to.offset, at.offset, target.size, source.size, *strides)
    axes = [(extent, a // unit, b // unit) for extent, a, b in axes]
    axes += [(run // unit, 1, 1)] * (run > unit or not axes)
    element = element_of(np.dtype(f"u{unit}"))
    kernel = own_kernels()[f"copy{unit}"]
    outer, inner = axes[:-MAX_RANK], axes[-MAX_RANK:]
    shape = tuple(axis[0] for axis in inner)
    to_steps, from_steps = (
        struct.pack("=4q", *[axis[side] for axis in reversed(inner)], *[0] * (4 - len(inner)))
        for side in (1, 2)
    )
    with views_lock:
        if outer and source is target:
            # Several launches would otherwise read what the earlier ones wrote.
            form, handle = source.current
            source = Memory(form, form.create())
            _native.check(lib.brook_stream_copy(source.current[1], handle))
        handles = [each.recast(Form(element, (each.size // unit,))) for each in (source, target)]
        for position in itertools.product(*(range(axis[0]) for axis in outer)):
            first, origin = (
                layout.offset // unit + sum(map(operator.mul, position, [a[side] for a in outer]))
                for side, layout in ((1, to), (2, at))
            )
            block = kernel.block.pack(origin, from_steps, first, to_steps, *handles)
            kernel.launch_over(block, (0,) * len(shape), shape)
