"""Forward and backward sums over a graph: in the tropical semiring for pruning, in the log semiring for probability."""

import math

import numpy as np

from slufst._plumbing.arrays import Floats, Ints, Records
from slufst._plumbing.jit import kernel, lean_kernel
from slufst.fst.shortest_distance import log_add, shortest_distances, shortest_path
from slufst.search.graph import Paths, union
from slufst.search.weights import CONCEPTS, HMM, TAGGER


@kernel
def best_costs(graph: Records) -> tuple[Floats, Floats]:
    """For each state, the cost of the best path from the start, and of the best path to the end."""
    source, target, cost = graph["source"], graph["target"], graph["cost"]
    return shortest_distances(source, target, cost, False, False), shortest_distances(source, target, cost, False, True)


@kernel
def forward_costs(graph: Records) -> Floats:
    """For each state, the negative log of the summed weight of all paths from the start."""
    return shortest_distances(graph["source"], graph["target"], graph["cost"], True, False)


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
    """The cheapest single path. On a tie, the earlier arc into a state wins."""
    arcs, cost = shortest_path(graph["source"], graph["target"], graph["cost"])
    offsets = np.zeros(2, np.int32)
    offsets[1] = len(arcs)
    return Paths(arcs, offsets, cost)


@kernel
def arrivals_of(graph: Records) -> Ints:
    """State `s` is the target of the arcs `arrivals[s]:arrivals[s + 1]`."""
    arrivals = np.zeros(graph[-1].target + 2, np.int32)
    for index in range(len(graph)):
        arrivals[graph[index].target + 1] = index + 1
    for state in range(1, len(arrivals)):
        arrivals[state] = max(arrivals[state], arrivals[state - 1])
    return arrivals


@kernel
def untagged_strings(graph: Records, tagged: Records, strings: Paths) -> tuple[Records, Floats]:
    """`strings`, paths of `tagged`, side by side and without their concept scores; and their shares of probability.

    `tagged` was composed from `graph`.
    """
    shares, least, total = np.empty(len(strings.costs)), np.inf, 0.0
    for cost in strings.costs:
        least = min(least, cost)
    for cost in strings.costs:
        total += math.exp(least - cost)
    for string in range(len(shares)):
        shares[string] = math.exp(least - strings.costs[string]) / total
    add_rival_paths(graph, tagged, strings)
    joined = union(tagged, strings)
    for arc in joined:
        arc.scores[HMM] = arc.scores[TAGGER] = arc.scores[CONCEPTS] = 0
    return joined, shares


@kernel
def add_rival_paths(graph: Records, tagged: Records, strings: Paths) -> None:
    """Adds to each of `strings`, paths of `tagged`, the probability of the other paths of `graph` with its words.

    Their other segmentations stay out, since tagging the strings again will count those. So do paths through a lattice
    arc that the beam dropped from `tagged`.
    """
    graph = _with_origins_of(graph, tagged)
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


@kernel
def _with_origins_of(graph: Records, other: Records) -> Records:
    """The arcs of `graph` that come from a lattice arc that `other` has too. States keep their numbers."""
    size, count = 1, 0
    for arc in graph:
        size = max(size, arc.origin + 2)
    is_shared, kept = np.zeros(size, np.bool_), np.empty(len(graph), graph.dtype)
    for arc in other:
        is_shared[arc.origin + 1] = True
    for arc in graph:
        if is_shared[arc.origin + 1]:
            kept[count], count = arc, count + 1
    return kept[:count]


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
