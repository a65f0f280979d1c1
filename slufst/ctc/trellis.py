"""The record that the beam search leaves: a graph of back pointers, from which the word lattice is read."""

import numpy as np

from slufst._plumbing.arrays import Records
from slufst._plumbing.jit import kernel

START, NO_POINT = 0, -1

# A point is the end of a word, reached from `first`; or, with no word, the place where two paths met. Then `second` is
# the worse of them by `behind`. Points only lead back to earlier ones. `acoustic` and `second_acoustic` are the costs
# since those points, `price` is what the word pays for being unknown, and it fills the frames from `began` to `ended`.
POINT = np.dtype(
    [("first", "i4"), ("second", "i4"), ("word", "i4"), ("began", "i4"), ("ended", "i4"), ("price", "f4"),
     ("acoustic", "f4"), ("second_acoustic", "f4"), ("behind", "f4")],
    align=True,
)  # fmt: skip


@kernel
def highest_best_word(points: Records) -> int:
    """The highest word number on the best path. Words outside the lexical tree are numbered after its own."""
    here, highest = len(points) - 1, -1
    while here != START:
        here, highest = points[here].first, max(highest, points[here].word)
    return highest
