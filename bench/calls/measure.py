"""Times calls from Python against C++, CuPy and Numba, and watches memory. It prints tables."""

from __future__ import annotations

import ctypes
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from peers import cupy_launches, numba_launches

import brook

SOURCE = Path(__file__).with_name("calls.br")
SMALL, SMALL_CALLS, SAMPLES = 256, 4000, 11
Calls = Callable[[int], object]


def medians(contenders: dict[str, Calls], calls: int, warm_ups: int) -> dict[str, float]:
    """Seconds for one call. The contenders take turns."""
    samples: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(warm_ups + SAMPLES):
        for name, run in contenders.items():
            start = time.perf_counter()
            run(calls)
            samples[name].append((time.perf_counter() - start) / calls)
    return {name: statistics.median(each[warm_ups:]) for name, each in samples.items()}


class Workloads:
    """The functions of calls.br, in Python, on streams that hold the same as C++'s."""

    def __init__(self, cxx: Any, shape: tuple[int, ...]) -> None:
        self.kernels = brook.load(SOURCE)
        self.arrays = np.random.default_rng(1).integers(-2, 3, (2, *shape), np.int8).astype("f4")
        self.x, self.y = map(brook.asstream, self.arrays)
        self.r = brook.Stream(shape, np.float32)
        self.result = 0.0
        pointers = (ctypes.c_void_p(array.ctypes.data) for array in self.arrays)
        cxx.prepare(*(1, *shape)[-2:], *pointers)

    def accumulate(self, calls: int) -> None:
        saxpy, x, r = self.kernels.saxpy, self.x, self.r
        for _ in range(calls):
            saxpy(1.0, x, r, r)
        brook.finish()

    def alternate(self, calls: int) -> None:
        mirror, y, r, last = self.kernels.mirror, self.y, self.r, self.r.size - 1
        for _ in range(0, calls, 2):
            mirror(last, r, y)
            mirror(last, y, r)
        brook.finish()

    def triad(self, calls: int) -> None:
        for _ in range(calls):
            self.kernels.saxpy(2, self.x, self.y, self.r)
            brook.finish()

    def dot_product(self, calls: int) -> None:
        for _ in range(calls):
            self.result = self.kernels.total(self.kernels.times(self.x, self.y))

    def matmul(self, calls: int) -> None:
        for _ in range(calls):
            self.kernels.product(self.x, self.y, self.r)
        brook.finish()


def require(holds: object, what: str) -> None:
    if not holds:
        sys.exit(f"wrong result: {what}")


def small_launches(cxx: Any) -> None:
    print("| Small launch, µs | Python | C++ | CuPy | Numba |\n|---|--:|--:|--:|--:|")
    for name, label in ("accumulate", "that fuses"), ("alternate", "that cannot fuse"):
        ours = Workloads(cxx, (SMALL,))
        peers = {
            peer: made[name]
            for peer, make in (("CuPy", cupy_launches), ("Numba", numba_launches))
            if (made := make(ours.arrays[0]))
        }
        runs = {"Python": getattr(ours, name), "C++": getattr(cxx, name)}
        runs.update({peer: run for peer, (run, _) in peers.items()})
        times = medians(runs, SMALL_CALLS, 5)
        step = ours.arrays[0] if name == "accumulate" else np.ones(SMALL)
        wanted = (5 + SAMPLES) * SMALL_CALLS * step
        require((ours.r.numpy() == wanted).all() and cxx.checksum() == wanted.sum(), name)
        for peer, (_, result) in peers.items():
            require((result() == wanted).all(), f"{peer}'s {name}")
        cells = [
            f"{times[n] * 1e6:.1f}" if n in times else ""
            for n in (*list(runs)[:2], "CuPy", "Numba")
        ]
        print(f"| {label} | {' | '.join(cells)} |")


def large_launches(cxx: Any, side: int) -> None:
    print("\n| Large launch | Python, ms | C++, ms | Ratio |\n|---|--:|--:|--:|")
    for name, extent in ("triad", side), ("dot_product", side), ("matmul", side // 4):
        ours = Workloads(cxx, (extent, extent))
        times = medians({"Python": getattr(ours, name), "C++": getattr(cxx, name)}, 10, 20)
        x, y = ours.arrays
        if name == "dot_product":
            require(ours.result == cxx.last_result() == (x * y).sum(dtype=float), name)
        else:
            wanted = 2 * x + y if name == "triad" else x @ y
            require((ours.r.numpy() == wanted).all(), name)
            require(cxx.checksum() == wanted.sum(dtype=float), name + " in C++")
        python, native = times.values()
        row = f"{python * 1e3:.3f} | {native * 1e3:.3f} | {native / python:.2f}"
        print(f"| {name.replace('_', ' ')}, {extent}x{extent} | {row} |")


def cached_load() -> None:
    program = (
        "import brook, sys, time; start = time.perf_counter(); brook.load(sys.argv[1]);"
        "print(time.perf_counter() - start)"
    )
    command = [sys.executable, "-c", program, str(SOURCE)]
    seconds = statistics.median(float(subprocess.check_output(command)) for _ in range(5))
    print(f"\nA cached load, the first of its process, takes {seconds * 1e3:.1f} ms.")


def resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def memory() -> None:
    x, kernels = brook.Stream(SMALL), brook.load(SOURCE)

    def launches(count: int) -> None:
        for _ in range(count // 2):
            kernels.mirror(SMALL - 1, kernels.saxpy(1.0, x, x), x)

    def loads(count: int) -> None:
        for _ in range(count):
            brook.load(SOURCE).saxpy(1.0, x, x).numpy()

    for action, count in (launches, 1_000_000), (loads, 1000):
        action(count // 5)
        brook.finish()
        before = resident_bytes()
        action(count)
        brook.finish()
        print(f"{count:,} {action.__name__} add {(resident_bytes() - before) // 1024} KiB.")


def main() -> None:
    os.environ.setdefault("BRT_OPT", "2")
    with tempfile.TemporaryDirectory() as folder:
        brcc = Path(brook.__file__).with_name("_prefix") / "bin" / "brcc"
        library = Path(folder, "calls.so")
        subprocess.run([brcc, "build", "-shared", SOURCE, "-o", library], check=True)
        cxx = ctypes.CDLL(str(library))
    cxx.checksum.restype = cxx.last_result.restype = ctypes.c_double
    print(f"{brook.device().name}; medians of {SAMPLES} samples.\n")
    small_launches(cxx)
    large_launches(cxx, int(sys.argv[1]) if len(sys.argv) > 1 else 8192)
    cached_load()
    memory()


if __name__ == "__main__":
    main()
