import inspect
import pickle
import pydoc

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import brook

X = np.arange(4, dtype=np.float32)
N = np.arange(6, dtype=np.int32)


def ints(*values):
    return np.array(values, np.int32)


def test_outputs_that_are_left_out_are_made(m):
    r = m.saxpy(2, X, X)
    assert (type(r), r.shape, r.dtype) == (brook.Stream, (4,), np.float32)
    assert_array_equal(r, 3 * X)
    total = m.total(r)
    assert type(total) is np.float32 and total == 18


def test_an_array_as_an_output_is_filled_and_returned(m):
    x = X.copy()
    assert m.saxpy(2, m.saxpy(2, x, x), x, r=x) is x
    assert_array_equal(x, 7 * X)


def test_arguments_go_by_position_or_name(m):
    x, y = brook.asstream(X), brook.asstream(10 * X)
    # The second turn finds the plans of the first.
    for _ in range(2):
        assert_array_equal(m.saxpy(y=y, x=x, a=2), 12 * X)
        assert_array_equal(m.saxpy(x=y, y=x, a=2), 21 * X)
        assert_array_equal(m.saxpy(2, x, y, None), 12 * X)
    assert_array_equal(m.words(in_=N, self=1, **{"lambda": 3}), 3 * N + 1)


def test_several_results_come_in_the_order_of_the_parameters(m):
    x = ints(0x12, 0x34)
    assert_array_equal(m.split(x=x), [[2, 4], [1, 3]])
    high = np.zeros(2, np.int32)
    low, same = m.split(None, x, high)
    assert same is high and list(high) == [1, 3] and list(low) == [2, 4]


def test_an_element_that_is_not_assigned_keeps_its_value(m):
    assert_array_equal(m.clip(ints(-1, 2), ints(7, 7)), [7, 2])
    assert_array_equal(m.clip(ints(-1, 2)), [0, 2])


def test_numbers_and_lists_take_the_type_of_their_parameter(m):
    assert_array_equal(m.saxpy(np.float64(2), [1, 2], 0.5), [2.5, 4.5])
    assert m.add(1, 2).shape == () and int(m.add(1, 2)) == 3
    assert_array_equal(m.lookup([2, 0, 9], X + 1), [3, 1, 4])


def test_constants_of_every_width_arrive(m):
    r = brook.Stream(1, np.float64)
    for _ in range(2):
        assert m.widths(-3, 0.25, 65535, 1 << 40, (3, 5), r)[0] == -3 + 0.25 + 65535 + 2**40 + 15
    assert_array_equal(m.invert(np.array([True, False]), np.True_), [False, True])


def test_a_known_plan_still_checks_its_numbers(m):
    n, x = brook.asstream(N), brook.asstream(X + 1)
    m.words(n, 1, 1)
    with pytest.raises(OverflowError, match="'lambda' takes int32, which cannot hold 2147483648"):
        m.words(n, 1 << 31, 1)
    m.saxpy(1.0, x, x)
    assert np.isposinf(m.saxpy(1e300, x, x)).all()


def test_gathers(m):
    grid = N.reshape(2, 3)
    assert_array_equal(m.transpose(grid, brook.Stream((3, 2), np.int32)), grid.T)
    assert_array_equal(m.pick(ints(3, 0), [5, 6, 7, 8]), [8, 5])
    square = np.arange(9, dtype=np.int32).reshape(3, 3)
    assert_array_equal(m.transpose(square, square), np.arange(9).reshape(3, 3).T)


def test_a_scatter_keeps_its_values_and_its_inputs_broadcast(m):
    bins = ints(100, 0, 0)
    m.count(ints(0, 2), ints(1, 10).reshape(2, 1), bins)
    assert_array_equal(bins, [111, 0, 11])


def test_a_vout_is_made_or_resized(m):
    assert_array_equal(m.evens(N), [0, 2, 4])
    assert m.evens(ints(1)).shape == (0,)
    kept = brook.Stream(1, np.int32)
    assert m.evens(N + 1, kept) is kept
    assert_array_equal(m.add(kept, kept), [4, 8, 12])


def test_a_float3_is_a_last_axis(m):
    v = np.arange(12, dtype=np.float32).reshape(2, 2, 3)
    assert_array_equal(m.rotate(v, (1, 2, 3)), v[..., [1, 2, 0]] + [1, 2, 3])
    assert_array_equal(m.rotate(v, 1), v[..., [1, 2, 0]] + 1)
    assert_array_equal(m.total3(v), v.sum((0, 1)))


