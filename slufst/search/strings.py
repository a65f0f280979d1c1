"""The most probable distinct symbol strings of a graph, each summed over all its paths.

This is determinisation in the log semiring, done lazily and best first. Strings grow from their end, because arcs are
sorted by target. A suffix's probability bounds that of every string ending in it, so strings come out in exact order.
"""

import heapq
import math

import numpy as np

from slufst._plumbing.arrays import Floats, Ints, Records
from slufst._plumbing.jit import kernel, lean_kernel, thin_kernel
from slufst.search.graph import Paths
from slufst.search.posteriors import arrivals_of, best_costs

_COMPLETE = -1

# These keep time linear on long inputs: how many more suffixes of one length are explored than twice the strings
# asked for, and the share of a suffix's mass that is too small to follow.
SPARE_WIDTH = 48
NEGLIGIBLE = 1e-30
# A long, repetitive input spreads each suffix over many states. Past this many steps, beyond ten an
# arc, no spare suffix is explored and only weighty ways are followed.
SPARE_STEPS, _HURRIED_FLOOR = 200_000, 1e-7
# Past this many, which takes thousands of like words, one suffix of each length is followed, and the list is shorter.
MAX_REACHES, _LEAST_FLOOR = 1_000_000, 1e-4

# A state from which a suffix can be read: its share of the suffix's mass, and the cost and trail of the best way.
_REACH = np.dtype([("state", "i4"), ("trail", "i8"), ("next", "i8"), ("mass", "f8"), ("best", "f8")], align=True)
_STEP = np.dtype([("arc", "i4"), ("next", "i4")])


@kernel
def any_labels() -> Ints:
    labels = np.empty(1, np.int32)
    labels[0] = -1
    return labels


@thin_kernel
def most_probable(graph: Records, forward: Floats, symbols: Ints, count: int, labels: Ints) -> Paths:
    """The best path of each of the `count` most probable strings, best first; ties go to the string found first.

    Args:
        forward: the graph's forward costs.
        symbols: one for each arc; 0 is epsilon.
        labels: the concepts that the arcs with a symbol must have, in order, counted from 1; or `any_labels()`.
    """
    return _best_first(graph, forward, forward[:0], symbols, labels, count, SPARE_WIDTH + 2 * count, np.inf)


def cheapest(graph: Records, symbols: Ints, count: int, beam: float = math.inf) -> Paths:
    """Like `most_probable`, but the strings are chosen and ordered by their best paths, which takes far less search.

    Those whose best path is more than `beam` behind the first are left out.
    """
    return _cheapest(graph, symbols, count, beam)


@kernel
def _cheapest(graph: Records, symbols: Ints, count: int, beam: float) -> Paths:
    best = best_costs(graph)[0]
    return _best_first(graph, best, best, symbols, any_labels(), count, count + 1, best[-1] + beam)


@kernel
def _best_first(
    graph: Records, forward: Floats, guide: Floats, symbols: Ints, labels: Ints, count: int, width: int, limit: float
) -> Paths:
    """Masses are relative to `forward`, which keeps them in range. With a `guide`, the best path ranks a string."""
    if count == 0:
        return Paths(labels[:0], labels[:0], forward[:0])
    arrivals, symbol_count = arrivals_of(graph), 1
    for symbol in symbols:
        symbol_count = max(symbol_count, symbol + 1)
    shares = np.empty(len(graph))
    for index, arc in enumerate(graph):
        shares[index] = math.exp(forward[arc.target] - forward[arc.source] - arc.cost)
    here, groups = np.zeros(len(forward), _REACH), np.zeros(symbol_count, _REACH)
    seen, explored = np.empty(symbol_count, np.int32), np.zeros(len(forward) + 1, np.int32)
    reaches, trails = np.empty(4 * len(graph) + 2, _REACH), np.empty(8 * len(graph) + 2, _STEP)
    last = reaches[1]
    last.state, last.trail, last.next, last.mass, last.best = len(forward) - 1, 0, 0, 1.0, 0.0
    reach_count, trail_count, floor = 2, 1, NEGLIGIBLE
    queue = [(0.0, 1, 0, forward[-1], 1.0)]  # priority, first reach or trail, length, cost, the reaches' total mass
    found = [(0.0, 0)][:0]
    while queue and len(found) < count and not (found and queue[0][0] > limit):
        _, head, length, cost, total = heapq.heappop(queue)
        if length == _COMPLETE:
            found.append((cost, head))
        elif explored[length] < width:
            explored[length] += 1
            if trail_count > SPARE_STEPS + 10 * len(graph) or reach_count >= MAX_REACHES:
                width, floor = (count, _HURRIED_FLOOR) if reach_count < MAX_REACHES else (1, _LEAST_FLOOR)
            if reach_count + len(graph) > len(reaches):
                reaches = _doubled(reaches, len(graph))
            if trail_count + 2 * len(graph) > len(trails):
                trails = _doubled(trails, 2 * len(graph))
            free = labels[0] < 0 if len(labels) else False
            label = -1 if free else labels[len(labels) - 1 - length] if length < len(labels) else -2
            reach_count, trail_count, kinds = _extend(
                graph, shares, arrivals, symbols, label, head, total, floor,
                here, groups, seen, reaches, reach_count, trails, trail_count,
            )  # fmt: skip
            for symbol in seen[:kinds]:
                group = groups[symbol]
                own = cost - math.log(group.mass)
                priority = _best_completion(reaches, group.next, guide) if len(guide) else own
                heapq.heappush(queue, (priority, group.next, length + 1, own, group.mass))
                group.mass, group.next = 0.0, 0
            if here[0].mass > 0 and (free or length == len(labels)):
                own = cost - math.log(here[0].mass)
                heapq.heappush(queue, (here[0].best if len(guide) else own, here[0].trail, _COMPLETE, own, 0.0))
            here[0].mass = 0.0
    return _follow_trails(found, trails)


