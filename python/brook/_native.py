"""brook/capi.h through ctypes, which releases the GIL for each call."""

from __future__ import annotations

import ctypes
import enum
import sys
from collections.abc import Sequence
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any

from . import _interrupts
from ._errors import Error

PREFIX = Path(__file__).absolute().parent / "_prefix"
MAX_RANK = 4
INTERRUPTED, NEEDS_REFERENCE = 2, 3
STRUCT = 13


class Role(enum.IntEnum):
    CONSTANT = 0
    INPUT = 1
    ITERATOR = 2
    OUTPUT = 3
    GATHER = 4
    SCATTER = 5
    REDUCE = 6
    VOUT = 7


class Type(ctypes.Structure):
    pass


class Field(ctypes.Structure):
    _fields_ = [
        ("name", c_char_p),
        ("type", POINTER(Type)),
        ("offset", c_size_t),
        ("rank", c_size_t),
        ("extents", POINTER(c_uint64)),
    ]


Type._fields_ = [
    ("name", c_char_p),
    ("scalar", c_int),
    ("width", c_size_t),
    ("size", c_size_t),
    ("field_count", c_size_t),
    ("fields", POINTER(Field)),
]


class Parameter(ctypes.Structure):
    _fields_ = [
        ("name", c_char_p),
        ("role", c_int),
        ("type", POINTER(Type)),
        ("rank", c_size_t),
        ("extents", POINTER(c_uint64)),
        ("is_overwritten", c_int),
        ("offset", c_size_t),
    ]


class Kernel(ctypes.Structure):
    _fields_ = [
        ("name", c_char_p),
        ("declaration", c_char_p),
        ("comment", c_char_p),
        ("is_implied", c_int),
        ("reports", c_int),
        ("parameter_count", c_size_t),
        ("parameters", POINTER(Parameter)),
        ("block_size", c_size_t),
    ]


class Module(ctypes.Structure):
    _fields_ = [
        ("source", c_char_p),
        ("kernel_count", c_size_t),
        ("kernels", POINTER(POINTER(Kernel))),
        ("type_count", c_size_t),
        ("types", POINTER(POINTER(Type))),
    ]


class Result(ctypes.Structure):
    _fields_ = [("stream", c_void_p), ("value", c_void_p)]


# A letter for each parameter, and after the colon for a result that is no status.
_PROTOTYPES = {
    "error": ":s",
    "version": ":s",
    "builtin_type": "s:p",
    "module_load": "pzp",
    "module_release": "p:v",
    "stream_create": "pzpp",
    "stream_borrow": "pzppp",
    "stream_view": "pppzp",
    "stream_recast": "ppzpp",
    "stream_release": "p:v",
    "stream_shape": "ppp",
    "stream_load": "ppz",
    "stream_store": "ppz",
    "stream_fill": "ppz",
    "stream_copy": "pp",
    "stream_finish": "p",
    "launch": "ppz",
    "launch_over": "ppzzpp",
    "total": "ippp",
    "scan": "pppp",
    "compact": "ppp",
    "sort": "pppp",
    "reduce_by_key": "ppppp",
    "scan_by_key": "pppp",
    "lower_bound": "ppp",
    "device_count": "p",
    "device_name": "zp",
    "device_current": "p",
    "device_use": "z",
    "finish": "",
    "distribute": "p",
    "ranks": "pp",
    "set_interrupt": "pp:v",
    "capture_output": "i:v",
    "take_output": "p:p",
}


def _open() -> ctypes.CDLL:
    try:
        library = ctypes.CDLL(str(PREFIX / "lib" / "libbrook.so.1"))
    except OSError as error:
        advice = (
            "install your GPU's OpenCL driver, or PoCL for the CPU (apt install pocl-opencl-icd)"
            if "libOpenCL" in str(error)
            else "install the wheel, or build brcc and set PYTHONPATH=build/python"
        )
        raise ImportError(f"brook cannot load its runtime: {error}; {advice}") from None
    kinds: dict[str, Any] = {"p": c_void_p, "z": c_size_t, "i": c_int, "s": c_char_p, "v": None}
    for name, prototype in _PROTOTYPES.items():
        parameters, _, result = prototype.partition(":")
        function = getattr(library, "brook_" + name)
        function.argtypes = [kinds[letter] for letter in parameters]
        function.restype = kinds[result or "i"]
    return library


lib = _open()
lib.brook_capture_output(1)
_interrupts.start(lib)


def text(native: bytes) -> str:
    return native.decode(errors="replace")


def check(status: int) -> None:
    if status == INTERRUPTED:
        raise _interrupts.take(lib)
    if status:
        message = text(lib.brook_error())
        if "after fork()" in message:
            message += ". With multiprocessing, use get_context('spawn')"
        raise Error(message)


def forward_output() -> None:
    """Gives sys.stdout what the thread's kernels have printed."""
    size = c_size_t()
    printed = lib.brook_take_output(ctypes.byref(size))
    if size.value:
        print(text(ctypes.string_at(printed, size.value)), end="", file=sys.stdout)


def words(numbers: Sequence[int]) -> ctypes.Array[c_uint64]:
    return (c_uint64 * len(numbers))(*numbers)


class Handle(int):
    """Owns a brook_stream."""

    __slots__ = ()


class ModuleHandle(int):
    """Owns a brook_module."""

    __slots__ = ()


# A __del__ in Python could swallow a KeyboardInterrupt, and at exit could find its globals gone.
_as_method = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.py_object)(
    ("PyInstanceMethod_New", ctypes.pythonapi)
)
Handle.__del__ = _as_method(lib.brook_stream_release)  # type: ignore[attr-defined]
ModuleHandle.__del__ = _as_method(lib.brook_module_release)  # type: ignore[attr-defined]


def new_handle(function: Any, *arguments: object) -> Handle:
    """Calls a function whose last parameter receives a stream."""
    made = c_void_p()
    status = function(*arguments, ctypes.byref(made))
    if status:
        check(status)
    return Handle(made.value or 0)
