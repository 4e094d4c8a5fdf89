"""A module in the runtime, and its kernels as the C API describes them."""

from __future__ import annotations

import ctypes
import functools
import struct
import threading
from pathlib import Path
from typing import Any

from . import _compiler, _native
from ._elements import Element, Shape, described_element
from ._native import Role, lib, text


class Code:
    """Owns a module. Whatever points into the module holds this."""

    def __init__(self, module: bytes) -> None:
        self.bytes = module
        made = ctypes.c_void_p()
        _native.check(lib.brook_module_load(module, len(module), ctypes.byref(made)))
        self._handle = _native.ModuleHandle(made.value or 0)
        self._native = _native.Module.from_address(self._handle)
        self._building = threading.Lock()
        self._has_reference = False
        self.source = text(self._native.source)
        self.elements: dict[int, Element] = {}
        self.structs: dict[str, Element] = {}
        for pointer in self._native.types[: self._native.type_count]:
            native = pointer.contents
            element = described_element(native, self.elements)
            self.elements[ctypes.addressof(native)] = element
            # That is the name of a struct that has none.
            if native.scalar == _native.STRUCT and native.name != b"struct":
                self.structs[text(native.name)] = element

    def instances(self) -> list[Instance]:
        kernels = self._native.kernels[: self._native.kernel_count]
        return [Instance(self, number, each.contents) for number, each in enumerate(kernels)]

    def __reduce__(self) -> tuple[Any, ...]:
        return Code, (self.bytes,)

    def conclude(self, status: int, function: Any, *arguments: object) -> None:
        """Deals with the status of a call that runs one of the kernels."""
        if status == _native.NEEDS_REFERENCE:
            with self._building:
                if not self._has_reference:
                    _compiler.load_reference(self.bytes)
                    self._has_reference = True
            status = function(*arguments)
        try:
            _native.check(status)
        finally:
            _native.forward_output()

    def call(self, function: Any, *arguments: object) -> None:
        self.conclude(function(*arguments), function, *arguments)


class Parameter:
    def __init__(self, native: _native.Parameter, code: Code) -> None:
        self.name = text(native.name)
        self.role = Role.INPUT if native.role == Role.ITERATOR else Role(native.role)
        self.type_name = text(native.type.contents.name)
        self.element = code.elements[ctypes.addressof(native.type.contents)]
        self.rank: int = native.rank
        self.extents: Shape | None = tuple(native.extents[: self.rank]) if native.extents else None
        self.is_overwritten = bool(native.is_overwritten)
        self.offset: int = native.offset
        self.is_result = self.role in (Role.OUTPUT, Role.SCATTER, Role.REDUCE, Role.VOUT)
        self.may_be_left_out = self.is_result and self.role != Role.SCATTER
        self.is_number = not self.element.tail and self.element.dtype.names is None

    def format(self) -> str:
        """Its members of the block, for the module struct."""
        if self.role != Role.CONSTANT:
            return "QQ" if self.role == Role.REDUCE else "Q"
        if not self.is_number:
            return f"{self.element.size}s"
        return self.element.dtype.char.replace("l", "q").replace("L", "Q")


class Instance:
    """A kernel, or one instance of a template."""

    def __init__(self, code: Code, number: int, native: _native.Kernel) -> None:
        self.code = code
        self.number = number
        self.address = ctypes.addressof(native)
        self.name = text(native.name)
        self.declaration = text(native.declaration)
        self.comment = text(native.comment)
        self.is_implied = bool(native.is_implied)
        self.reports = bool(native.reports)
        self.block_size: int = native.block_size
        self._native = native

    @functools.cached_property
    def parameters(self) -> list[Parameter]:
        natives = self._native.parameters[: self._native.parameter_count]
        return [Parameter(native, self.code) for native in natives]

    @functools.cached_property
    def block(self) -> struct.Struct:
        layout, end = "=", 0
        for parameter in self.parameters:
            layout += f"{parameter.offset - end}x{parameter.format()}"
            end = parameter.offset + struct.calcsize("=" + parameter.format())
        return struct.Struct(f"{layout}{self.block_size - end}x")

    def launch(self, block: bytes) -> None:
        status = lib.brook_launch(self.address, block, self.block_size)
        if status or self.reports:
            self.code.conclude(status, lib.brook_launch, self.address, block, self.block_size)

    def launch_over(self, block: bytes, start: Shape, shape: Shape) -> None:
        bounds = _native.words(start), _native.words(shape)
        self.code.call(lib.brook_launch_over, self.address, block, len(block), len(shape), *bounds)


@functools.cache
def own_kernels() -> dict[str, Instance]:
    """Those that the package itself uses."""
    path = Path(__file__).absolute().with_name("kernels.br")
    code = Code(_compiler.translate("brook/kernels.br", [], path.read_bytes()).module)
    return {instance.name: instance for instance in code.instances()}
