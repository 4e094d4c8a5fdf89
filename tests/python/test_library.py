import numpy as np
import pytest
from numpy.testing import assert_array_equal

import brook

RANDOM = np.random.default_rng(1)
KEYS = RANDOM.integers(0, 20, 1000).astype(np.int32)
VALUES = RANDOM.integers(-99, 99, 1000).astype(np.int32)
POINTS = RANDOM.integers(0, 9, (1000, 3)).astype(np.float32)


def test_totals():
    grid = VALUES.reshape(10, 100)
    for ours, theirs in (brook.sum, np.sum), (brook.minimum, np.min), (brook.argmax, np.argmax):
        assert ours(grid) == theirs(grid) and ours(grid).dtype == theirs(grid).dtype
        for axis in 0, -1:
            assert_array_equal(ours(grid, axis), theirs(grid, axis))
    assert brook.maximum(POINTS.reshape(2, 2, 2, 5, 75)) == POINTS.max()


def test_sums_widen_as_numpys_do():
    large = np.full(4, 2**30, np.int32)
    assert brook.sum(large) == 2**32 and brook.sum(large, dtype=np.int32) == 0
    assert brook.sum(KEYS > 3) == np.sum(KEYS > 3)
    assert brook.sum(large[:0]) == 0
    assert_array_equal(brook.sum(np.zeros((0, 2), np.int32), 0), [0, 0])


def test_scans(m):
    assert_array_equal(brook.inclusive_scan(VALUES), np.cumsum(VALUES))
    assert_array_equal(brook.exclusive_scan(VALUES), np.cumsum(VALUES) - VALUES)
    assert_array_equal(brook.inclusive_scan(POINTS, m.total3), np.cumsum(POINTS, 0))
    out = np.zeros_like(VALUES)[::-1]
    assert brook.exclusive_scan(VALUES, m.larger, 50, out=out) is out
    assert_array_equal(out, np.maximum.accumulate([50, *VALUES[:-1]]))


def test_compact(m):
    flags = KEYS < 7
    assert_array_equal(brook.compact(VALUES, flags), VALUES[flags])
    wide = np.tile(POINTS, 3)
    assert_array_equal(brook.compact(wide, flags), wide[flags])
    assert brook.compact(POINTS[:0], flags[:0]).shape == (0, 3)


def test_sorts():
    keys = brook.asstream(KEYS)
    assert_array_equal(brook.sort(keys), np.sort(KEYS))
    brook.sort(keys[::2], out=keys[::2])
    assert_array_equal(keys, np.stack([np.sort(KEYS[::2]), KEYS[1::2]], 1).ravel())
    order = np.argsort(KEYS, kind="stable")
    ordered, moved = brook.sort_by_key(KEYS, POINTS)
    assert_array_equal(ordered, KEYS[order])
    assert_array_equal(moved, POINTS[order])


def test_a_large_array_sorts_in_place():
    keys = RANDOM.permutation(200_000).astype(np.int32)
    brook.sort(keys, out=keys)
    assert_array_equal(keys, np.arange(200_000))


def test_folds_by_key(m):
    keys = np.sort(KEYS)
    unique, starts = np.unique(keys, return_index=True)
    assert_array_equal(brook.reduce_by_key(keys, VALUES), [unique, np.add.reduceat(VALUES, starts)])
    most = brook.reduce_by_key(keys, VALUES, m.larger)[1]
    assert_array_equal(most, np.maximum.reduceat(VALUES, starts))
    runs = np.split(VALUES, starts[1:])
    wanted = np.concatenate([np.cumsum(run) for run in runs])
    assert_array_equal(brook.inclusive_scan_by_key(keys, VALUES), wanted)


def test_lower_bound():
    keys = np.sort(KEYS)
    assert_array_equal(brook.lower_bound(keys, VALUES), np.searchsorted(keys, VALUES))
    assert int(brook.lower_bound(keys, 5)) == np.searchsorted(keys, 5)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda m: brook.minimum(KEYS[:0]), brook.Error, "empty"),
        (lambda m: brook.sum(KEYS, 1), brook.ShapeError, "axis=1"),
        (lambda m: brook.sum(np.zeros(2, m.Body)), TypeError, "not structs"),
        (lambda m: brook.compact(VALUES, KEYS[1:]), brook.ShapeError, "one item for each"),
        (lambda m: brook.inclusive_scan(VALUES, m.total), TypeError, "total takes float"),
        (lambda m: brook.inclusive_scan(VALUES, m.add), brook.Error, "not a reduction"),
        (lambda m: brook.inclusive_scan(VALUES, max), TypeError, "reduce kernel"),
        (lambda m: brook.exclusive_scan(VALUES, m.larger), TypeError, "first value"),
        (lambda m: brook.sort(KEYS, out=POINTS), TypeError, "dtype=int32"),
        (lambda m: brook.lower_bound(KEYS, POINTS), TypeError, r"astype\(np.int32\)"),
    ],
)
def test_mistakes_say_what_is_wrong(m, call, error, message):
    with pytest.raises(error, match=message):
        call(m)
