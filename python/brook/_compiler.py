"""Runs brcc. Its Clang cannot share a process with a driver's."""

from __future__ import annotations

import ctypes
import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from . import _cache
from ._errors import CompileError, Error
from ._native import PREFIX, text

BRCC = PREFIX / "bin" / "brcc"
_SOURCE_ERRORS = 1
# These decide the macros and system headers that a source sees.
_VARIABLES = ("CXX", "CXXFLAGS", "CPATH", "CPLUS_INCLUDE_PATH")


def _run(arguments: list[str], source: bytes | None = None) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run([BRCC, *arguments], input=source or b"", capture_output=True)
    except OSError as error:
        raise Error(f"cannot run brcc: {error}") from None


def _failure(run: subprocess.CompletedProcess[bytes]) -> str:
    return text(run.stderr).rstrip() or f"brcc ended with the status {run.returncode}"


def _key(arguments: list[str], source: bytes | None) -> str:
    compiler = shutil.which((shlex.split(os.environ.get("CXX", "")) or ["c++"])[0])
    programs = [_cache.stamp_of(path) for path in (str(BRCC), compiler or "")]
    variables = [os.environ.get(name) for name in _VARIABLES]
    return _cache.digest_of(ascii([programs, variables, os.getcwd(), arguments, source]).encode())


def translate(path: str, options: list[str], source: bytes | None = None) -> _cache.Entry:
    """Makes the module of a file, or of a text that stands in for it."""
    arguments = [*options, "--emit=module", *([] if source is None else ["--stdin"]), "--", path]
    key = _key(arguments, source)
    entry = _cache.find(key)
    if entry is None:
        with tempfile.TemporaryDirectory(prefix="brook-") as folder:
            inputs = Path(folder, "inputs")
            run = _run([f"--list-inputs={inputs}", *arguments], source)
            if run.returncode != 0 or not inputs.exists():
                raise (CompileError if run.returncode == _SOURCE_ERRORS else Error)(_failure(run))
            entry = _cache.Entry(inputs.read_bytes(), run.stderr, run.stdout)
        _cache.keep(key, entry)
    return entry


def load_reference(module: bytes) -> None:
    """Builds a module's code for the reference back end, which makes itself known to it."""
    with tempfile.TemporaryDirectory(prefix="brook-") as folder:
        source, library = Path(folder, "module"), Path(folder, "reference.so")
        source.write_bytes(module)
        run = _run(["reference", str(source), "-o", str(library)])
        reason = "BRT_VERIFY and the reference back end need a C++ compiler; OpenCL devices do not"
        if run.returncode != 0:
            raise Error(f"{reason}\n{_failure(run)}")
        try:
            ctypes.CDLL(str(library))
        except OSError as error:
            raise Error(f"cannot load the code for the reference back end: {error}") from None