def test_one_stream_serves_as_vectors_and_as_scalars(m):
    v = np.arange(6, dtype=np.float32).reshape(2, 3)
    s = brook.asstream(v)
    for _ in range(3):
        m.rotate(s, 0, s)
        m.saxpy(1, s, s, s)
        v = 2 * v[:, [1, 2, 0]]
    assert_array_equal(s, v)


def test_a_reductions_result_says_what_is_folded(m):
    grid = np.arange(16, dtype=np.float32).reshape(4, 4)
    blocks = grid.reshape(2, 2, 2, 2).sum((1, 3))
    for wanted in grid.sum(1), grid.sum(1, keepdims=True), grid.sum(0, keepdims=True), blocks:
        assert_array_equal(m.total(grid, np.zeros_like(wanted)), wanted)
        assert_array_equal(m.total(grid, brook.Stream(wanted.shape)), wanted)
    # Views have the rank that they show, and not that of their streams.
    rows = brook.Stream((2, 4))
    m.total(brook.asstream(np.stack([0 * grid, grid]))[1], rows[1])
    assert_array_equal(rows, [[0] * 4, grid.sum(1)])


def test_a_reduction_with_several_results(m):
    x = np.array([[-1, 3], [-2, -5]], np.float32)
    assert m.survey(x, 2) == (6, 3)
    high, negatives = m.survey(x, 2, negatives=np.zeros(2, np.int32))
    assert high == 6 and list(negatives) == [1, 2]


def bodies(m):
    b = np.zeros(3, m.Body)
    b["tag"]["alive"] = True, False, True
    b["position"] = np.arange(9).reshape(3, 3)
    b["mass"] = 2, 9, 4
    b["history"] = np.arange(12).reshape(3, 2, 2)
    return b


def test_a_struct_has_the_layout_of_c(m):
    tag = np.dtype([("kind", "u1"), ("alive", "?")])
    fields = [("tag", tag), ("position", "f4", 3), ("mass", "f8"), ("history", "i2", (2, 2))]
    assert m.Body == np.dtype(fields, align=True) and m.Tag == tag


@pytest.mark.parametrize("form", ["aligned", "packed", "swapped", "stream"])
def test_structs_as_elements_and_constants(m, form):
    b = bodies(m)
    packed = np.dtype([(name, m.Body[name]) for name in m.Body.names])
    given = {
        "aligned": b,
        "packed": b.astype(packed),
        "swapped": b.astype(m.Body.newbyteorder()),
        "stream": brook.asstream(b.astype(packed)),
    }[form]
    wanted = b.copy()
    wanted["position"] += b[1]["position"]
    wanted["mass"] = 8, 0, 10
    assert m.heaviest(given) == b[1]
    assert_array_equal(m.drift(given, ((0, False), (3, 4, 5), 0, [[0, 0], [6, 0]])), wanted)
    assert_array_equal(m.drift(given, b[1], given), wanted)


def test_a_domain(m):
    r = np.full((3, 4), -1, np.int32)
    m.number.domain((1, 2), start=(2, 1))(r)
    assert_array_equal(r, [[-1] * 4, [-1] * 4, [-1, 21, 22, -1]])
    assert_array_equal(m.number.domain((2, 2))(), [[0, 1], [10, 11]])
    assert_array_equal(m.number.domain((0, 4))(r), r)


def test_printf_reaches_sys_stdout(m, capsys):
    print("before")
    assert m.say(ints(4, 5)) is None
    print("after")
    assert capsys.readouterr().out == "before\n4 é\n5 é\nafter\n"


def test_a_failed_assertion_raises_and_changes_nothing(m):
    r = brook.asstream(ints(8, 9))
    with pytest.raises(brook.Error, match=r"kernels\.br:\d+.*x > 0"):
        m.positive(ints(1, 0), r)
    assert_array_equal(m.positive(r), [8, 9])


def test_signatures_and_docstrings(m):
    assert m.saxpy.__doc__ == (
        "Scales x, and adds y.\n\n  r = a * x + y\n\n"
        "kernel void saxpy(float a, float x<>, float y<>, out float r<>)"
    )
    assert m.total.__doc__.startswith("Adds up\nall of x.\n\nreduce void total(")
    assert m.split.__doc__.startswith("kernel void split(")
    assert str(inspect.signature(m.transpose)) == "(g: 'int[][]', r: 'out int<>' = None)"
    assert list(inspect.signature(m.words).parameters) == ["in_", "lambda_", "self", "r"]
    assert "Scales x" in pydoc.render_doc(m.saxpy)
    assert {"saxpy", "Body", "geo"} <= set(dir(m))


