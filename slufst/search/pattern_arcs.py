"""The pattern automaton in the form that the search reads: every arc reads one word or one concept, or ends.

The stored automaton also has marks, which read nothing, and a near miss may drop a token. Both are folded into the
next arc that does read something, whose `route` leads back through what it passed.
"""

import heapq
from typing import Any, NamedTuple

import numpy as np

from slufst._plumbing.arrays import Bools, Floats, Ints, Records
from slufst._plumbing.hashing import mix
from slufst._plumbing.jit import kernel, lean_kernel
from slufst.fst.automaton import Automaton

END = 0  # the label of an arc that ends the sentence
NO_EDITS, FUNCTION_WORD_EDITS, ALL_EDITS = range(3)  # only the last may leave the patterns for `filler`

# `dropped` is the part of `cost` that pays for tokens that were not said.
PATTERN_ARC = np.dtype([("label", "i4"), ("target", "i4"), ("route", "i4"), ("cost", "f4"), ("dropped", "f4")])
# One mark or dropped token, after the route `previous`. `marks` hashes all the marks so far. Route 0 is empty.
ROUTE = np.dtype([("label", "i4"), ("previous", "i4"), ("marks", "i8")])
# By a word's label in the phrase classes: its label in the patterns, or END; and what it costs if nothing explains it.
PATTERN_WORD = np.dtype([("label", "i4"), ("cost", "f4"), ("is_number", "i4")])

MOST_DROPPED = 26.0  # in one stretch: two content words and two function words
# Limits on the arcs that drop tokens; the cheapest are kept. Arcs that drop nothing are never left out.
_ARCS_IN_ALL, _ARCS_A_STATE, _LEAST_ARCS_A_STATE = 2_000_000, 100, 10
_ARCS_A_LABEL, _ARCS_A_FIRST_LABEL = 3, 32
_ROUTES_A_STATE = 4  # through one state, each with other marks
_DIGIT_BITS = 10  # of the radix sort


class PatternArcs(NamedTuple):
    """State `s` has `arcs[first[s]:first[s + 1]]`, sorted by label. `edits` says which are allowed.

    Two states follow the automaton's own. `filler` is the filler model, which has no arcs, follows no pattern and only
    spots concepts. A search begins in the state after it, which stands for both `start` and `filler`.
    """

    first: Ints
    arcs: Records
    words: Records
    beside_text: Bools  # by state: free text begins or ends there, so no concept may be added at that point
    start: int
    filler: int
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
        arcs, routes, first = np.empty(capacity, PATTERN_ARC), np.empty(capacity, ROUTE), np.zeros(count + 3, np.int64)
        routes[0] = 0
        size, route_count = _fold(*automaton, start, needed, drop_costs, mark_keys, spare, first, arcs, routes)
        capacity *= 4
    first[count:] = size
    _sort_by_label(first, arcs, len(drop_costs), np.empty(np.diff(first).max(), PATTERN_ARC))
    arcs.resize(size, refcheck=False)
    return first, arcs, routes[:route_count].copy()


@kernel
def _sort_by_label(first: Ints, arcs: Records, tokens: int, scratch: Records) -> None:
    """A stable radix sort of each state's arcs, in place. Sorting all at once takes as long as folding them."""
    places = np.empty(min(tokens, 1 << _DIGIT_BITS) + 1, np.int32)
    for state in range(len(first) - 1):
        own, shift = arcs[first[state] : first[state + 1]], 0
        while len(own) > 1 and tokens >> shift:
            _sort_by_digit(own, shift, places, scratch)
            shift += _DIGIT_BITS


@lean_kernel
def _sort_by_digit(arcs: Records, shift: int, places: Ints, scratch: Records) -> None:
    mask = (1 << _DIGIT_BITS) - 1
    for digit in range(len(places)):
        places[digit] = 0
    for index in range(len(arcs)):
        scratch[index] = arcs[index]
        places[(arcs[index].label >> shift & mask) + 1] += 1
    for digit in range(1, len(places)):
        places[digit] += places[digit - 1]
    for index in range(len(arcs)):
        digit = scratch[index].label >> shift & mask
        arcs[places[digit]] = scratch[index]
        places[digit] += 1


@kernel
def _fold(
    states: Records, arcs: Records, start: int, needed: Bools, drop_costs: Floats, mark_keys: Ints, spare: int,
    first: Ints, folded: Records, routes: Records,
) -> tuple[int, int]:  # fmt: skip
    """Dijkstra's search from each state, by the cost of what is dropped. Returns -1 if the arrays are too small."""
    tokens, size, route_count = len(drop_costs), 0, 1
    # These count within the search from one origin. They start from a base that rises, which spares clearing them.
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
            if _is_settled(seen_marks, state, visit, marks):
                continue
            seen_marks[state, visit], visits[state], here = marks, base + visit + 1, states[state]
            if max(size + here.stop - here.first, route_count) + 1 >= len(folded):
                return -1, -1
            if label:
                routes[route_count].label, routes[route_count].previous, routes[route_count].marks = label, route, marks
                route, route_count = route_count, route_count + 1
            stop = _copy_arcs(here, arcs, route, weight, dropped, uses, base, repeats, folded, size)
            size, room = stop, room - (1 + stop - size) * (dropped > 0)
            if dropped > 0 and room <= 0:
                break
            visit_key = (origin + 1) << 32 | route_count
            for index in range(here.first, here.stop):
                label, target, further = arcs[index].label + 0, arcs[index].target + 0, dropped
                if 0 < label < tokens:  # of the tokens that lead to one state, drop only the cheapest so far
                    further += drop_costs[label]
                    if further > MOST_DROPPED or (dropped_from[target] == visit_key and further >= least_drop[target]):
                        continue
                    dropped_from[target], least_drop[target] = visit_key, further
                    if _is_settled(seen_marks, target, visits[target] - base, marks):
                        continue
                heapq.heappush(queue, (further, weight + arcs[index].cost, target, route, label))
    return size, route_count


@lean_kernel
def _is_settled(seen_marks: Ints, state: int, visits: int, marks: int) -> bool:
    """Whether one of the `visits` to `state` had these marks, or it has had all its visits."""
    is_settled = visits == _ROUTES_A_STATE
    for visit in range(visits):
        is_settled |= seen_marks[state, visit] == marks
    return is_settled


@lean_kernel
def _copy_arcs(
    state: Any, arcs: Records, route: int, weight: float, dropped: float, uses: Ints, base: int, repeats: int,
    folded: Records, size: int,
) -> int:  # fmt: skip
    """Append the end of the sentence and the arcs of `state` that read a token. Returns the new size of `folded`."""
    for index in range(state.first - (state.final < np.inf), state.stop):
        label, target, cost = END, -1, state.final
        if index >= state.first:
            label, target, cost = arcs[index].label + 0, arcs[index].target + 0, arcs[index].cost
            if not 0 < label < len(uses):
                continue
        uses[label] = max(uses[label], base) + 1
        if dropped == 0 or uses[label] - base <= repeats:
            arc, size = folded[size], size + 1
            arc.label, arc.target, arc.route = label, target, route
            arc.cost, arc.dropped = weight + cost + dropped, dropped
    return size
