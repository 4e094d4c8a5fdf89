"""Lets the handlers of signals run while the main thread waits for a device.

Python runs them only between its own instructions, so the runtime calls back now and then. What
a handler raises ends the wait, and is raised again by the call that waited.
"""

from __future__ import annotations

import ctypes
import threading
from collections.abc import Generator
from typing import Any

_Callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)
_raised: list[BaseException] = []


def keep_for_good(value: object) -> None:
    """For what native code may still use while the interpreter shuts down."""
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(value))


_callbacks: dict[str, Any] = {}
keep_for_good(_callbacks)


def _watch() -> Generator[int, None, None]:
    # A function would meet the exception before its `try`. A generator resumes inside it.
    stops = 0
    while True:
        try:
            while True:
                yield stops
        except GeneratorExit:
            return
        except BaseException as error:
            _raised.append(error)
            stops = 1


def _install(lib: ctypes.CDLL) -> int:
    watch = _watch()
    next(watch)
    hook = _Callback(watch.send)
    lib.brook_set_interrupt(hook, None)
    _callbacks["hook"] = hook
    return 0


def start(lib: ctypes.CDLL) -> None:
    if threading.current_thread() is threading.main_thread():
        _install(lib)
    else:
        _callbacks["start"] = _Callback(lambda _: _install(lib))
        ctypes.pythonapi.Py_AddPendingCall(_callbacks["start"], None)


def take(lib: ctypes.CDLL) -> BaseException:
    """What ended the wait. The next wait gets a new watch."""
    _install(lib)
    return _raised.pop() if _raised else KeyboardInterrupt()
