"""Forward-backward over a chain of labels, which training and tagging share."""

import numpy as np

from slufst._plumbing.arrays import Floats, Ints
from slufst._plumbing.jit import lean_kernel, vector_kernel

UNLIKELY = 1e-5  # a label whose forward probability falls below this is dropped


@lean_kernel
def exponentiate(scores: Floats, top: np.float32) -> None:
    """Turn scores, of which `top` is the highest, into factors. A repeated square is vectorised, where exp is not."""
    for label in range(len(scores)):
        factor = np.float32(1) + max(scores[label] - top, np.float32(-30)) * np.float32(1 / 1024)
        for _ in range(10):
            factor *= factor
        scores[label] = factor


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
        scale, count = np.float32(1) / _scale_and_sum(here, factors[row]), 1
        for label in range(labels):
            mass = here[label] * scale
            here[label] = mass if mass > np.float32(UNLIKELY) or label == 0 else np.float32(0)
        alive[row, 0] = 0
        for label in range(1, labels):
            alive[row, count], count = label, count + (here[label] > 0)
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
        here, onward, total = backward[row & 1], backward[~row & 1], np.float32(1e-36)
        for label in range(labels):
            here[label] = 0
        for label in alive[row, : alive[row, labels]]:
            here[label] = _dot(transitions[label], onward) if row + 1 < len(factors) else 1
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
