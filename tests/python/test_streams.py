import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import brook


def test_a_new_stream_holds_zeros():
    s = brook.Stream((480, 640), np.float32)
    assert (s.shape, s.dtype, s.ndim, s.size, len(s)) == ((480, 640), np.float32, 2, 307200, 480)
    assert not s.numpy().any()
    assert brook.Stream(2, (np.uint8, 4)).shape == (2, 4)
    assert repr(brook.Stream((), ">i2")) == "brook.Stream((), int16)"


def test_asstream_copies_an_array_and_keeps_a_stream():
    x = np.arange(3.0)
    s = brook.asstream(x)
    x[0] = 9
    assert list(s) == [0, 1, 2] and brook.asstream(s) is s
    assert brook.asstream([1, 2], np.uint8).dtype == np.uint8
    assert_array_equal(s.astype(np.int32), np.arange(3, dtype=np.int32))


def test_a_view_outlives_its_stream(m):
    view = brook.asstream(np.arange(12, dtype=np.int32).reshape(3, 4))[1:, 1:3]
    assert_array_equal(m.add(view, view), [[10, 12], [18, 20]])
    assert view[1, 0] == 9 and type(view[1, 0]) is np.int32


def test_copies_share_nothing():
    s = brook.asstream([1, 2, 3])
    others = s.copy(), s[::-1].copy()[::-1], copy.deepcopy(s), pickle.loads(pickle.dumps(s))
    s.fill(7)
    assert [list(each) for each in (s, *others)] == [[7] * 3] + [[1, 2, 3]] * 4


def test_fields_are_views(m):
    s, wanted = brook.Stream(3, m.Body), np.zeros(3, m.Body)
    for each in s, wanted:
        each["position"][:, 1] = [1, 2, 3]
        each["tag"]["alive"][1:] = True
        each["history"][2, 1] = 5
    m.rotate(s["position"], 1, s["position"])
    wanted["position"] = wanted["position"][:, [1, 2, 0]] + 1
    assert_array_equal(s, wanted)


def test_an_overlapping_assignment_reads_the_old_values():
    wanted = np.arange(3**5).reshape((3,) * 5)
    s = brook.asstream(wanted)
    s[...] = s.T
    assert_array_equal(s, wanted.T)


@pytest.mark.parametrize(
    ("action", "error", "message"),
    [
        (lambda: brook.Stream(-1), brook.ShapeError, "negative"),
        (lambda: brook.Stream((1 << 40, 1 << 40)), brook.ShapeError, "too large"),
        (lambda: brook.Stream(1 << 55), brook.Error, "cannot create the stream"),
        (lambda: brook.Stream(2.5), TypeError, "integer"),
        (lambda: brook.Stream(2, np.float16), TypeError, "cannot hold float16"),
        (lambda: brook.asstream(["a"]), TypeError, "cannot hold"),
        (lambda: brook.Stream(2)[2], IndexError, "outside"),
        (lambda: brook.Stream(2)[0, 0], IndexError, "too many"),
        (lambda: brook.Stream(2)[[0]], IndexError, "use a gather"),
        (lambda: brook.Stream(2)["x"], KeyError, "no field"),
        (lambda: brook.Stream(2).reshape(3), brook.ShapeError, "cannot become"),
        (lambda: brook.Stream(2).fill(np.zeros(2)), TypeError, "astype"),
        (lambda: brook.Stream(2).fill([1, 2, 3]), brook.ShapeError, "cannot fill"),
        (lambda: brook.Stream(2, np.uint8).fill(256), OverflowError, "cannot hold 256"),
        (lambda: brook.use_device("no such thing"), brook.Error, "reference"),
    ],
)
def test_mistakes_say_what_is_wrong(action, error, message):
    with pytest.raises(error, match=message):
        action()
