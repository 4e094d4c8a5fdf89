"""OpenBLAS, through NumPy, which passes transposed operands on without copying them."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

if "openblas" not in Path("/proc/self/maps").read_text():
    raise ImportError("NumPy uses another BLAS")

Floats = NDArray[np.float32]


def product(a: Floats, b: Floats, flip_a: int, flip_b: int, r: Floats) -> Callable[[], object]:
    left, right = a.T if flip_a else a, b.T if flip_b else b
    return lambda: np.matmul(left, right, out=r)


def dot(a: Floats, b: Floats, _r: Floats) -> Callable[[], object]:
    return lambda: a.ravel() @ b.ravel()
