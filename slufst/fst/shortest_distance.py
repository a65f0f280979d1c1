"""Shortest distances in an acyclic graph, in the tropical semiring or, with `summed`, in the log semiring.

States are numbered in topological order from 0, arcs are sorted by target, and the last arc's target is the only final
state. Costs are negative natural logs.
"""

import math

import numpy as np

from slufst._plumbing.arrays import Floats, Ints
from slufst._plumbing.jit import kernel, lean_kernel


@lean_kernel
def log_add(first: float, second: float) -> float:
    """The cost of either of two exclusive events."""
    low, high = min(first, second), max(first, second)
    return low if high == np.inf else low - math.log1p(math.exp(low - high))


@kernel
def shortest_distances(source: Ints, target: Ints, cost: Floats, summed: bool, backward: bool) -> Floats:
    """For each state, the distance from the start, or with `backward` the distance to the end."""
    distance = np.empty(target[-1] + 1)
    for state in range(len(distance)):
        distance[state] = np.inf
    distance[len(distance) - 1 if backward else 0] = 0.0
    for step in range(len(cost)):
        arc = len(cost) - 1 - step if backward else step
        known, reached = (target[arc], source[arc]) if backward else (source[arc], target[arc])
        through = distance[known] + cost[arc]
        distance[reached] = log_add(distance[reached], through) if summed else min(distance[reached], through)
    return distance


@kernel
def shortest_path(source: Ints, target: Ints, cost: Floats) -> tuple[Ints, Floats]:
    """The arcs of the cheapest path, and its cost in an array of one. On a tie, the earlier arc into a state wins."""
    states = target[-1] + 1
    best, way_in = np.zeros(states), np.empty(states, np.int32)
    for arc in range(len(cost)):
        state, total = target[arc], best[source[arc]] + cost[arc]
        if arc == 0 or state != target[arc - 1] or total < best[state]:
            best[state], way_in[state] = total, arc
    state, position = states - 1, states
    while state:
        position -= 1  # never below `state`, so no entry that is still needed is overwritten
        arc = way_in[state]
        way_in[position], state = arc, source[arc]
    return way_in[position:], best[states - 1 :]