@lean_kernel
def _extend(
    graph: Records, shares: Floats, arrivals: Ints, symbols: Ints, label: int, head: int, total: float, floor: float,
    here: Records, groups: Records, seen: Ints, reaches: Records, reach_count: int,
    trails: Records, trail_count: int,
) -> tuple[int, int, int]:  # fmt: skip
    """Carry a suffix back through epsilons. Its extensions go to `groups`, by symbol, and what reaches the start to
    `here[0]`. Returns the new counts of reaches and trails, and how many symbols stand in `seen`."""
    state, lowest, kinds = 0, len(here), 0
    while head:
        reach = reaches[head]
        _arrive(here[reach.state], reach.mass / total, reach.best, reach.trail)
        state, lowest, head = max(state, reach.state), min(lowest, reach.state), reach.next
    while state >= max(lowest, 1):
        at = here[state]
        for index in range(arrivals[state], arrivals[state + 1] if at.mass > 0 else 0):
            arc, symbol = graph[index], symbols[index]
            if symbol and label != -1 and arc.concept + 1 != label:
                continue
            mass = at.mass * shares[index]
            if not mass > floor:
                continue
            trails[trail_count].arc, trails[trail_count].next = index, at.trail
            if symbol == 0:
                lowest = min(lowest, arc.source)
                trail_count += _arrive(here[arc.source], mass, at.best + arc.cost, trail_count)
                continue
            group, reach = groups[symbol], reaches[reach_count]
            if group.next == 0:
                seen[kinds], kinds = symbol, kinds + 1
            reach.state, reach.trail, reach.next = arc.source, trail_count, group.next
            reach.mass, reach.best = mass, at.best + arc.cost
            group.mass, group.next = group.mass + mass, reach_count
            reach_count, trail_count = reach_count + 1, trail_count + 1
        at.mass, state = 0.0, state - 1
    return reach_count, trail_count, kinds


@lean_kernel
def _best_completion(reaches: Records, head: int, guide: Floats) -> float:
    best = np.inf
    while head:
        best, head = min(best, guide[reaches[head].state] + reaches[head].best), reaches[head].next
    return best


@lean_kernel
def _arrive(reach: Records, mass: float, cost: float, trail: int) -> int:
    """Add one more way to a state. Returns 1 if it is the best so far."""
    better = reach["mass"] == 0 or cost < reach["best"]
    if better:
        reach["best"], reach["trail"] = cost, trail
    reach["mass"] += mass
    return int(better)


@kernel
def _doubled(records: Records, extra: int) -> Records:
    grown = np.empty(2 * len(records) + extra, records.dtype)
    for index in range(len(records)):
        grown[index] = records[index]
    return grown


@kernel
def _follow_trails(found: list[tuple[float, int]], trails: Records) -> Paths:
    offsets, costs = np.zeros(len(found) + 1, np.int32), np.empty(len(found))
    for path in range(len(found)):
        costs[path], trail = found[path]
        offsets[path + 1] = offsets[path]
        while trail:
            offsets[path + 1], trail = offsets[path + 1] + 1, trails[trail].next
    arcs = np.empty(offsets[-1], np.int32)
    for path in range(len(found)):
        trail = found[path][1]
        for position in range(offsets[path], offsets[path + 1]):
            arcs[position], trail = trails[trail].arc, trails[trail].next
    return Paths(arcs, offsets, costs)
