"""A linear-chain model over hashed features. With sentences of one row it is a plain softmax classifier."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from slufst.arrays import Floats, Ints, Records
from slufst.jit import kernel, lean_kernel, pretyped, vector_kernel
from slufst.storage import check_finite, check_indices
from slufst.taggers.features import Features

UNLIKELY = 1e-5  # a label whose forward probability falls below this is dropped
_SETTLED = -1
_SLOT = np.dtype([("key", "i8"), ("first", "i4"), ("stop", "i4")])


class ChainArrays(NamedTuple):
    slots: Records
    columns: Ints
    weights: Floats
    parts: Ints
    transitions: Floats


@dataclass(frozen=True, eq=False)
class Chain:
    """Feature `keys[i]` adds `weights[offsets[i]:offsets[i + 1]]` to those `columns`.

    A label's score sums the columns `parts[label]`, so that related labels share weights. `transitions[a, b]` is the
    factor for label `b` after `a`; its last row is for the start of a sentence. Label 0 may follow any other.
    A row whose first feature is one of `settled` has label 0, and is not scored.
    """

    keys: Ints
    offsets: Ints
    columns: Ints
    weights: Floats
    parts: Ints
    transitions: Floats
    settled: Ints = field(default_factory=lambda: np.zeros(0, np.int64))

    @cached_property
    def arrays(self) -> ChainArrays:
        slots = _index(
            self.keys, self.offsets, self.settled, 1 << (3 * (len(self.keys) + len(self.settled)) // 2).bit_length()
        )
        return pretyped(ChainArrays(slots, self.columns, self.weights.astype(np.float32), self.parts, self.transitions))

    def check(self) -> None:
        check_finite(self.weights, "a weight")
        check_finite(self.transitions, "a transition")
        if self.settled.dtype != np.int64 or self.settled.ndim != 1:
            raise ValueError("not a list of features")
        check_indices(self.offsets, len(self.weights) + 1, "feature offset")
        check_indices(self.parts, self.parts.size + 1, "label part")
        check_indices(self.columns, int(self.parts.max()) + 1, "column")
        found = (self.keys.dtype.type, len(self.offsets), self.columns.shape, self.parts.ndim, self.transitions.shape)
        if found != (np.int64, len(self.keys) + 1, self.weights.shape, 2, (len(self.parts) + 1, len(self.parts))):
            raise ValueError("the arrays of a linear model do not fit together")


@kernel
def _index(keys: Ints, offsets: Ints, settled: Ints, size: int) -> Records:
    slots = np.zeros(size, _SLOT)
    for feature in range(len(keys)):
        slot = _find(slots, keys[feature])
        slot.key, slot.first, slot.stop = keys[feature], offsets[feature], offsets[feature + 1]
    for key in settled:
        slot = _find(slots, key)
        slot.key, slot.first, slot.stop = key, _SETTLED, _SETTLED
    return slots


@lean_kernel
def _find(slots: Records, key: int) -> Any:
    """The slot of `key`, or the empty one where it would be."""
    slot = key & len(slots) - 1
    while slots[slot].stop and slots[slot].key != key:
        slot = slot + 1 & len(slots) - 1
    return slots[slot]


@kernel
def label_probabilities(chain: ChainArrays, features: Features, bounds: Ints) -> Floats:
    """The posterior of each label in each row. Sentence `i` is rows `bounds[i]:bounds[i + 1]`."""
    slots, labels = chain.slots, len(chain.parts)
    factors, sums = np.zeros((bounds[-1], labels), np.float32), np.zeros(column_count(chain.parts), np.float32)
    probed = np.empty(64, _SLOT)
    for row in range(bounds[-1]):
        keys = features.keys[features.offsets[row] : features.offsets[row + 1]]
        if len(keys) and _find(slots, keys[0]).stop == _SETTLED:
            factors[row, 0] = 1
            continue
        for start in range(0, len(keys), len(probed)):
            _add_features(chain, keys[start : start + len(probed)], probed, sums)
        collect_factors(factors[row], sums, chain.parts)
    posteriors, alive = np.zeros((bounds[-1], labels), np.float32), np.empty((bounds[-1], labels + 1), np.int16)
    backward = np.empty((2, labels), np.float32)
    for sentence in range(len(bounds) - 1):
        start, stop = bounds[sentence], bounds[sentence + 1]
        forward(factors[start:stop], chain.transitions, posteriors[start:stop], alive[start:stop])
        smooth(factors[start:stop], chain.transitions, posteriors[start:stop], alive[start:stop], backward)
    return posteriors


@lean_kernel
def _add_features(chain: ChainArrays, keys: Ints, probed: Records, sums: Floats) -> None:
    for index in range(len(keys)):  # with no branch between them, these reads wait for memory side by side
        probed[index] = chain.slots[keys[index] & len(chain.slots) - 1]
    for index in range(len(keys)):
        slot = probed[index]
        if slot.stop and slot.key != keys[index]:
            slot = _find(chain.slots, keys[index])
        add_weights(sums, chain.columns, chain.weights, slot.first, slot.stop)


@lean_kernel
def column_count(parts: Ints) -> int:
    count = 0
    for label in range(parts.shape[0]):
        for part in range(parts.shape[1]):
            count = max(count, parts[label, part] + 1)
    return count


@lean_kernel
def add_weights(sums: Floats, columns: Ints, weights: Floats, first: int, stop: int) -> None:
    own = weights[first:stop]
    if len(own) == len(sums):  # a common feature has every column, in order, and this loop is vectorised
        for column in range(len(sums)):
            sums[column] += own[column]
    else:
        own_columns = columns[first:stop]
        for index in range(len(own)):
            sums[np.uint32(own_columns[index])] += own[index]


@lean_kernel
def collect_factors(factors: Floats, sums: Floats, parts: Ints) -> None:
    """Turn the sums of columns into each label's factor, the largest being 1, and clear them."""
    top = np.float32(-np.inf)
    for label in range(len(factors)):
        score = np.float32(0)
        for part in range(parts.shape[1]):
            score += sums[np.uint32(parts[label, part])]
        factors[label], top = score, max(top, score)
    for label in range(len(factors)):  # exp as a repeated square, which is vectorised where the library's is not
        factor = np.float32(1) + max(factors[label] - top, np.float32(-30)) * np.float32(1 / 1024)
        for _ in range(10):
            factor *= factor
        factors[label] = factor
    for column in range(len(sums)):
        sums[column] = 0


