"""Random layouts and shapes, against NumPy."""

import array
import contextlib
import ctypes

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from numpy.testing import assert_array_equal
from strategies import laid_out, numbered, shapes, views

import brook


def assert_same(stream, wanted):
    assert stream.shape == wanted.shape
    assert_array_equal(stream, wanted)


@given(st.data(), arrays.mutually_broadcastable_shapes(num_shapes=2, max_dims=4, min_side=0))
def test_inputs_broadcast_in_any_layout(m, data, drawn):
    a, b = (data.draw(laid_out(numbered(s, np.int32, 100))) for s in drawn.input_shapes)
    a.flags.writeable = False
    assert_same(m.add(a, b), a + b)
    assert_same(m.add(brook.asstream(a), brook.asstream(b)), a + b)
    r = data.draw(laid_out(numbered(drawn.result_shape, np.int32)))
    assert_same(m.add(a, b, r), a + b)


@given(shapes(), shapes(), shapes())
def test_shapes_are_refused_just_when_numpy_refuses_them(m, first, second, third):
    a, b, r = (numbered(shape, np.int32) for shape in (first, second, third))
    try:
        wanted = np.add(a, b, out=r.copy())
    except ValueError:
        with pytest.raises(brook.ShapeError):
            m.add(a, b, r)
    else:
        assert_same(m.add(a, b, r), wanted)


@given(st.data(), shapes(3))
def test_vectors_in_any_layout(m, data, shape):
    v = data.draw(laid_out(numbered((*shape, 3), np.float32)))
    r = data.draw(laid_out(np.zeros_like(v, np.float32)))
    assert_same(m.rotate(v, 0, r), v[..., [1, 2, 0]])


@given(st.data(), shapes(5), st.sampled_from(["u1", "i2", "f4", "f8"]))
def test_views_read_and_write_what_numpys_do(data, shape, dtype):
    whole = numbered(shape, dtype)
    stream = brook.asstream(data.draw(laid_out(whole)))
    for _ in range(2):
        take = data.draw(views(shape))
        assert_same(take(stream), take(whole))
        value = numbered(take(whole).shape[data.draw(st.integers(0, 5)) :], dtype, 50)
        take(stream)[...] = data.draw(st.sampled_from([np.asarray, brook.asstream]))(value)
        take(whole)[...] = value
        assert_same(stream, whole)


@given(st.data(), shapes(4, 1), st.booleans())
def test_views_of_one_memory_in_one_call(m, data, shape, on_device):
    whole = numbered(shape, np.int32)
    memory = brook.asstream(whole) if on_device else whole.copy()
    for _ in range(2):
        written, other = data.draw(views(shape)), data.draw(views(shape))
        target = written(whole)
        assume(target.ndim <= 4)
        try:
            wanted = np.add(target, other(whole), out=target.copy())
        except ValueError:
            other, wanted = written, 2 * target
        m.add(written(memory), other(memory), written(memory))
        target[...] = wanted
        assert_same(memory, whole)


@given(st.data(), shapes(2, 1))
def test_views_as_vectors(m, data, shape):
    whole = numbered((3, *shape, 3), np.float32)
    stream = brook.asstream(whole)
    take = data.draw(views(whole.shape))
    assume(take(whole).shape[-1:] == (3,) and take(whole).ndim <= 5)
    m.rotate(take(stream), 0, take(stream))
    take(whole)[...] = take(whole)[..., [1, 2, 0]]
    assert_same(take(stream), take(whole))
    assert_same(stream, whole)


@given(st.data(), shapes(4, 1))
def test_totals_along_any_axes_of_any_view(data, shape):
    whole = numbered(shape, np.int32) * 37 % 11
    take = data.draw(views(shape))
    part, view = take(np.asarray(whole)), take(brook.asstream(whole))
    assume(part.size and part.ndim <= 4)
    axis = data.draw(st.none() | arrays.valid_tuple_axes(part.ndim))
    keepdims = data.draw(st.booleans())
    assert_same(brook.maximum(view, axis, keepdims=keepdims), part.max(axis, keepdims=keepdims))


ANYTHING = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.complex_numbers()
    | st.text(max_size=3)
    | st.binary(max_size=8)
    | st.builds(object)
    | arrays.arrays(arrays.scalar_dtypes() | arrays.array_dtypes(), shapes(2))
    | arrays.arrays(st.sampled_from(["i4", "f4"]), shapes(5))
    | st.builds(brook.Stream, shapes(5), st.sampled_from(["i4", "f4"])),
    lambda inner: st.lists(inner, max_size=3) | st.tuples(inner, inner),
    max_leaves=3,
)


@given(st.data(), st.lists(ANYTHING, min_size=1, max_size=3))
def test_any_arguments_give_a_result_or_a_clear_error(m, data, arguments):
    kernels = m.add, m.rotate, m.transpose, m.count, m.evens, m.total, m.drift, m.heaviest
    others = brook.asstream, brook.compact, brook.Stream((2, 2)).__getitem__, brook.Stream(2).fill
    function = data.draw(st.sampled_from([*kernels, *others]))
    try:
        function(*arguments)
    except (TypeError, ValueError, OverflowError, LookupError, brook.Error) as error:
        assert str(error)
    assert int(m.add(1, 2)) == 3


class OnlyDlpack:
    def __init__(self, array, kind=1):
        self.array, self.kind = array, kind

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.kind, 0


def test_the_buffer_protocol_and_dlpack(m):
    x = np.arange(6, dtype=np.int32)
    for given_x in array.array("i", x), (ctypes.c_int * 6)(*x), memoryview(x), OnlyDlpack(x):
        assert_same(m.add(given_x, x), 2 * x)
    assert_same(m.add(OnlyDlpack(x[::-2]), 0), x[::-2])
    r = array.array("i", [0] * 6)
    assert m.add(x, x, r) is r and list(r) == list(2 * x)
    assert_same(brook.asstream(b"ab"), np.array([97, 98], np.uint8))
    assert_same(np.from_dlpack(brook.asstream(x)), x)
    with pytest.raises(TypeError, match="another library's device"):
        m.add(OnlyDlpack(x, kind=2), x)


def test_dlpack_as_an_output_is_filled_or_refused(m):
    x, r = np.arange(3, dtype=np.int32), np.zeros(3, np.int32)
    may_write = np.from_dlpack(OnlyDlpack(r)).flags.writeable
    with contextlib.nullcontext() if may_write else pytest.raises(TypeError, match="read-only"):
        m.add(x, x, OnlyDlpack(r))
    assert_same(r, 2 * x * may_write)


def starting_at(offset, count):
    """An array that starts so many bytes into a page."""
    memory = np.zeros(4 * count + 8192, np.uint8)
    start = -memory.ctypes.data % 4096 + offset
    return memory[start : start + 4 * count].view(np.int32)


@pytest.mark.parametrize("offset", [0, 1, 4, 16, 48])
def test_large_arrays_at_any_address(m, offset):
    count = 300_001
    x, r = starting_at(offset, count), starting_at(offset, count)
    x[:] = wanted = np.arange(count, dtype=np.int32)
    made = m.add(x, x)
    m.add(x, 1, r)
    # The call is over, so the array is the caller's again.
    x[:] = 0
    assert_same(made, 2 * wanted)
    assert_same(m.add(r, r, r), 2 * wanted + 2)
    m.add(r[:-4], 0, r[4:])
    assert_same(r[4:], 2 * wanted[:-4] + 2)


def test_a_large_array_that_is_gathered_and_written(m):
    grid = numbered((400, 400), np.int32)
    assert_same(m.transpose(grid, grid), numbered((400, 400), np.int32).T)
