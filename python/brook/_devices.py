from __future__ import annotations

import ctypes
from typing import NamedTuple

from ._errors import Error
from ._native import check, lib, text


class Device(NamedTuple):
    """An OpenCL device, or the reference back end."""

    number: int
    """As BRT_DEVICE counts."""
    name: str


def _device(number: int) -> Device:
    name = ctypes.c_char_p()
    check(lib.brook_device_name(number, ctypes.byref(name)))
    return Device(number, text(name.value or b""))


def devices() -> list[Device]:
    """The OpenCL devices, and last the reference back end."""
    count = ctypes.c_size_t()
    check(lib.brook_device_count(ctypes.byref(count)))
    return [_device(number) for number in range(count.value)]


def device() -> Device:
    """The one that new streams go to."""
    number = ctypes.c_size_t()
    check(lib.brook_device_current(ctypes.byref(number)))
    return _device(number.value)


def use_device(wanted: Device | int | str) -> None:
    """Puts the new streams of all threads on a device. A text is a part of its name."""
    for each in devices():
        is_named = isinstance(wanted, str) and wanted.lower() in each.name.lower()
        if is_named or wanted in (each, each.number):
            return check(lib.brook_device_use(each.number))
    known = ", ".join(f"{each.number} ({each.name})" for each in devices())
    raise Error(f"there is no device {wanted!r}, only {known}")


def finish() -> None:
    """Waits for all work on the device."""
    check(lib.brook_finish())
