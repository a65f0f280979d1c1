"""The table of an utterance's words, which the arcs of a graph index: one row of numbers for each word."""

from typing import NamedTuple

import numpy as np

from slufst._plumbing.arrays import Ints
from slufst._plumbing.jit import kernel

# A row opens with the word's hashes. A token that has no word, such as "," or "uh", still has one row.
WORD, HASHES = 0, 5  # the hash of the whole word, which those of its affixes follow
LABEL, HMM_ROW, LM_ROW = range(HASHES, HASHES + 3)  # the word's number in the phrase classes, the HMM and the word LM
TOKEN_KEY, LENGTH, FLAGS = range(LM_ROW + 1, LM_ROW + 4)  # its token's hash, count of words, and flags
COST = FLAGS + 1  # what its token costs as a respelling, in units of COST_UNIT
COLUMNS = COST + 1
COST_UNIT = 1e-4
OPENS_NUMERAL, ENDS_NUMERAL, HESITATION = 1, 2, 4

BREAK_WORD = 1


class Features(NamedTuple):
    """Row `i` has the features `keys[offsets[i]:offsets[i + 1]]`."""

    keys: Ints
    offsets: Ints


@kernel
def first_rows(table: Ints) -> Ints:
    """The row at which each token begins."""
    firsts, count, row = np.empty(len(table), np.int32), 0, BREAK_WORD + 1
    while row < len(table):
        firsts[count], count, row = row, count + 1, row + max(1, table[row, LENGTH])
    return firsts[:count]
