"""A linear-chain model over hashed features. With sentences of one row it is a plain softmax classifier."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from slufst._plumbing.arrays import Floats, Ints, Records
from slufst._plumbing.jit import kernel, lean_kernel
from slufst._plumbing.jit.intrinsics import prefetch
from slufst.search.word_table import Features
from slufst.storage.checks import check_finite, check_indices
from slufst.taggers.forward_backward import UNLIKELY, chain_posteriors, exponentiate

_SLOT = np.dtype([("key", "i8"), ("first", "i4"), ("stop", "i4")])
_SETTLED = -1
_LANES = 16  # whole rows are padded to a multiple of this, so that vector instructions leave no remainder
_SPARSE_SHARE = 5  # a feature with a weight for over one label in this many is faster as a whole row
_ROWS_AT_ONCE = 16
_CACHE_LINE = 32  # weights


class ChainArrays(NamedTuple):
    """A LinearChain laid out for few cache misses, which are most of the cost of tagging.

    `slots` is a hash table of the features. Each has `weights[first:stop]`, in multiples of `unit`: either `width` of
    them, one for each label, or fewer, which are pairs of a label and its weight. The first `width` weights are zeros.
    The `labels` are padded to `width` with ones that no transition reaches.
    """

    slots: Records
    weights: Ints
    unit: float
    labels: int
    width: int
    transitions: Floats


@dataclass(frozen=True, eq=False)
class LinearChain:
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
        parts, width = self.parts.ravel(), -(-len(self.parts) // _LANES) * _LANES
        sharers, sharing = np.argsort(parts, kind="stable") // self.parts.shape[1], np.bincount(parts)
        weights = self.weights.astype(np.float32)
        unit = float(np.abs(weights).max(initial=1.0)) * self.parts.shape[1] / np.iinfo(np.int16).max
        slots = np.zeros(1 << (3 * (len(self.keys) + len(self.settled)) // 2).bit_length(), _SLOT)
        packed = np.zeros(width + _SPARSE_SHARE * int(sharing[self.columns].sum()), np.int16)
        features = self.keys, self.offsets, self.columns, weights / np.float32(unit), self.settled
        size = _index(*features, sharers, np.append(0, sharing.cumsum()), width, slots, packed)
        labels, transitions = len(self.parts), np.zeros((width + 1, width), np.float32)
        transitions[[*range(labels), width], :labels] = self.transitions
        return ChainArrays(slots, packed[:size].copy(), unit, labels, width, transitions)

    def check(self) -> None:
        check_finite(self.weights, "a weight")
        check_finite(self.transitions, "a transition")
        if self.settled.dtype != np.int64 or self.settled.ndim != 1:
            raise ValueError("not a list of features")
        check_indices(self.offsets, len(self.weights) + 1, "feature offset")
        check_indices(self.parts, self.parts.size + 1, "label part")
        check_indices(self.columns, int(self.parts.max()) + 1, "column")
        found = (self.keys.dtype.type, len(self.offsets), self.columns.shape, self.parts.ndim, self.transitions.shape)
        if (np.diff(self.offsets.astype(np.int64)) < 0).any():
            raise ValueError("the features of a linear model overlap")
        if found != (np.int64, len(self.keys) + 1, self.weights.shape, 2, (len(self.parts) + 1, len(self.parts))):
            raise ValueError("the arrays of a linear model do not fit together")


@kernel
def _index(
    keys: Ints, offsets: Ints, columns: Ints, weights: Floats, settled: Ints, sharers: Ints, bounds: Ints, width: int,
    slots: Records, packed: Ints,
) -> int:  # fmt: skip
    """Fill `slots` and `packed`, and return how much of it is used. Column `c` is part of the labels
    `sharers[bounds[c]:bounds[c + 1]]`."""
    sums, touched, size = np.zeros(width, np.float32), np.empty(len(sharers) + 1, np.int32), width
    for feature in range(len(keys)):
        slot, count = _find(slots, keys[feature]), 0
        for index in range(offsets[feature], offsets[feature + 1]):
            for label in sharers[bounds[columns[index]] : bounds[columns[index] + 1]]:
                touched[count], count = label, min(count + (sums[label] == 0), len(sharers))
                sums[label] += weights[index]
        slot.key, slot.first = keys[feature], size
        if count * _SPARSE_SHARE > width:
            for label in range(width):
                packed[size], sums[label], size = round(sums[label]), 0, size + 1
        else:
            for label in touched[:count]:
                packed[size], packed[size + 1], sums[label], size = label, round(sums[label]), 0, size + 2
        slot.stop = size
    for key in settled:
        slot = _find(slots, key)
        slot.key, slot.first, slot.stop = key, _SETTLED, _SETTLED
    return size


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
    padded = padded_posteriors(chain, features, bounds)[0]
    posteriors = np.empty((len(padded), chain.labels), np.float32)
    for row in range(len(padded)):
        for label in range(chain.labels):
            posteriors[row, label] = padded[row, label]
    return posteriors


@kernel
def padded_posteriors(chain: ChainArrays, features: Features, bounds: Ints) -> tuple[Floats, Ints]:
    """The same as `chain_posteriors` gives them, for `width` labels."""
    factors = np.empty((bounds[-1], chain.width), np.float32)
    found, sums = np.empty(len(features.keys), _SLOT), np.zeros(chain.width, np.int32)
    dense = np.empty(len(features.keys) + 3, np.int32)
    for first in range(0, bounds[-1], _ROWS_AT_ONCE):
        stop = min(first + _ROWS_AT_ONCE, bounds[-1])
        _look_up(chain, features, first, stop, found)
        for row in range(first, stop):
            own = found[features.offsets[row] : features.offsets[row + 1]]
            if len(own) and own[0].stop == _SETTLED:
                factors[row, 0], factors[row, chain.width - 1] = 1, 0
            else:
                _add_weights(chain, own, dense, sums)
                _set_factors(chain, sums, factors[row])
    return chain_posteriors(factors, chain.transitions, bounds, UNLIKELY)


@lean_kernel
def _look_up(chain: ChainArrays, features: Features, first: int, stop: int, found: Records) -> None:
    """Find the slots of some rows' features. All are prefetched first, so that cache misses overlap."""
    keys, offsets = features
    for row in range(first, stop):
        if offsets[row] < offsets[row + 1]:
            found[offsets[row]] = _find(chain.slots, keys[offsets[row]])
            for index in range(offsets[row] + 1, offsets[row + 1] if found[offsets[row]].stop != _SETTLED else 0):
                prefetch(chain.slots, keys[index] & len(chain.slots) - 1)
    for row in range(first, stop):
        if offsets[row] < offsets[row + 1] and found[offsets[row]].stop != _SETTLED:
            for index in range(offsets[row], offsets[row + 1]):
                found[index] = _find(chain.slots, keys[index])
                prefetch(chain.weights, found[index].first)
                prefetch(chain.weights, found[index].first + _CACHE_LINE)


