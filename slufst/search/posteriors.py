"""Forward and backward sums over a graph: in the tropical semiring for pruning, in the log semiring for probability."""

import math

import numpy as np

from slufst._plumbing.arrays import Floats, Ints, Records
from slufst._plumbing.jit import kernel, lean_kernel
from slufst.search.graph import Paths


@lean_kernel
def log_add(first: float, second: float) -> float:
    """The cost of either of two exclusive events."""
    low, high = min(first, second), max(first, second)
    return low if high == np.inf else low - math.log1p(math.exp(low - high))


@kernel
def best_costs(graph: Records) -> tuple[Floats, Floats]:
    """For each state, the cost of the best path from the start, and of the best path to the end."""
    forward, backward = np.empty(graph[-1].target + 1), np.empty(graph[-1].target + 1)
    for state in range(len(forward)):
        forward[state] = backward[state] = np.inf
    forward[0] = backward[-1] = 0.0
    for arc in graph:
        forward[arc.target] = min(forward[arc.target], forward[arc.source] + arc.cost)
    for index in range(len(graph) - 1, -1, -1):
        arc = graph[index]
        backward[arc.source] = min(backward[arc.source], backward[arc.target] + arc.cost)
    return forward, backward


@kernel
def forward_costs(graph: Records) -> Floats:
    """For each state, the negative log of the summed weight of all paths from the start."""
    forward = np.empty(graph[-1].target + 1)
    for state in range(len(forward)):
        forward[state] = np.inf
    forward[0] = 0.0
    for arc in graph:
        forward[arc.target] = log_add(forward[arc.target], forward[arc.source] + arc.cost)
    return forward


@kernel
def arc_posteriors(graph: Records, forward: Floats) -> Floats:
    """The probability that the path passes through each arc, given the forward costs."""
    through_state, through_arc = np.zeros(len(forward)), np.zeros(len(graph))
    through_state[-1] = 1.0
    for index in range(len(graph) - 1, -1, -1):
        arc = graph[index]
        if forward[arc.source] < np.inf:
            through_arc[index] = through_state[arc.target] * math.exp(
                forward[arc.target] - forward[arc.source] - arc.cost
            )
            through_state[arc.source] += through_arc[index]
    return through_arc


@kernel
def best_path(graph: Records) -> Paths:
    """The cheapest single path. Of equals, the one whose arcs come last wins."""
    forward, _ = best_costs(graph)
    arcs, state, first = np.empty(len(forward), np.int32), len(forward) - 1, len(forward)
    for index in range(len(graph) - 1, -1, -1):
        arc = graph[index]
        if arc.target == state and forward[arc.source] + arc.cost == forward[state]:
            first, state = first - 1, arc.source
            arcs[first] = index
    offsets = np.zeros(2, np.int32)
    offsets[1] = len(arcs) - first
    return Paths(arcs[first:], offsets, forward[len(forward) - 1 :])


@kernel
def arrivals_of(graph: Records) -> Ints:
    """State `s` is the target of the arcs `arrivals[s]:arrivals[s + 1]`."""
    arrivals = np.zeros(graph[-1].target + 2, np.int32)
    for index in range(len(graph)):
        arrivals[graph[index].target + 1] = index + 1
    return arrivals


@kernel
def add_rival_paths(graph: Records, tagged: Records, strings: Paths) -> None:
    """Make `strings`, paths of `tagged`, cost their own arcs less what other paths of `graph` add to the same words.

    Their other segmentations stay out, since tagging the strings again will count those.
    """
    arrivals = arrivals_of(graph)
    sums, bests = np.empty((2, len(arrivals))), np.empty((2, len(arrivals)))
    for state in range(len(arrivals)):
        sums[0, state] = sums[1, state] = bests[0, state] = bests[1, state] = np.inf
    for string in range(len(strings.costs)):
        low = high = len(arrivals) - 2
        now, cost, sums[0, high], bests[0, high] = 0, 0.0, 0.0, 0.0
        for position in range(strings.offsets[string + 1] - 1, strings.offsets[string] - 1, -1):
            arc = tagged[strings.arcs[position]]
            cost += arc.cost
            if arc.word:
                low, high = _read_back(graph, arrivals, sums, bests, now, arc.word, low, high)
                now = 1 - now
        _read_back(graph, arrivals, sums, bests, now, -1, low, high)
        strings.costs[string] = cost + sums[now, 0] - bests[now, 0]
        sums[0, 0] = sums[1, 0] = bests[0, 0] = bests[1, 0] = np.inf


@lean_kernel
def _read_back(
    graph: Records, arrivals: Ints, sums: Floats, bests: Floats, now: int, word: int, low: int, high: int
) -> tuple[int, int]:
    """Move the costs of row `now`, in states `low` to `high`, back over epsilons and then `word` into the other row."""
    state, next_low, next_high = high, high, 0
    while state >= max(low, 1):
        for index in range(arrivals[state], arrivals[state + 1] if sums[now, state] < np.inf else 0):
            arc = graph[index]
            if arc.word == 0 or arc.word == word:
                row = 1 - now if arc.word else now
                sums[row, arc.source] = log_add(sums[row, arc.source], sums[now, state] + arc.cost)
                bests[row, arc.source] = min(bests[row, arc.source], bests[now, state] + arc.cost)
                low = low if arc.word else min(low, arc.source)
                if arc.word:
                    next_low, next_high = min(next_low, arc.source), max(next_high, arc.source)
        sums[now, state] = bests[now, state] = np.inf
        state -= 1
    if word > 0:
        sums[now, 0] = bests[now, 0] = np.inf
    return next_low, next_high
