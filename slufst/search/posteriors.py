"""Forward and backward sums over a graph: in the tropical semiring for pruning, in the log semiring for probability."""

import math

import numpy as np

from slufst.arrays import Floats, Records
from slufst.jit import kernel, lean_kernel
from slufst.search.graph import Paths


@lean_kernel
def log_add(first: float, second: float) -> float:
    """The cost of either of two exclusive events."""
    low, high = min(first, second), max(first, second)
    return low if high == np.inf else low - math.log1p(math.exp(low - high))


@kernel
def best_costs(graph: Records) -> tuple[Floats, Floats]:
    """For each state, the cost of the best path from the start, and of the best path to the end."""
    before, after = np.empty(graph[-1].target + 1), np.empty(graph[-1].target + 1)
    for state in range(len(before)):
        before[state] = after[state] = np.inf
    before[0] = after[-1] = 0.0
    for arc in graph:
        before[arc.target] = min(before[arc.target], before[arc.source] + arc.cost)
    for index in range(len(graph) - 1, -1, -1):
        arc = graph[index]
        after[arc.source] = min(after[arc.source], after[arc.target] + arc.cost)
    return before, after


@kernel
def forward_costs(graph: Records) -> Floats:
    """For each state, the negative log of the summed weight of all paths from the start."""
    before = np.empty(graph[-1].target + 1)
    for state in range(len(before)):
        before[state] = np.inf
    before[0] = 0.0
    for arc in graph:
        before[arc.target] = log_add(before[arc.target], before[arc.source] + arc.cost)
    return before


@kernel
def arc_posteriors(graph: Records, before: Floats) -> Floats:
    """The probability that the path passes through each arc, given the forward costs."""
    through_state, through_arc = np.zeros(len(before)), np.zeros(len(graph))
    through_state[-1] = 1.0
    for index in range(len(graph) - 1, -1, -1):
        arc = graph[index]
        if before[arc.source] < np.inf:
            through_arc[index] = through_state[arc.target] * math.exp(
                before[arc.target] - before[arc.source] - arc.cost
            )
            through_state[arc.source] += through_arc[index]
    return through_arc


@kernel
def best_path(graph: Records) -> Paths:
    """The cheapest single path. Of equals, the one whose arcs come last wins."""
    before, _ = best_costs(graph)
    arcs, state, first = np.empty(len(before), np.int32), len(before) - 1, len(before)
    for index in range(len(graph) - 1, -1, -1):
        arc = graph[index]
        if arc.target == state and before[arc.source] + arc.cost == before[state]:
            first, state = first - 1, arc.source
            arcs[first] = index
    offsets = np.zeros(2, np.int32)
    offsets[1] = len(arcs) - first
    return Paths(arcs[first:], offsets, before[len(before) - 1 :])
