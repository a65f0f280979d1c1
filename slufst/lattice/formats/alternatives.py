"""Lattices from n-best lists and confusion networks."""

import math
import operator
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from slufst._plumbing.arrays import Bools, Floats, Ints
from slufst._plumbing.source import check_size
from slufst.errors import InputError
from slufst.lattice.arcs import MAX_COST
from slufst.lattice.lattice import Lattice
from slufst.lattice.spoken import spoken

type Span = tuple[float, float]
type Measures = tuple[float, float, float]  # a word's start, end and confidence, NaN where unknown
type _Scored = tuple[Sequence[str], float, Sequence[Measures] | None]  # a `Hypothesis`, but quicker to make
type _Branches = dict[str, tuple[int, float, "_Branches"]]  # word -> state, cost paid so far, what follows

NO_SPAN = (math.nan, math.nan)
UNMEASURED = (math.nan, math.nan, math.nan)
# What each step down a list costs when the recogniser gives an order but no scores.
RANK_COST = 1.0


class Hypothesis(NamedTuple):
    """One entry of an n-best list. `measures` has an item for each word, if any is known."""

    words: Sequence[str]
    cost: float = 0.0
    measures: Sequence[Measures] | None = None


def lattice_from_lists(segments: Iterable[Sequence[Hypothesis]], scale: float = 1.0) -> Lattice:
    """Consecutive n-best lists, each a prefix tree. A repeated word string counts once, with the sum of its mass.

    Costs are pushed towards the root, so that a beam sees early what a branch will cost.
    """
    labels = {"": 0}
    arcs: list[tuple[int, int, int, float]] = []
    measured: dict[int, Measures] = {}
    root = 0
    for hypotheses in filter(None, segments):
        tree: _Branches = {}
        leaves, last = [], root
        for words, cost, measures in _distinct(hypotheses, scale):
            state, paid, branches = root, 0.0, tree
            for position, word in enumerate(words):
                if word not in branches:
                    last += 1
                    branches[word] = last, cost, {}
                    if measures and measures[position] is not UNMEASURED:
                        measured[len(arcs)] = measures[position]
                    arcs.append((state, last, labels.setdefault(word, len(labels)), cost - paid))
                state, paid, branches = branches[word]
            leaves.append((state, cost - paid))
            check_size(len(arcs), "arcs")
        root = last + 1
        arcs += [(state, root, 0, cost) for state, cost in leaves]
    if not root:
        return Lattice.from_words([])
    source, target, label, costs = zip(*arcs)
    times = confidences = None
    if measured:
        table = _times([measured.get(arc, UNMEASURED) for arc in range(len(arcs))])
        times, confidences = (None if np.isnan(part).all() else part.copy() for part in (table[:, :2], table[:, 2]))
    indices = np.array(source, np.int32), np.array(target, np.int32), np.array(label, np.int32)
    return Lattice(tuple(labels), *indices, np.array(costs), np.zeros(len(costs)), True, times, confidences=confidences)


def lattice_from_slots(
    slots: Iterable[Sequence[tuple[str, float]]],
    scale: float = 1.0,
    id: str = "",
    spans: Sequence[Span] | None = None,
) -> Lattice:
    """A confusion network, from each slot's (word, probability) choices. `spans` has the times of every choice."""
    labels = {"": 0}
    choices: list[tuple[str, float]] = []
    sizes = []
    for slot in filter(None, slots):
        choices += slot
        sizes.append(len(slot))
        check_size(len(choices), "arcs")
    if not sizes:
        return Lattice.from_words([], id)
    words, shares = zip(*choices)
    probability, origin = np.array(shares, np.float64), np.arange(len(sizes), dtype=np.int32).repeat(sizes)
    label = np.array([labels.setdefault(word, len(labels)) for word in map(spoken, words)], np.int32)
    times = None if spans is None else _times(spans)
    if not 0 < probability.min() <= probability.max() < MAX_COST:
        possible = _possible(words, probability, origin)
        probability, origin, label = probability[possible], origin[possible], label[possible]
        times = None if times is None else times[possible]
    costs = np.log(probability) * -scale
    indices = origin, origin + 1, label
    return Lattice(tuple(labels), *indices, costs, np.zeros(len(costs)), True, times, id)


def _times(spans: Sequence[Sequence[float]]) -> Floats:
    times = np.array(spans, np.float64)
    if np.isinf(times).any():
        raise InputError("a word's time is infinite")
    return times


def _possible(words: Sequence[str], probability: Floats, slot: Ints) -> Bools:
    """Which choices have a probability above 0. Each slot must have one."""
    if not (valid := (probability >= 0) & (probability < MAX_COST)).all():
        wrong = int(valid.argmin())
        raise InputError(f"slot {slot[wrong] + 1} gives {words[wrong]!r} the probability {probability[wrong]}")
    if not (mass := np.bincount(slot, probability)).all():
        raise InputError(f"no path leads through slot {mass.argmin() + 1}: every choice has probability 0")
    return probability > 0


def _distinct(hypotheses: Sequence[Hypothesis], scale: float) -> list[_Scored]:
    """The possible hypotheses with their costs scaled, each word string once, cheapest first."""
    merged: dict[tuple[str, ...], _Scored] = {}
    for words, cost, measures in hypotheses:
        if not cost > -MAX_COST:
            raise InputError("an alternative has a score that is NaN or infinitely good")
        if cost < MAX_COST:
            key, cost = tuple(words), cost * scale
            if known := merged.get(key):
                cost, measures = -float(np.logaddexp(-cost, -known[1])), known[2]
            merged[key] = key, cost, measures
    if not merged:
        raise InputError("no path leads through the alternatives: each has probability 0")
    return sorted(merged.values(), key=operator.itemgetter(1))
