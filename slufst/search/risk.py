"""The reading with the fewest expected concept errors."""

import math

import numpy as np

from slufst._plumbing.arrays import Ints
from slufst._plumbing.jit import kernel, lean_kernel
from slufst.search.graph import Paths

CONTENDERS = 12
LONGEST_READING = 200  # concepts; past this, all readings are too improbable for their distances to tell anything


@kernel
def minimum_risk(paths: Paths, symbols: Ints) -> int:
    """The index of the path, among the first few, whose symbols are nearest to those of all `paths` by probability."""
    strings, offsets, count = np.empty(len(paths.arcs), np.int32), np.zeros(len(paths.offsets), np.int32), 0
    for path in range(len(paths.costs)):
        for arc in paths.arcs[paths.offsets[path] : paths.offsets[path + 1]]:
            strings[count], count = symbols[arc], count + (symbols[arc] > 0)
        offsets[path + 1] = count
    best, least, row = 0, np.inf, np.empty(count + 1, np.int32)
    for path in range(min(len(paths.costs), CONTENDERS) if offsets[1] <= LONGEST_READING else 0):
        risk, own = 0.0, strings[offsets[path] : offsets[path + 1]]
        for other in range(len(paths.costs)):
            distance = _edit_distance(own, strings[offsets[other] : offsets[other + 1]], row)
            risk += math.exp(paths.costs[0] - paths.costs[other]) * distance
        if risk < least:
            best, least = path, risk
    return best


@lean_kernel
def _edit_distance(first: Ints, second: Ints, row: Ints) -> int:
    for column in range(len(second) + 1):
        row[column] = column
    for symbol in first:
        diagonal, row[0] = row[0], row[0] + 1
        for column in range(1, len(second) + 1):
            distance = min(row[column] + 1, row[column - 1] + 1, diagonal + (symbol != second[column - 1]))
            diagonal, row[column] = row[column], distance
    return int(row[len(second)])
