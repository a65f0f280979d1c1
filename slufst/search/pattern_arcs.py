"""The pattern automaton in the form that the search reads: every arc reads one word or one concept, or ends.

The stored automaton also has marks, which read nothing, and a near miss may drop a token. Both are folded into the
next arc that does read something, whose `route` leads back through what it passed.
"""

import heapq
from typing import NamedTuple

import numpy as np

from slufst._plumbing.arrays import Bools, Floats, Ints, Records
from slufst._plumbing.hashing import mix
from slufst._plumbing.jit import kernel
from slufst.fst.automaton import Automaton

END = 0  # the label of an arc that ends the sentence
NO_EDITS, FUNCTION_WORD_EDITS, ALL_EDITS = range(3)  # only the last has a way out

# `dropped` is the part of `cost` that pays for tokens that were not said.
PATTERN_ARC = np.dtype([("label", "i4"), ("target", "i4"), ("route", "i4"), ("cost", "f4"), ("dropped", "f4")])
# One mark or dropped token, after the route `previous`. `marks` hashes all the marks so far. Route 0 is empty.
ROUTE = np.dtype([("label", "i4"), ("previous", "i4"), ("marks", "i8")])
# By a word's label in the phrase classes: its label in the patterns, or END; and what it costs if nothing explains it.
PATTERN_WORD = np.dtype([("label", "i4"), ("cost", "f4"), ("is_number", "i4")])

MOST_DROPPED = 26.0  # in one stretch: two content words and two function words
# These keep the arcs few. They limit only near misses, the dearest first.
_ARCS_IN_ALL, _ARCS_A_STATE, _LEAST_ARCS_A_STATE = 2_000_000, 100, 10
_ARCS_A_LABEL, _ARCS_A_FIRST_LABEL = 3, 32
_ROUTES_A_STATE = 4  # through one state, each with other marks


class PatternArcs(NamedTuple):
    """State `s` has `arcs[first[s]:first[s + 1]]`, sorted by label. `edits` says which are allowed.

    Two states follow the automaton's own. `way_out` has no arcs and only spots concepts. The one after it is where a
    search begins, and stands for both `start` and `way_out`.
    """

    first: Ints
    arcs: Records
    words: Records
    beside_text: Bools  # by state: free text begins or ends there, and no concept may be added out of its words
    start: int
    way_out: int
    most_moves: int
    edits: int


def fold_routes(automaton: Automaton, start: int, drop_costs: Floats, mark_keys: Ints) -> tuple[Ints, Records, Records]:
    """Returns `first` and `arcs` of PatternArcs, and the routes.

    Labels below `len(drop_costs)` are tokens, and 0 is epsilon. The rest are marks, equal if their `mark_keys` are.
    """
    count = len(automaton.states)
    spare = min(_ARCS_A_STATE, max(_LEAST_ARCS_A_STATE, _ARCS_IN_ALL // count))
    needed = np.zeros(count, np.bool_)
    needed[automaton.arcs["target"][automaton.arcs["label"] < len(drop_costs)]] = needed[start] = True
    size, capacity = -1, 1024 + 2 * spare * count + 8 * len(automaton.arcs)
    while size < 0:
        arcs, routes, first = np.empty(capacity, PATTERN_ARC), np.zeros(capacity, ROUTE), np.zeros(count + 3, np.int64)
        size, route_count = _fold(*automaton, start, needed, drop_costs, mark_keys, spare, first, arcs, routes)
        capacity *= 4
    first[count:] = size
    order = np.argsort(np.repeat(np.arange(count + 2), np.diff(first)) << 32 | arcs["label"][:size], kind="stable")
    return first, arcs.take(order), routes[:route_count].copy()


@kernel
def _fold(
    states: Records, arcs: Records, start: int, needed: Bools, drop_costs: Floats, mark_keys: Ints, spare: int,
    first: Ints, folded: Records, routes: Records,
) -> tuple[int, int]:  # fmt: skip
    """Dijkstra's search from each state, by the cost of what is dropped. Returns -1 if the arrays are too small."""
    tokens, size, route_count = len(drop_costs), 0, 1
    # These count within the search from one state, so they are kept above a base that rises with each.
    visits, uses = np.zeros(len(states), np.int64), np.zeros(tokens, np.int64)
    seen_marks, dropped_from = np.empty((len(states), _ROUTES_A_STATE), np.int64), np.zeros(len(states), np.int64)
    least_drop = np.empty(len(states))
    for origin in range(len(states)):
        first[origin], base = size, (origin + 1) << 24
        room, repeats = (1 << 30, _ARCS_A_FIRST_LABEL) if origin == start else (spare, _ARCS_A_LABEL)
        queue = [(0.0, 0.0, origin + 0, 0, 0)][: int(needed[origin])]  # dropped, weight, state, route, label
        while queue:
            dropped, weight, state, route, label = heapq.heappop(queue)
            marks = mix(routes[route].marks, mark_keys[label - tokens]) if label >= tokens else routes[route].marks
            visit = max(0, visits[state] - base)
            known = visit == _ROUTES_A_STATE
            for earlier in range(visit):
                known |= seen_marks[state, earlier] == marks
            if dropped > 0 and room <= 0:
                break
            if known:
                continue
            seen_marks[state, visit], visits[state], here = marks, base + visit + 1, states[state]
            if max(size + here.stop - here.first, route_count) + 1 >= len(folded):
                return -1, -1
            if label:
                routes[route_count].label, routes[route_count].previous, routes[route_count].marks = label, route, marks
                route, route_count = route_count, route_count + 1
            room -= dropped > 0
            for index in range(here.first - (here.final < np.inf), here.stop):
                label, target, cost = END, -1, weight + here.final
                if index >= here.first:
                    label, target, cost = arcs[index].label + 0, arcs[index].target + 0, weight + arcs[index].cost
                    if label == 0 or label >= tokens:
                        heapq.heappush(queue, (dropped, cost, target, route, label))
                        continue
                    further, pair = dropped + drop_costs[label], (origin + 1) << 32 | route_count
                    if further <= MOST_DROPPED and (dropped_from[target] != pair or further < least_drop[target]):
                        dropped_from[target], least_drop[target] = pair, further
                        heapq.heappush(queue, (further, cost, target, route, label))
                uses[label] = max(uses[label], base) + 1
                if dropped == 0 or uses[label] - base <= repeats:
                    arc, size, room = folded[size], size + 1, room - (dropped > 0)
                    arc.label, arc.target, arc.route = label, target, route
                    arc.cost, arc.dropped = cost + dropped, dropped
    return size, route_count
