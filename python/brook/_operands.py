"""Gives each array and stream of one call a stream of the runtime's, and brings results back."""

from __future__ import annotations

import collections
import contextlib
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ._arrays import address_of
from ._elements import Element, Shape
from ._errors import Error
from ._interrupts import keep_for_good
from ._layout import Layout
from ._memory import Form, Memory, form_for, views_lock
from ._native import Handle, check, lib, new_handle, words
from ._stream import Blueprint, Stream

if TYPE_CHECKING:
    from ._elements import Array

# No device borrows less, so asking would only cost time.
_FEWEST_BORROWED_BYTES = 1 << 16

# The arrays that a device may be working in, and those of them whose calls were interrupted.
_lent: dict[Handle, Array] = {}
keep_for_good(_lent)
_abandoned: collections.deque[Handle] = collections.deque()


class Operand:
    def __init__(
        self, value: Stream | Array, element: Element, *, reads: bool = True, writes: bool = False
    ) -> None:
        self.value = value
        self.element = element
        self.reads = reads
        self.writes = writes
        self.shape: Shape = value.shape[: value.ndim - len(element.tail)]
        self.form = form_for(element, self.shape)
        self.handle = Handle(0)


@contextlib.contextmanager
def passing(operands: Sequence[Operand]) -> Iterator[list[Handle]]:
    """Yields a handle for each. Those that are written get their results unless that raises."""
    for operand in operands:
        if operand.value.size == 0:
            operand.handle = operand.form.create()
    waiting = [operand for operand in operands if not operand.handle]
    streams = [(o, o.value) for o in waiting if isinstance(o.value, Stream)]
    arrays = _HostArrays([(o, o.value) for o in waiting if not isinstance(o.value, Stream)])
    has_views = any(stream._key is None for _, stream in streams)
    try:
        arrays.send()
        with contextlib.ExitStack() as held:
            if has_views:
                held.enter_context(views_lock)
            staged = _bind_streams(streams)
            yield [operand.handle for operand in operands]
            for stream, copy in staged:
                stream._assign(copy)
        arrays.take_back()
    except Error:
        arrays.take_back()
        raise
    finally:
        _abandoned.extend(arrays.borrowed)
    arrays.receive()


def _bind_streams(streams: list[tuple[Operand, Stream]]) -> list[tuple[Stream, Stream]]:
    """Returns the written streams for which a copy stands in, each with that copy."""
    forms: dict[Memory, Form] = {}
    boxes: list[tuple[Operand, Memory, Layout]] = []
    staged = []
    for operand, stream in streams:
        memory, element = stream._memory, operand.element
        layout = stream._layout.in_elements(element.tail, stream.dtype.itemsize)
        if layout and memory not in forms:
            around = operand.form if stream._key else memory.form_around(element, layout)
            forms.update({memory: around} if around else {})
        form = forms.get(memory)
        if layout and form and form.element is element and layout.box_in(form.shape):
            boxes.append((operand, memory, layout))
            continue
        copy = Blueprint(element, operand.shape).make()[0]
        if operand.reads:
            copy._assign(stream)
        operand.handle = copy._memory.recast(operand.form)
        if operand.writes:
            staged.append((stream, copy))
    # The copies above recast the memory too, so this comes last.
    for operand, memory, layout in boxes:
        operand.handle = memory.view(forms[memory], layout)
    return staged


class _HostArrays:
    def __init__(self, operands: list[tuple[Operand, Array]]) -> None:
        self._operands = operands
        self.borrowed: list[Handle] = []
        # Each is the caller's array, the dense one that stands for it, and its stream.
        self._results: list[tuple[Array, Array, Handle]] = []

    def send(self) -> None:
        # An array that is passed twice is one stream, as it would be in C++.
        groups: dict[object, list[tuple[Operand, Array]]] = {}
        for operand, array in self._operands:
            identity = address_of(array), array.shape, array.strides, array.dtype, operand.element
            groups.setdefault(identity, []).append((operand, array))
        for group in groups.values():
            first, array = group[0]
            reads = any(operand.reads for operand, _ in group)
            written = [given for operand, given in group if operand.writes]
            # Other operands must see the values from before the call.
            overlaps = bool(written) and any(
                other is not group and np.may_share_memory(array, other[0][1])
                for other in groups.values()
            )
            dense = _dense(array, first.element, reads)
            handle = self._stream_for(first.form, dense, reads, dense is not array or not overlaps)
            for operand, _ in group:
                operand.handle = handle
            if written:
                self._results.append((written[0], written[0] if dense is array else dense, handle))

    def _stream_for(self, form: Form, dense: Array, reads: bool, may_lend: bool) -> Handle:
        if may_lend and dense.nbytes >= _FEWEST_BORROWED_BYTES:
            shape = words(form.shape)
            arguments = form.element.native, len(shape), shape, address_of(dense)
            handle = new_handle(lib.brook_stream_borrow, *arguments)
            if handle:
                _lent[handle] = dense
                self.borrowed.append(handle)
                return handle
        handle = form.create()
        if reads:
            check(lib.brook_stream_load(handle, address_of(dense), dense.nbytes))
        return handle

    def take_back(self) -> None:
        """Waits until no device works in the arrays."""
        with contextlib.suppress(IndexError):
            while self.borrowed:
                self.borrowed.append(_abandoned.pop())
        while self.borrowed:
            check(lib.brook_stream_finish(self.borrowed[-1]))
            del _lent[self.borrowed.pop()]

    def receive(self) -> None:
        for array, dense, handle in self._results:
            check(lib.brook_stream_store(handle, address_of(dense), dense.nbytes))
            if dense is not array:
                array[...] = dense


def _dense(array: Array, element: Element, keeps_values: bool) -> Array:
    if array.dtype == element.dtype and array.flags.c_contiguous:
        return array
    if keeps_values:
        return array.astype(element.dtype, order="C")
    return np.empty(array.shape, element.dtype)
