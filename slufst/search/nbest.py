"""The structured n-best: the best strings of concept labels, and for each its best readings."""

import math
from typing import Any

import numpy as np
from numba.np.unsafe.ndarray import to_fixed_tuple

from slufst._plumbing.arrays import Floats, Ints, Records
from slufst._plumbing.hashing import mix
from slufst._plumbing.jit import kernel, lean_kernel, thin_kernel
from slufst.search.calibration import calibrated, doubt_of
from slufst.search.graph import ADDED_CONCEPT, ROUTE_SHIFT, Paths, number_of
from slufst.search.risk import minimum_risk
from slufst.search.strings import any_labels, most_probable
from slufst.search.valued_graph import Valued, with_values
from slufst.search.weights import SCORES

RISK_READINGS = 40
_NOT_YET = -1
_NO_SCORES = (0.0,) * SCORES


# Readings as plain numbers, in four lists.
#   Readings: the probability, where its tokens, concepts and notes stop, the cost, and the scores.
#   Tokens.
#   Concepts: the value, the span in its reading's tokens, the confidence, and its first and last lattice arcs.
#   Notes: an arc's note, the span of its token, and how many concepts come before it.
type Listing = tuple[list[Any], list[int], list[tuple[int, int, int, float, int, int]], list[Any]]


@kernel
def structured(
    graph: Records, value_records: bytes, count: int, depth: int, by_risk: bool, curves: Floats
) -> tuple[Listing, list[tuple[float, int]], float]:
    """The `depth` most probable readings of each of the `count` most probable label strings. If `by_risk`, the reading
    with the fewest expected errors goes before all.

    Also returns each label string's probability and where its readings stop; and the first reading's confidence.
    """
    valued, listing, groups = with_values(graph, value_records), _empty_listing(), [(0.0, 0)][:0]
    graph, symbols, forward, _ = valued
    labels, leading = np.empty(len(graph), np.int32), any_labels()
    for index in range(len(graph)):
        labels[index] = (graph[index].concept + 1) * graph[index].closes
    if by_risk:
        leading = _list_minimum_risk(listing, valued, labels, depth, curves[0])
        own = most_probable(graph, forward, labels, 1, leading)
        groups.append((_probability(valued, own, 0) if len(own.costs) else listing[0][0][0], len(listing[0])))
    strings = most_probable(graph, forward, labels, count if count > len(groups) else 0, any_labels())
    for index in range(len(strings.costs)):
        string = _along(strings, index, labels)
        if len(groups) < count and not _equal(string, leading):
            readings = most_probable(graph, forward, symbols, depth if _has_rivals(valued, string) else 0, string)
            for rank in range(len(readings.costs)):
                _list(listing, valued, readings, rank, curves[0])
            if len(readings.costs) == 0:
                _list(listing, valued, strings, index, curves[0])
            groups.append((_probability(valued, strings, index), len(listing[0])))
    return listing, groups, calibrated(curves[1], listing[0][0][0], 0.0)


@kernel
def plain(valued: Valued, paths: Paths, curve: Floats) -> Listing:
    listing = _empty_listing()
    for path in range(len(paths.costs)):
        _list(listing, valued, paths, path, curve)
    return listing


@kernel
def parses(graph: Records, value_records: bytes, routes: Records, count: int, floor: float, curve: Floats) -> Listing:
    """The `count` most probable strings of values and marks, in a graph that patterns made. Those that are less than
    `floor` times as probable as the best are left out."""
    valued, listing = with_values(graph, value_records), _empty_listing()
    graph, size = valued.graph, len(valued.graph)
    symbols, keys, numbers = np.zeros(size, np.int32), np.empty(2 * size, np.int64), np.zeros(2 * size, np.int32)
    for index in range(size):
        note = graph[index].note
        marks = routes[note >> ROUTE_SHIFT].marks + (note == ADDED_CONCEPT)
        if marks or valued.symbols[index]:
            symbols[index] = number_of(keys, numbers, mix(marks, valued.symbols[index]), index + 1)
    paths = most_probable(graph, valued.forward, symbols, count, any_labels())
    for path in range(len(paths.costs)):
        if math.exp(paths.costs[0] - paths.costs[path]) >= floor:
            _list(listing, valued, paths, path, curve)
    return listing


