"""SciPy's sparse product, which runs on one core."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

Floats = NDArray[np.float32]
Ints = NDArray[np.int32]


def spmv(start: Ints, column: Ints, value: Floats, x: Floats, r: Floats) -> Callable[[], object]:
    matrix = csr_matrix((value, column, start), shape=(len(r), len(x)))
    return lambda: matrix @ x
