"""Forward-backward in a hidden Markov model that is given as a list of arcs."""

from typing import NamedTuple

import numpy as np

from slufst._plumbing.arrays import Floats, Ints
from slufst._plumbing.jit import kernel

SILENT = -1


class Occupancies(NamedTuple):
    """How often each arc is expected to be taken, and the probability that each state emits each step."""

    arc_counts: Floats
    occupancy: Floats


def forward_backward(source: Ints, target: Ints, state: Ints, weight: Floats, emissions: Floats) -> Occupancies | None:
    """Sum over the paths from node 0 to the highest node that emit all steps, or None if there is no such path.

    An arc multiplies by its `weight` and by `emissions[step, state]`. Arcs whose state is SILENT take no step; they
    come last, each after those that lead to its source.
    """
    steps, nodes = len(emissions), int(max(source.max(), target.max())) + 1
    forward, scales = np.zeros((steps + 1, nodes)), np.zeros(steps + 1)
    graph = source, target, state, weight, np.ascontiguousarray(emissions, np.float64)
    _forward(*graph, forward, scales)
    if not forward[-1, -1] > 1e-250:
        return None
    counts, occupancy = np.zeros(len(source)), np.zeros(emissions.shape)
    _backward(*graph, forward, scales, np.zeros((2, nodes)), counts, occupancy)
    return Occupancies(counts, occupancy)


@kernel
def _forward(
    source: Ints, target: Ints, state: Ints, weight: Floats, emissions: Floats, forward: Floats, scales: Floats
) -> None:
    forward[0, 0] = 1.0
    for step in range(len(forward)):
        now = forward[step]
        for arc in range(len(source)):
            if state[arc] == SILENT:
                now[target[arc]] += now[source[arc]] * weight[arc]
            elif step:
                now[target[arc]] += forward[step - 1, source[arc]] * weight[arc] * emissions[step - 1, state[arc]]
        for node in range(len(now)):
            scales[step] += now[node]
        for node in range(len(now)):
            # Smaller masses are dropped, since they would overflow in the backward pass.
            now[node] = now[node] / scales[step] if now[node] > 1e-280 * scales[step] else 0.0


@kernel
def _backward(
    source: Ints, target: Ints, state: Ints, weight: Floats, emissions: Floats, forward: Floats, scales: Floats,
    backward: Floats, counts: Floats, occupancy: Floats,
) -> None:  # fmt: skip
    last = len(forward) - 1
    backward[last % 2, -1] = 1.0 / forward[last, -1]
    for step in range(last, -1, -1):
        now, previous = backward[step % 2], backward[1 - step % 2]
        for node in range(len(previous)):
            previous[node] = 0.0
        for arc in range(len(source) - 1, -1, -1):
            if forward[step, target[arc]] == 0.0:
                continue
            onward = weight[arc] * now[target[arc]]
            if state[arc] == SILENT:
                now[source[arc]] += onward
                counts[arc] += forward[step, source[arc]] * onward
            elif step:
                onward *= emissions[step - 1, state[arc]] / scales[step]
                previous[source[arc]] += onward
                share = forward[step - 1, source[arc]] * onward
                counts[arc] += share
                occupancy[step - 1, state[arc]] += share
