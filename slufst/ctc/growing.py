"""Arrays that kernels append to."""

import numpy as np

from slufst._plumbing.arrays import Records
from slufst._plumbing.jit import kernel


@kernel
def grown(records: Records, size: int) -> Records:
    """`records`, or a longer copy if they are fewer than `size`."""
    if size <= len(records):
        return records
    longer = np.empty(2 * size, records.dtype)
    for index in range(len(records)):
        longer[index] = records[index]
    return longer