def test_namespaces_and_pickles(m):
    assert m["geo::negate"] is m.geo.negate
    for kernel in pickle.loads(pickle.dumps((m.geo.negate, m.geo)))[0], m.geo.negate:
        assert_array_equal(kernel(N), -N)
    assert_array_equal(pickle.loads(pickle.dumps(m)).add(N, N), 2 * N)
    with pytest.raises(AttributeError, match="has no 'geo::negat'. It has negate"):
        m.geo.negat(N)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda m: m.saxpy(2, X.astype(float), X), TypeError, r"write x.astype\(np.float32\)"),
        (lambda m: m.saxpy(2, X, brook.asstream(N[:4])), TypeError, "'y' has dtype int32"),
        (lambda m: m.saxpy(2, X, X, np.zeros(4)), TypeError, "make it with dtype=np.float32"),
        (lambda m: m.saxpy(2, X.astype(object), X), TypeError, "has dtype object"),
        (lambda m: m.saxpy(2, np.ma.array(X), X), TypeError, "masked"),
        (lambda m: m.saxpy(2, "text", X), TypeError, "must be an array or a stream, not str"),
        (lambda m: m.saxpy(2, [[1], [2, 3]], X), TypeError, "no array of numbers"),
        (lambda m: m.saxpy("2", X, X), TypeError, "'a' takes float32, not str"),
        (lambda m: m.saxpy(1j, X, X), TypeError, "not complex"),
        (lambda m: m.saxpy(brook.Stream(()), X, X), TypeError, "is a constant"),
        (lambda m: m.saxpy(X, X, X), brook.ShapeError, "takes one value"),
        (lambda m: m.saxpy(2, X), TypeError, "saxpy: argument 'y' is missing"),
        (lambda m: m.saxpy(2, X, X, X, X), TypeError, "takes 4 arguments"),
        (lambda m: m.saxpy(2, X, X, out=X), TypeError, "no parameter 'out', only a, x, y, r"),
        (lambda m: m.saxpy(2, X, X, a=3), TypeError, "given twice"),
        (lambda m: m.saxpy(2, X, X, [0] * 4), TypeError, "not list"),
        (lambda m: m.saxpy(2, X, X, np.broadcast_to(X, 4)), TypeError, "read-only"),
        (lambda m: m.saxpy(2, X, X[:2]), brook.ShapeError, r"'x' \(4,\), 'y' \(2,\)"),
        (lambda m: m.saxpy(2, X, X, brook.Stream(8)), brook.ShapeError, "cannot be broadcast"),
        (lambda m: m.saxpy(2, X.reshape(1, 1, 1, 2, 2), 0), brook.ShapeError, "at most 4 axes"),
        (lambda m: m.add(N, 1.5), TypeError, "takes int32, not float"),
        (lambda m: m.add(N, [1 << 70]), OverflowError, "cannot hold"),
        (lambda m: m.split(N.copy(), N, N[:1].copy()), brook.ShapeError, "must have one shape"),
        (lambda m: m.number(), TypeError, r"pass it, as in r=brook.Stream\(shape, np.int32\)"),
        (lambda m: m.count(N, N), TypeError, "shape of a scatter"),
        (lambda m: m.transpose(N, N.copy()), brook.ShapeError, r"int g\[\]\[\]"),
        (lambda m: m.pick(N, N), brook.ShapeError, r"declares \(4,\)"),
        (lambda m: m.rotate(X, 0), brook.ShapeError, "float3 is a last axis of 3"),
        (lambda m: m.rotate(X[:3], (1, 2)), brook.ShapeError, "takes 3 numbers"),
        (lambda m: m.evens(N, N.copy()), TypeError, "vout"),
        (lambda m: m.total(X, np.zeros(3, np.float32)), brook.ShapeError, "must divide"),
        (lambda m: m.total(X[:0]), brook.Error, "empty"),
        (lambda m: m.total.domain(2)(X), brook.Error, "no domain"),
        (lambda m: m.number.domain(7)(N.copy()), brook.ShapeError, "not within"),
        (lambda m: m.heaviest(X), TypeError, "dtype=module.Body"),
        (lambda m: m.drift(bodies(m), 3), TypeError, "tag, position, mass, history"),
    ],
)
def test_mistakes_say_what_is_wrong(m, call, error, message):
    with pytest.raises(error, match=message):
        call(m)
