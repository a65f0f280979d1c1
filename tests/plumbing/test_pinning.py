import copy
import pickle
from typing import NamedTuple

import numpy as np

from slufst._plumbing.jit import kernel
from slufst._plumbing.jit.intrinsics import prefetch
from slufst._plumbing.jit.pinning import pinned


class Parts(NamedTuple):
    count: int
    missing: None
    grid: np.ndarray
    inner: tuple
    records: np.ndarray


@kernel
def read(parts, row):
    prefetch(parts.records, 1 << 40)
    return (
        parts.count,
        parts.grid[row, 1],
        parts.grid[row + 1, -1],
        parts.inner[0],
        parts.inner[1][-1],
        parts.records[1].b,
    )


def parts():
    records = np.array([(1, 2.5), (3, 4.5)], [("a", "i4"), ("b", "f4")])
    return Parts(7, None, np.arange(12).reshape(3, 4)[:, ::2], (0.25, np.array([5, 6], np.int16)), records)


def test_a_kernel_reads_pinned_arrays_as_it_reads_plain_ones():
    assert read(pinned(parts()), 1) == read(parts(), 1) == (7, 6, 10, 0.25, 6, 4.5)


def test_a_copy_of_pinned_arrays_has_its_own_memory():
    own = parts()
    copies = [copy.deepcopy(pinned(own)), pickle.loads(pickle.dumps(pinned(own)))]
    own.grid[:] = 0
    assert [read(each, 1)[1] for each in copies] == [6, 6]
