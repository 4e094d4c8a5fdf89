import numpy as np
import pytest
from numpy.testing import assert_array_equal

import brook

SOURCE = """
// Any type will do.
template <class T> kernel void scale(T a, T x<>, out T r<>) { r = a * x; }
template kernel scale<float4>;
template <class From, class To> kernel void cast(From x<>, out To r<>) { r = (To)x; }
template <class T> reduce void most(T x<>, reduce T r<>) { r = max(r, x); }
template <int N> kernel void shift(int x<>, out int r<>) { r = x + N; }
template kernel shift<1>;
template kernel shift<2>;
template <class T> kernel void size(T a, int x<>, out int r<>) { r = sizeof(T); }

kernel void kind(int x<>, out int r<>) { r = 1; }
kernel void kind(uchar y<>, out int r<>) { r = 2; }

template <class T> struct Pair { T first, second; };
kernel void swap(Pair<int> p<>, out Pair<int> r<>) { r.first = p.second; r.second = p.first; }

namespace a { struct Item { int n; }; }
struct Item { struct Part { float x; } part; };
struct Nothing {};
kernel void items(Nothing none, a::Item i<>, out Item r<>) { r.part.x = i.n; }

enum class Side : short { Left, Right };
kernel void is_right(Side side<>, fixed level<>, out float r<>) {
  r = side == Side::Right ? level : -1;
}
"""


@pytest.fixture(scope="module")
def t():
    return brook.compile(SOURCE, options=["-Wno-unused-parameter"])


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int32])
def test_the_dtype_chooses_the_instance(t, dtype):
    x = np.array([1, 7, 3], dtype)
    for given in x, brook.asstream(x), brook.asstream(x):
        r = t.scale(3, given)
        assert r.dtype == dtype and t.most(r).dtype == dtype
        assert list(r) == [3, 21, 9] and t.most(r) == 21
    assert_array_equal(brook.inclusive_scan(x, t.most), [1, 7, 7])


def test_a_vector_is_chosen_only_where_scalars_fail(t):
    x = np.ones((2, 4), np.float32)
    assert_array_equal(t.scale((1, 2, 3, 4), x), [[1, 2, 3, 4]] * 2)
    assert_array_equal(t.scale(2, x[:, :3]), 2 * x[:, :3])
    with pytest.raises(brook.ShapeError, match="last axis of 4"):
        t.scale["float4"](2, x[:, :3])


def test_an_output_chooses_too(t):
    x = np.array([1.5, -2.5])
    assert_array_equal(t.cast(x, np.zeros(2, np.int32)), [1, -2])
    assert t.cast["double, float"](x).dtype == np.float32
    with pytest.raises(TypeError, match=r'cast<double, float>.*cast<double, int>.*pass.*\["'):
        t.cast(x)


def test_a_constant_chooses_if_nothing_else_does(t):
    x = brook.Stream(1, np.int32)
    assert [t.size(a, x)[0] for a in (0.5, np.float32(1), 0.5, 3)] == [8, 4, 8, 4]
    with pytest.raises(OverflowError):
        t.size(1 << 40, x)


def test_an_instance_by_name(t):
    assert int(t.shift[2](1)) == 3 and int(t["shift<1>"](1)) == 2
    with pytest.raises(TypeError, match=r'shift\["1"\], shift\["2"\]'):
        t.shift(1)
    with pytest.raises(KeyError, match="template kernel shift<3>;"):
        t.shift[3]


def test_a_missing_instance_says_what_to_write(t):
    with pytest.raises(
        TypeError, match=r"astype\(np.float32\), or add 'template kernel scale<long>;'"
    ):
        t.scale(2, np.arange(3, dtype=np.int64))


def test_overloads(t):
    assert t.kind(np.zeros(1, np.int32))[0] == 1
    assert t.kind(y=np.zeros(1, np.uint8))[0] == 2


def test_a_template_has_one_docstring(t):
    assert t.scale.__doc__.count("Any type will do.") == 1
    assert "scale<double>(double a" in t.scale.__doc__


def test_struct_templates_enums_and_fixed_point(t):
    assert t.swap(np.array([(1, 2)], t["Pair<int>"]))[0].tolist() == (2, 1)
    r = t.is_right(np.array([0, 1], np.int16), np.array([255, 255], np.uint8))
    assert_array_equal(r, [-1, 1])


def test_structs_of_one_name_and_an_empty_one(t):
    assert t.a.Item.names == ("n",) and t.Item["part"] == t["Item::Part"]
    assert t.items((), np.array([(3,)], t.a.Item))[0]["part"]["x"] == 3