@lean_kernel
def _add_weights(chain: ChainArrays, found: Records, dense: Ints, sums: Ints) -> None:
    """Add the weights of the slots that were `found` to `sums`. Whole rows go four at a time, to spare writes."""
    weights, count = chain.weights, 0
    for slot in found:
        is_whole = slot.stop - slot.first == chain.width
        dense[count], count = slot.first, count + is_whole
        for pair in range(slot.first, slot.first if is_whole else slot.stop, 2):
            sums[weights[pair]] += weights[pair + 1]
    dense[count] = dense[count + 1] = dense[count + 2] = 0
    for at in range(0, count, 4):
        first, second = weights[dense[at] :], weights[dense[at + 1] :]
        third, fourth = weights[dense[at + 2] :], weights[dense[at + 3] :]
        for label in range(len(sums) // _LANES * _LANES):
            sums[label] += first[label] + second[label] + third[label] + fourth[label]


@lean_kernel
def _set_factors(chain: ChainArrays, sums: Ints, factors: Floats) -> None:
    """Turn `sums` into one row's factors, the largest being 1, and clear them."""
    for label in range(chain.labels, chain.width):
        sums[label] = sums[0]
    top = sums[0]
    for label in range(len(factors)):
        top = max(top, sums[label])
    for label in range(len(factors)):
        factors[label], sums[label] = np.float32(sums[label] - top) * np.float32(chain.unit), 0
    exponentiate(factors, np.float32(0))
