"""The small launches of measure.py in CuPy and Numba. Each has its calls and its result."""

from __future__ import annotations

import importlib.util
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

Launches = dict[str, tuple[Callable[[int], None], Callable[[], Any]]]

CUDA = """
extern "C" __global__ void saxpy(float a, const float *x, const float *y, float *r) {
  r[threadIdx.x] = a * x[threadIdx.x] + y[threadIdx.x];
}
extern "C" __global__ void mirror(int last, const float *x, float *r) {
  r[threadIdx.x] = x[last - threadIdx.x] + 1;
}
"""


def cupy_launches(values: Any) -> Launches:
    if not importlib.util.find_spec("cupy"):
        return {}
    import cupy

    saxpy, mirror = cupy.RawKernel(CUDA, "saxpy"), cupy.RawKernel(CUDA, "mirror")
    x, y, r = cupy.asarray(values), cupy.asarray(0 * values), cupy.asarray(0 * values)
    block, one, last = values.shape, np.float32(1), np.int32(values.size - 1)

    def accumulate(calls: int) -> None:
        for _ in range(calls):
            saxpy((1,), block, (one, x, r, r))
        cupy.cuda.runtime.deviceSynchronize()

    def alternate(calls: int) -> None:
        for _ in range(0, calls, 2):
            mirror((1,), block, (last, r, y))
            mirror((1,), block, (last, y, r))
        cupy.cuda.runtime.deviceSynchronize()

    return {"accumulate": (accumulate, r.get), "alternate": (alternate, r.get)}


def numba_launches(values: Any) -> Launches:
    if not importlib.util.find_spec("numba"):
        return {}
    # Numba's CUDA target still uses this name, which NumPy 2.5 has dropped.
    vars(np).setdefault("row_stack", np.vstack)
    from numba import cuda

    if not cuda.is_available():
        return {}
    warnings.filterwarnings("ignore", ".*Grid size")

    def saxpy_at(a: Any, x: Any, y: Any, r: Any) -> None:
        r[cuda.threadIdx.x] = a * x[cuda.threadIdx.x] + y[cuda.threadIdx.x]

    def mirror_at(last: Any, x: Any, r: Any) -> None:
        r[cuda.threadIdx.x] = x[last - cuda.threadIdx.x] + 1

    saxpy, mirror = (cuda.jit(each)[1, values.size] for each in (saxpy_at, mirror_at))
    x, y, r = map(cuda.to_device, (values, 0 * values, 0 * values))
    one, last = np.float32(1), np.int32(values.size - 1)

    def accumulate(calls: int) -> None:
        for _ in range(calls):
            saxpy(one, x, r, r)
        cuda.synchronize()

    def alternate(calls: int) -> None:
        for _ in range(0, calls, 2):
            mirror(last, r, y)
            mirror(last, y, r)
        cuda.synchronize()

    return {"accumulate": (accumulate, r.copy_to_host), "alternate": (alternate, r.copy_to_host)}
