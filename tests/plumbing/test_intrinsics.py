import itertools
import math

import numpy as np
import pytest

from slufst._plumbing.jit import kernel


@kernel
def extremes(first, second):
    return min(first, second), max(first, second), min(first, second, 0)


@kernel
def allocate(size, like):
    return (
        np.zeros(size),
        np.zeros((size, 2), dtype=np.int16),
        np.zeros(like.shape, like.dtype),
        np.empty(size),
    )


def test_min_and_max_are_those_of_python():
    for first, second in itertools.product((-1.5, 0.0, math.inf, math.nan), (-2, 3)):
        np.testing.assert_equal(extremes(first, second), extremes.py_func(first, second))


def test_arrays_are_those_of_numpy():
    like = np.ones((2, 3), [("a", "i4"), ("b", "f8")])
    found, expected = allocate(3, like), allocate.py_func(3, like)
    assert [(each.shape, each.dtype) for each in found] == [(each.shape, each.dtype) for each in expected]
    assert not any(any(each.tobytes()) for each in found[:3])
    with pytest.raises(ValueError, match="negative"):
        allocate(-1, like)