@kernel
def _empty_listing() -> Listing:
    return [(0.0, 0, 0, 0, 0.0, _NO_SCORES)][:0], [0][:0], [(0, 0, 0, 0.0, 0, 0)][:0], [(0, 0, 0, 0)][:0]


@thin_kernel
def _list_minimum_risk(listing: Listing, valued: Valued, labels: Ints, depth: int, curve: Floats) -> Ints:
    """List the reading with the fewest expected errors, and others with its labels. Returns those labels."""
    graph, symbols, forward, _ = valued
    readings = most_probable(graph, forward, symbols, RISK_READINGS, any_labels())
    least_risky = minimum_risk(readings, symbols)
    string, meaning = _along(readings, least_risky, labels), _along(readings, least_risky, symbols)
    _list(listing, valued, readings, least_risky, curve)
    rivals = most_probable(graph, forward, symbols, depth if depth > 1 else 0, string)
    for rank in range(len(rivals.costs)):
        if len(listing[0]) < depth and not _equal(_along(rivals, rank, symbols), meaning):
            _list(listing, valued, rivals, rank, curve)
    return string


@kernel
def _list(listing: Listing, valued: Valued, paths: Paths, path: int, curve: Floats) -> None:
    """Spell out one path. A concept's confidence comes from the mass of all paths that hold it."""
    readings, tokens, concepts, notes = listing
    graph, symbols, _, counts = valued
    arcs, repeats = paths.arcs[paths.offsets[path] : paths.offsets[path + 1]], np.zeros(len(counts), np.int32)
    for index in arcs:
        repeats[symbols[index]] += 1
    scores, cost, doubt, first_token = np.zeros(SCORES), 0.0, doubt_of(counts[1:]), len(tokens)
    first_concept = len(concepts)
    origin = start = first_origin = -1
    for index in arcs:
        arc, symbol = graph[index], symbols[index]
        if arc.token and arc.origin != origin:
            tokens.append(arc.token)
            origin = arc.origin
        if arc.note:
            stop = len(tokens) - first_token
            notes.append((arc.note + 0, stop - (arc.token > 0), stop, len(concepts) - first_concept))
        if arc.opens:
            start, first_origin = len(tokens) - first_token - (arc.token > 0), arc.origin
        if arc.closes:
            confidence = calibrated(curve, counts[symbol] / repeats[symbol], doubt)
            concepts.append((arc.phrase, start, len(tokens) - first_token, confidence, first_origin, origin))
        for score in range(len(scores)):
            scores[score] += arc.scores[score]
        cost += arc.cost
    probability = _probability(valued, paths, path)
    readings.append((probability, len(tokens), len(concepts), len(notes), cost, to_fixed_tuple(scores, SCORES)))


@lean_kernel
def _probability(valued: Valued, paths: Paths, path: int) -> float:
    return min(1.0, math.exp(valued.forward[-1] - paths.costs[path]))


@kernel
def _along(paths: Paths, path: int, symbols: Ints) -> Ints:
    """The symbols of one path, less its epsilons."""
    string, count = np.empty(paths.offsets[path + 1] - paths.offsets[path], np.int32), 0
    for index in paths.arcs[paths.offsets[path] : paths.offsets[path + 1]]:
        string[count], count = symbols[index], count + (symbols[index] > 0)
    return string[:count]


@lean_kernel
def _equal(first: Ints, second: Ints) -> bool:
    same = len(first) == len(second)
    for index in range(len(first) if same else 0):
        same &= first[index] == second[index]
    return same


@kernel
def _has_rivals(valued: Valued, labels: Ints) -> bool:
    """Whether a concept among `labels` has more than one value anywhere in the graph."""
    highest = 0
    for label in labels:
        highest = max(highest, label)
    seen = np.zeros(highest + 1, np.int32)  # by label: 0 if it is not among `labels`, else its symbol so far
    for label in labels:
        seen[label] = _NOT_YET
    for index, symbol in enumerate(valued.symbols):
        label = valued.graph[index].concept + 1
        if symbol and label <= highest and seen[label]:
            if seen[label] != _NOT_YET and seen[label] != symbol:
                return True
            seen[label] = symbol
    return False
