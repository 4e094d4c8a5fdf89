"""Loops for Numba, on all cores.

Numba often fails to vectorise a loop inside another, so inner loops are functions of their own.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numba import get_num_threads, njit, prange
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.int32]
Peer = Callable[..., Callable[[], None]]

RADIUS = 4
TAPS = 2 * RADIUS + 1


def serial(function: Callable[..., None]) -> Any:
    return njit(fastmath=True, error_model="numpy", cache=True)(function)


def parallel(function: Callable[..., None]) -> Peer:
    compiled = njit(parallel=True, fastmath=True, cache=True)(function)
    return lambda *arguments: partial(compiled, *arguments)


@serial
def chain_row(a: Floats, b: Floats, r: Floats) -> None:
    for x in range(len(r)):
        r[x] = np.float32(0.5) * np.sqrt(a[x] * a[x] + b[x] * b[x])


@parallel
def chain(a: Floats, b: Floats, r: Floats) -> None:
    for y in prange(len(r)):
        chain_row(a[y], b[y], r[y])


@serial
def softmax_row(a: Floats, r: Floats) -> None:
    top, total = a.max(), np.float32(0)
    for x in range(len(r)):
        r[x] = np.exp(a[x] - top)
        total += r[x]
    for x in range(len(r)):
        r[x] /= total


@parallel
def softmax(a: Floats, r: Floats) -> None:
    for y in prange(len(r)):
        softmax_row(a[y], r[y])


@parallel
def transpose(a: Floats, r: Floats) -> None:
    height, width = r.shape
    for band in prange((height + 7) // 8):
        for x in range(width):
            for y in range(band * 8, min(band * 8 + 8, height)):
                r[y, x] = a[x, y]


@parallel
def permute(a: Floats, r: Floats) -> None:
    depth, height, width = r.shape
    for band in prange((depth + 7) // 8):
        for y in range(height):
            for x in range(width):
                for z in range(band * 8, min(band * 8 + 8, depth)):
                    r[z, y, x] = a[y, x, z]


@serial
def keep_least_sums(first: float, second: Floats, r: Floats) -> None:
    for x in range(len(r)):
        r[x] = min(r[x], first + second[x])


@parallel
def min_plus(a: Floats, b: Floats, r: Floats) -> None:
    for y in prange(len(r)):
        r[y, :] = 1e30
        for k in range(len(b)):
            keep_least_sums(a[y, k], b[k], r[y])


@serial
def add_squared_differences(own: float, others: Floats, r: Floats) -> None:
    for x in range(len(r)):
        difference = own - others[x]
        r[x] += difference * difference


@parallel
def distances(a: Floats, b: Floats, r: Floats) -> None:
    coordinates = b.T.copy()
    for y in prange(len(r)):
        r[y, :] = 0
        for k in range(len(coordinates)):
            add_squared_differences(a[y, k], coordinates[k], r[y])
        np.sqrt(r[y], r[y])


@serial
def add_taps(line: Floats, taps: Floats, r: Floats) -> None:
    last = len(r) - 1
    for x in range(len(r) - 2 * RADIUS):
        total = r[x + RADIUS]
        for i in range(TAPS):
            total += taps[i] * line[x + i]
        r[x + RADIUS] = total
    for x in range(RADIUS):
        for i in range(TAPS):
            r[x] += taps[i] * line[max(x + i - RADIUS, 0)]
            r[last - x] += taps[i] * line[min(last - x + i - RADIUS, last)]


@parallel
def convolve(image: Floats, weights: Floats, r: Floats) -> None:
    for y in prange(len(r)):
        r[y, :] = 0
        for j in range(TAPS):
            source = min(max(int(np.int64(y)) + j - RADIUS, 0), len(r) - 1)
            add_taps(image[source], weights[j], r[y])


@serial
def heat3_row(u: Floats, z: int, y: int, r: Floats) -> None:
    depth, height, width = u.shape
    own, other, row = np.float32(0.4), np.float32(0.1), u[z, y]
    north, south = u[z, max(y - 1, 0)], u[z, min(y + 1, height - 1)]
    below, above = u[max(z - 1, 0), y], u[min(z + 1, depth - 1), y]
    for x in range(width - 2):
        around = north[x + 1] + south[x + 1] + below[x + 1] + above[x + 1]
        r[x + 1] = own * row[x + 1] + other * (row[x] + row[x + 2] + around)
    for x in (0, width - 1):
        beside = row[max(x - 1, 0)] + row[min(x + 1, width - 1)]
        r[x] = own * row[x] + other * (beside + north[x] + south[x] + below[x] + above[x])


@parallel
def heat3(u: Floats, r: Floats) -> None:
    for z in prange(r.shape[0]):
        for y in range(r.shape[1]):
            heat3_row(u, np.int64(z), y, r[z, y])


@serial
def heat2_row(u: Floats, y: int, r: Floats) -> None:
    height, width = u.shape
    fifth, row, north, south = np.float32(0.2), u[y], u[max(y - 1, 0)], u[min(y + 1, height - 1)]
    for x in range(width - 2):
        r[x + 1] = fifth * (row[x] + row[x + 1] + row[x + 2] + north[x + 1] + south[x + 1])
    for x in (0, width - 1):
        beside = row[max(x - 1, 0)] + row[min(x + 1, width - 1)]
        r[x] = fifth * (row[x] + beside + north[x] + south[x])


@parallel
def small_steps(first: Floats, steps: int, r: Floats) -> None:
    spare = np.empty_like(r)
    for step in range(steps):
        into_result = (steps - step) % 2 == 1
        before = first if step == 0 else spare if into_result else r
        after = r if into_result else spare
        for y in prange(len(r)):
            heat2_row(before, np.int64(y), after[y])


@parallel
def count_in_parts(values: NDArray[np.uint8], parts: int, bins: NDArray[np.uint32]) -> None:
    # Four sets of bins in each part, so that equal neighbours do not wait for each other.
    found = np.zeros((parts, 4, 256), np.uint32)
    for part in prange(parts):
        own, sets = (
            values[len(values) * part // parts : len(values) * (part + 1) // parts],
            found[part],
        )
        for i in range(len(own) // 4):
            for j in range(4):
                sets[j, own[4 * i + j]] += 1
        for i in range(len(own) // 4 * 4, len(own)):
            sets[0, own[i]] += 1
    for value in range(256):
        total = 0
        for part in range(parts):
            for j in range(4):
                total += found[part, j, value]
        bins[value] = total


def histogram(values: NDArray[np.uint8], bins: NDArray[np.uint32]) -> Callable[[], None]:
    return count_in_parts(values, get_num_threads(), bins)


@parallel
def spmv(start: Ints, column: Ints, value: Floats, x: Floats, r: Floats) -> None:
    for row in prange(len(r)):
        total = np.float32(0)
        # Unsigned indices spare the test for negative ones.
        for i in range(np.uint32(start[row]), np.uint32(start[row + 1])):
            total += value[i] * x[np.uint32(column[i])]
        r[row] = total
