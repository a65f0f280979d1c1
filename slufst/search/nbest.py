"""The structured n-best: the best strings of concept labels, and for each its best readings."""

import math
from typing import Any, NamedTuple

import numpy as np
from numba.np.unsafe.ndarray import to_fixed_tuple

from slufst.arrays import Floats, Ints, Records
from slufst.calibration import calibrated, doubt_of
from slufst.jit import kernel, lean_kernel
from slufst.search.graph import Paths
from slufst.search.phrases import Valued, with_values
from slufst.search.risk import minimum_risk
from slufst.search.strings import any_labels, most_probable
from slufst.search.weights import SCORES

RISK_READINGS = 40
_NO_SCORES = (0.0,) * SCORES


class Listing(NamedTuple):
    """Readings, as plain numbers.

    Attributes:
        readings: for each, its probability; that of its label string if it is the first with that string, else -1;
            where its tokens and its concepts stop; its cost; and its scores.
        concepts: for each, its symbol, its span in its reading's tokens, its confidence, and the lattice arcs on which
            it starts and ends.
    """

    readings: list[Any]
    tokens: list[int]
    concepts: list[tuple[int, int, int, float, int, int]]


@kernel
def structured(
    graph: Records, values: bytes, count: int, depth: int, by_risk: bool, curves: Floats
) -> tuple[list[Any], list[int], list[Any], float]:
    """The Listing of the `count` most probable label strings, each with its `depth` most probable readings; then the
    confidence of its first reading. If `by_risk`, the reading with the fewest expected errors goes before all."""
    valued, listing = with_values(graph, values), _empty_listing()
    graph, symbols, before, _ = valued
    labels = np.empty(len(graph), np.int32)
    for index in range(len(graph)):
        labels[index] = (graph[index].concept + 1) * graph[index].closes
    leading = _list_safest(listing, valued, labels, depth, curves[0]) if by_risk else any_labels()
    room = count - by_risk
    strings = most_probable(graph, before, labels, count if room else 0, any_labels())
    for index in range(len(strings.costs)):
        own = _along(strings, index, labels)
        if room and not _equal(own, leading):
            room -= 1
            readings = most_probable(graph, before, symbols, depth if _has_rivals(valued, own) else 0, own)
            if len(readings.costs) == 0:
                _list(listing, valued, strings, index, strings.costs[index], curves[0])
            for rank in range(len(readings.costs)):
                _list(listing, valued, readings, rank, np.nan if rank else strings.costs[index], curves[0])
    return listing.readings, listing.tokens, listing.concepts, calibrated(curves[1], listing.readings[0][0], 0.0)


@kernel
def _list_safest(listing: Listing, valued: Valued, labels: Ints, depth: int, curve: Floats) -> Ints:
    """List the reading with the fewest expected errors, and others with its labels. Returns those labels."""
    graph, symbols, before, _ = valued
    readings = most_probable(graph, before, symbols, RISK_READINGS, any_labels())
    safest = minimum_risk(readings, symbols)
    own, meaning, room = _along(readings, safest, labels), _along(readings, safest, symbols), depth - 1
    alike = most_probable(graph, before, labels, 1, own)
    _list(listing, valued, readings, safest, alike.costs[0] if len(alike.costs) else readings.costs[safest], curve)
    rivals = most_probable(graph, before, symbols, depth if room else 0, own)
    for rank in range(len(rivals.costs)):
        if room and not _equal(_along(rivals, rank, symbols), meaning):
            room -= 1
            _list(listing, valued, rivals, rank, np.nan, curve)
    return own


@kernel
def plain(valued: Valued, paths: Paths, curve: Floats) -> Listing:
    """The Listing of each of `paths`, in no groups."""
    listing = _empty_listing()
    for path in range(len(paths.costs)):
        _list(listing, valued, paths, path, np.nan, curve)
    return listing


@kernel
def _empty_listing() -> Listing:
    return Listing([(0.0, 0.0, 0, 0, 0.0, _NO_SCORES)][:0], [0][:0], [(0, 0, 0, 0.0, 0, 0)][:0])


@kernel
def _list(listing: Listing, valued: Valued, paths: Paths, path: int, labels_cost: float, curve: Floats) -> None:
    """Spell out one path. A concept's confidence comes from the mass of all paths that hold it."""
    readings, tokens, concepts = listing
    graph, symbols, before, counts = valued
    arcs, repeats = paths.arcs[paths.offsets[path] : paths.offsets[path + 1]], np.zeros(len(counts), np.int32)
    for index in arcs:
        repeats[symbols[index]] += 1
    scores, cost, doubt, first_token = np.zeros(SCORES), 0.0, doubt_of(counts[1:]), len(tokens)
    origin = start = first_origin = -1
    for index in arcs:
        arc, symbol = graph[index], symbols[index]
        if arc.token and arc.origin != origin:
            tokens.append(arc.token)
            origin = arc.origin
        if arc.opens:
            start, first_origin = len(tokens) - first_token - (arc.token > 0), arc.origin
        if arc.closes:
            confidence = calibrated(curve, counts[symbol] / repeats[symbol], doubt)
            concepts.append((symbol + 0, start, len(tokens) - first_token, confidence, first_origin, origin))
        for score in range(len(scores)):
            scores[score] += arc.scores[score]
        cost += arc.cost
    probability = min(1.0, math.exp(before[-1] - paths.costs[path]))
    of_labels = -1.0 if math.isnan(labels_cost) else min(1.0, math.exp(before[-1] - labels_cost))
    readings.append((probability, of_labels, len(tokens), len(concepts), cost, to_fixed_tuple(scores, SCORES)))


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
    seen = np.zeros(highest + 1, np.int32)
    for label in labels:
        seen[label] = -1
    for index, symbol in enumerate(valued.symbols):
        label = valued.graph[index].concept + 1
        if symbol and label <= highest and seen[label]:
            if 0 < seen[label] != symbol:
                return True
            seen[label] = symbol
    return False
