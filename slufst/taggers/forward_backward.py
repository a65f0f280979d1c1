"""Forward-backward over a chain of labels, for the CRF in training and in use, and for the neural CRF layer."""

import numpy as np

from slufst._plumbing.arrays import Floats, Ints
from slufst._plumbing.jit import kernel, lean_kernel, vector_kernel

UNLIKELY = 1e-5  # the CRF drops a label whose forward probability falls below this
_FEW = 8  # with at most one label in this many alive, picking them out is faster than reading a whole row


@kernel
def chain_posteriors(factors: Floats, transitions: Floats, bounds: Ints, floor: float) -> tuple[Floats, Ints]:
    """The posterior of each label in each row of `factors`, and the labels that are alive there, as in `forward`.

    Sentence `i` is rows `bounds[i]:bounds[i + 1]`. The last row of `transitions` is for the start of a sentence. A
    forward probability under `floor` counts as zero.
    """
    rows, labels = factors.shape
    posteriors, alive = np.zeros((rows, labels), np.float32), np.empty((rows, labels + 1), np.int16)
    scratch = np.empty((2, labels), np.float32)
    for sentence in range(len(bounds) - 1):
        start, stop = bounds[sentence], bounds[sentence + 1]
        forward(factors[start:stop], transitions, posteriors[start:stop], alive[start:stop], floor)
        backward(factors[start:stop], transitions, posteriors[start:stop], alive[start:stop], scratch)
    return posteriors, alive


@lean_kernel
def exponentiate(scores: Floats, top: np.float32) -> None:
    """Replace each score by exp(score - top). Repeated squaring stands in for exp, as it vectorises."""
    for label in range(len(scores)):
        factor = np.float32(1) + max(scores[label] - top, np.float32(-30)) * np.float32(1 / 1024)
        for _ in range(10):
            factor *= factor
        scores[label] = factor


@lean_kernel
def forward(factors: Floats, transitions: Floats, filtered: Floats, alive: Ints, floor: float) -> None:
    """Set `filtered`, which must be zero, to P(label | rows so far). `alive[row]` lists its labels, then a count.

    Factors are positive, but for a row whose last one is zero: that has label 0 for certain.
    """
    labels = factors.shape[1]
    for row in range(len(factors)):
        here = filtered[row]
        if factors[row, labels - 1] == 0:
            here[0], alive[row, 0], alive[row, labels] = 1, 0, 1
            continue
        for index in range(alive[row - 1, labels] if row else 1):
            previous = alive[row - 1, index] if row else labels
            mass, onward = filtered[row - 1, previous] if row else np.float32(1), transitions[previous]
            for label in range(labels):
                here[label] += mass * onward[label]
        scale, count = np.float32(1) / _scale_and_sum(here, factors[row]), 0
        for label in range(labels):
            mass = here[label] * scale
            here[label] = mass if mass > np.float32(floor) or label == 0 else np.float32(0)
            count += (mass > np.float32(floor)) | (label == 0)
        alive[row, 0], alive[row, labels], listed, label = 0, count, 1, 1
        while listed < count:  # most rows have label 0 alone, and need no scan
            alive[row, listed], listed, label = label, listed + (here[label] > 0), label + 1


@vector_kernel
def _scale_and_sum(values: Floats, factors: Floats) -> float:
    total = np.float32(1e-36)
    for index in range(len(values)):
        values[index] *= factors[index]
        total += values[index]
    return total  # type: ignore[return-value]


@lean_kernel
def backward(factors: Floats, transitions: Floats, filtered: Floats, alive: Ints, scratch: Floats) -> None:
    """Turn what `forward` left in `filtered` into posteriors given the whole sentence."""
    labels = factors.shape[1]
    for row in range(len(factors) - 1, -1, -1):
        here, onward, total = scratch[row & 1], scratch[~row & 1], np.float32(1e-36)
        for label in range(labels):
            here[label] = 0
        following = alive[min(row + 1, len(factors) - 1)]
        for label in alive[row, : alive[row, labels]]:
            if row + 1 == len(factors):
                here[label] = 1
            elif following[labels] * _FEW > labels:
                here[label] = _dot(transitions[label], onward)
            else:
                for rank in range(following[labels]):
                    here[label] += transitions[label, following[rank]] * onward[following[rank]]
            total += here[label] * filtered[row, label]
        for label in alive[row, : alive[row, labels]]:
            filtered[row, label] *= here[label] / total
            here[label] *= factors[row, label] / total


@vector_kernel
def _dot(first: Floats, second: Floats) -> float:
    total = np.float32(0)
    for index in range(len(first)):
        total += first[index] * second[index]
    return total  # type: ignore[return-value]
