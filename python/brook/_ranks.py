from __future__ import annotations

import ctypes
from typing import Protocol

from ._native import check, lib


class Communicator(Protocol):
    """One of mpi4py's."""

    def py2f(self) -> int: ...


def distribute(communicator: Communicator | None = None) -> None:
    """Spreads all streams and calls over the ranks of an mpi4py communicator, or of the whole job.

    Each rank must call this before its first stream, and then make the same calls.
    """
    if communicator is None:
        return check(lib.brook_distribute(None))
    if not hasattr(communicator, "py2f"):
        raise TypeError(f"distribute() takes an mpi4py communicator, not {communicator!r}")
    return check(lib.brook_distribute(ctypes.byref(ctypes.c_int(communicator.py2f()))))


def _rank_and_count() -> tuple[int, int]:
    rank, count = ctypes.c_size_t(), ctypes.c_size_t()
    check(lib.brook_ranks(ctypes.byref(rank), ctypes.byref(count)))
    return rank.value, count.value


def this_rank() -> int:
    """From 0, which is also the answer if the program is not distributed."""
    return _rank_and_count()[0]


def rank_count() -> int:
    """The number of ranks that share the program's streams."""
    return _rank_and_count()[1]