@lean_kernel
def forward(factors: Floats, transitions: Floats, filtered: Floats, alive: Ints) -> None:
    """Set `filtered`, which must be zero, to P(label | rows so far). `alive[row]` lists its labels, then a count."""
    labels = factors.shape[1]
    for row in range(len(factors)):
        here = filtered[row]
        for index in range(alive[row - 1, labels] if row else 1):
            previous = alive[row - 1, index] if row else labels
            mass, onward = filtered[row - 1, previous] if row else np.float32(1), transitions[previous]
            for label in range(labels):
                here[label] += mass * onward[label]
        scale, count = np.float32(1) / _scale_and_sum(here, factors[row]), 0
        for label in range(labels):
            here[label] *= scale
            if here[label] > UNLIKELY or label == 0:
                alive[row, count], count = label, count + 1
            else:
                here[label] = 0
        alive[row, labels] = count


@vector_kernel
def _scale_and_sum(values: Floats, factors: Floats) -> float:
    total = np.float32(1e-36)
    for index in range(len(values)):
        values[index] *= factors[index]
        total += values[index]
    return total  # type: ignore[return-value]


@lean_kernel
def smooth(factors: Floats, transitions: Floats, filtered: Floats, alive: Ints, backward: Floats) -> None:
    """Turn what `forward` left in `filtered` into posteriors given the whole sentence."""
    labels = factors.shape[1]
    for row in range(len(factors) - 1, -1, -1):
        here, later, total = backward[row & 1], backward[~row & 1], 1e-36
        for label in alive[row, : alive[row, labels]]:
            mass = 1.0
            if row + 1 < len(factors):
                mass = 0.0
                for following in alive[row + 1, : alive[row + 1, labels]]:
                    mass += transitions[label, following] * factors[row + 1, following] * later[following]
            here[label], total = mass, total + mass * filtered[row, label]
        for label in alive[row, : alive[row, labels]]:
            here[label] /= total
            filtered[row, label] *= here[label]
