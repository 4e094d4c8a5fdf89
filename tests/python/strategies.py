"""Arrays in every layout, and views that NumPy and streams both take."""

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays


def shapes(most_axes=4, least_extent=0):
    return arrays.array_shapes(min_dims=0, max_dims=most_axes, min_side=least_extent, max_side=4)


def numbered(shape, dtype, first=1):
    return (np.arange(np.prod(shape, dtype=int)) + first).astype(dtype).reshape(shape)


@st.composite
def laid_out(draw, values):
    """An array equal to `values`: permuted, strided, reversed, byte-swapped or off alignment."""
    order = draw(st.permutations(range(values.ndim)))
    steps = [draw(st.sampled_from([1, 1, 2, -1, -3])) for _ in order]
    dtype = values.dtype.newbyteorder() if draw(st.booleans()) else values.dtype
    room = [values.shape[axis] * abs(step) for axis, step in zip(order, steps)]
    offset = draw(st.integers(0, 1))
    memory = bytearray(offset + int(np.prod(room, dtype=int)) * dtype.itemsize + 1)
    array = np.ndarray(room, dtype, memory, offset)[(*(slice(None, None, s) for s in steps), ...)]
    array = array.transpose(np.argsort(order))
    array[...] = values
    return array


@st.composite
def views(draw, shape):
    """A function that takes the same view of an array or a stream of that shape."""
    steps = []
    probe = np.zeros(shape)
    for _ in range(draw(st.integers(0, 3))):
        kind = draw(st.sampled_from(["index", "index", "transpose", "reshape"]))
        if kind == "index":
            index = draw(
                arrays.basic_indices(probe.shape, allow_newaxis=True, allow_ellipsis=False)
            )
            parts = (*(index if isinstance(index, tuple) else (index,)), ...)
            steps.append(lambda a, parts=parts: a[parts])
        elif kind == "transpose":
            steps.append(lambda a: a.T)
        elif probe.flags.c_contiguous and probe.size:
            rows = draw(st.sampled_from([n for n in range(1, 9) if probe.size % n == 0]))
            steps.append(lambda a, rows=rows: a.reshape(rows, -1))
        else:
            continue
        probe = steps[-1](probe)

    def take(array):
        for step in steps:
            array = step(array)
        return array

    return take
