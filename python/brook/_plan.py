"""All about a call that follows from the types and shapes of its arguments."""

from __future__ import annotations

import contextlib
import ctypes
import operator
import struct
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ._arguments import as_constant, as_elements, shape_in_elements
from ._arrays import NUMBERS
from ._code import Instance, Parameter
from ._memory import Form, form_for
from ._native import Role
from ._operands import Operand, passing
from ._shapes import Domain, Shapes, check_reduction, plan_map
from ._stream import Blueprint, Stream, resized


class Plan:
    """Raises if the instance cannot take the arguments.

    `places` gives each parameter's index among them, or None. Below, a *slot* is a member of the
    block, and an *index* counts the arguments and then the results that the call makes.
    """

    def __init__(
        self,
        instance: Instance,
        arguments: Sequence[Any],
        places: Sequence[int | None],
        asked: Domain | None,
    ) -> None:
        self.instance = instance
        self._pack = instance.block.pack
        self._numbers: list[tuple[int, int]] = []
        self._constants: list[tuple[int, int, Parameter]] = []
        self._streams: list[tuple[int, int, Form]] = []
        self._operands: list[tuple[int, int, Parameter]] = []
        self._outputs: list[tuple[int, Blueprint]] = []
        self._totals: list[tuple[int, Any, Any]] = []
        self._vouts: list[tuple[int, int | None, Form]] = []
        self._number_parameters: list[Parameter] = []

        shapes: Shapes = {}
        missing: dict[Parameter, int] = {}
        slot = 0
        for parameter, index in zip(instance.parameters, places):
            if index is None:
                missing[parameter] = slot
            elif parameter.role == Role.CONSTANT:
                self._add_constant(slot, index, parameter, arguments[index])
            else:
                shapes[parameter] = self._add_stream(slot, index, parameter, arguments[index])
            slot += 2 if parameter.role == Role.REDUCE else 1
        self._members: list[Any] = [0] * slot

        shape: tuple[int, ...] = ()
        self._domain = asked
        if any(parameter.role == Role.REDUCE for parameter in instance.parameters):
            check_reduction(shapes)
        else:
            shape, self._domain = plan_map(shapes, list(missing), asked)
        self.made_elements = [parameter.element for parameter in missing]
        self._is_partial = asked is not None
        self._plan_results(places, missing, shape, len(arguments))

    def _add_constant(self, slot: int, index: int, parameter: Parameter, value: Any) -> None:
        # The launch refuses a value that is too large. It must not choose another instance.
        with contextlib.suppress(OverflowError):
            as_constant(parameter.element, value, _what(parameter))
        if parameter.is_number and isinstance(value, NUMBERS):
            self._numbers.append((slot, index))
            self._number_parameters.append(parameter)
        else:
            self._constants.append((slot, index, parameter))

    def _add_stream(
        self, slot: int, index: int, parameter: Parameter, value: Any
    ) -> tuple[int, ...]:
        what = _what(parameter)
        shape = shape_in_elements(parameter, as_elements(parameter, value, what), what)
        form = form_for(parameter.element, shape)
        if parameter.role == Role.VOUT:
            self._vouts.append((slot, index, form))
        else:
            self._streams.append((slot, index, form))
            self._operands.append((slot, index, parameter))
        return shape

    def _plan_results(
        self,
        places: Sequence[int | None],
        missing: dict[Parameter, int],
        shape: tuple[int, ...],
        count: int,
    ) -> None:
        indices = dict(zip(self.instance.parameters, places))
        # In the order in which `_run` makes them.
        for parameter in sorted(missing, key=lambda each: each.role):
            slot = missing[parameter]
            if parameter.role == Role.OUTPUT:
                self._outputs.append((slot, Blueprint(parameter.element, shape)))
            elif parameter.role == Role.REDUCE:
                element = parameter.element
                dtype = np.dtype((element.dtype, element.tail))
                self._totals.append((slot + 1, ctypes.c_char * element.size, dtype))
            else:
                self._vouts.append((slot, None, Form(parameter.element, (0,))))
            indices[parameter] = count
            count += 1
        results = [index for parameter, index in indices.items() if parameter.is_result]
        self._results: Callable[[Sequence[Any]], Any] = lambda _: None
        if results:
            self._results = operator.itemgetter(*results)
        self._is_plain = not (self._constants or self._totals or self._vouts or self._domain)

    def streams_among(self, arguments: Sequence[Any]) -> list[Any]:
        return [arguments[index] for _, index, _ in self._streams]

    def call_with_streams(self, arguments: Sequence[Any]) -> Any:
        """For whole streams, which most often have the right form already."""
        members = self._members.copy()
        for slot, index, wanted in self._streams:
            form, members[slot] = arguments[index]._memory.current
            if form != wanted:
                return self.call(arguments)
        return self._run(arguments, members)

    def call(self, arguments: Sequence[Any]) -> Any:
        operands = [
            Operand(
                as_elements(parameter, arguments[index], _what(parameter)),
                parameter.element,
                reads=self._is_partial
                or not (parameter.is_overwritten or parameter.role == Role.REDUCE),
                writes=parameter.is_result,
            )
            for _, index, parameter in self._operands
        ]
        members = self._members.copy()
        with passing(operands) as handles:
            for (slot, _, _), handle in zip(self._operands, handles):
                members[slot] = handle
            return self._run(arguments, members)

    def _run(self, arguments: Sequence[Any], members: list[Any]) -> Any:
        for slot, index in self._numbers:
            members[slot] = arguments[index]
        for slot, blueprint in self._outputs:
            stream, members[slot] = blueprint.make()
            arguments = (*arguments, stream)
        if not self._is_plain:
            return self._run_in_full(arguments, members)
        self.instance.launch(self._pack_block(members))
        return self._results(arguments)

    def _pack_block(self, members: list[Any]) -> bytes:
        try:
            return self._pack(*members)
        except (struct.error, OverflowError, TypeError):
            pass
        # This says which number is out of range, or makes an infinity of it.
        for (slot, _), parameter in zip(self._numbers, self._number_parameters):
            members[slot] = as_constant(parameter.element, members[slot], _what(parameter)).item()
        return self._pack(*members)

    def _run_in_full(self, arguments: Sequence[Any], members: list[Any]) -> Any:
        for slot, index, parameter in self._constants:
            constant = as_constant(parameter.element, arguments[index], _what(parameter))
            members[slot] = constant.item() if parameter.is_number else constant.tobytes()
        totals = []
        for slot, room, _ in self._totals:
            totals.append(room())
            members[slot] = ctypes.addressof(totals[-1])
        for slot, _, form in self._vouts:
            members[slot] = form.create()
        block = self._pack_block(members)
        if self._domain:
            self.instance.launch_over(block, *self._domain)
        else:
            self.instance.launch(block)
        made = [np.frombuffer(a, dtype)[0] for a, (_, _, dtype) in zip(totals, self._totals)]
        for slot, given, form in self._vouts:
            items = resized(form.element, members[slot])
            if given is None:
                made.append(items)
            else:
                stream: Stream = arguments[given]
                stream._become(items)
        return self._results([*arguments, *made])


def _what(parameter: Parameter) -> str:
    return f"argument '{parameter.name}'"
