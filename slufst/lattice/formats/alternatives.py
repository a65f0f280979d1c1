"""Lattices from n-best lists and confusion networks."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from slufst.errors import InputError
from slufst.lattice.building import MAX_COST, build_lattice, check_size
from slufst.lattice.lattice import Lattice
from slufst.lattice.words import spoken

Span: TypeAlias = tuple[float, float]

NO_SPAN = (math.nan, math.nan)
# What each step down a list costs when the recogniser gives an order but no scores.
RANK_COST = 1.0


class Hypothesis(NamedTuple):
    """One entry of an n-best list. `spans` has the times of each word, if they are known."""

    words: Sequence[str]
    cost: float = 0.0
    spans: Sequence[Span] | None = None


def lattice_from_lists(segments: Iterable[Sequence[Hypothesis]], scale: float = 1.0, id: str = "") -> Lattice:
    """Consecutive n-best lists, each a prefix tree. A repeated word string counts once, with the sum of its mass.

    Costs are pushed towards the root, so that a beam sees early what a branch will cost.
    """
    labels = {"": 0}
    arcs: list[tuple[int, int, int, float]] = []
    spans: list[Span] = []
    root, states = 0, 1
    for hypotheses in filter(None, segments):
        end, states = states, states + 1
        branches: dict[tuple[int, str], tuple[int, float]] = {}
        for words, cost, times in _distinct(hypotheses, scale):
            state, paid = root, 0.0
            for word, span in zip(words, times or [NO_SPAN] * len(words)):
                if (state, word) not in branches:
                    branches[state, word] = states, cost
                    arcs.append((state, states, labels.setdefault(word, len(labels)), cost - paid))
                    spans.append(span)
                    states += 1
                state, paid = branches[state, word]
            arcs.append((state, end, 0, cost - paid))
            spans.append(NO_SPAN)
            check_size(len(arcs), "arcs")
        root = end
    if not root:
        return Lattice.from_words([], id)
    timed = None if spans.count(NO_SPAN) == len(spans) else spans
    source, target, label, costs = zip(*arcs)
    return build_lattice(list(labels), source, target, label, costs, start=0, finals=[root], times=timed, id=id)


def lattice_from_slots(
    slots: Iterable[Iterable[tuple[str, float]]], scale: float = 1.0, id: str = "", spans: Sequence[Span] | None = None
) -> Lattice:
    """A confusion network, from each slot's (word, probability) choices. `spans` has the times of every choice."""
    labels = {"": 0}
    source, label, probabilities, kept, state, seen = [], [], [], [], 0, 0
    for slot in slots:
        before, first = len(label), seen
        for word, probability in slot:
            if 0 < probability < MAX_COST:
                label.append(labels[word] if word in labels else labels.setdefault(spoken(word), len(labels)))
                probabilities.append(probability)
                kept.append(seen)
            elif probability != 0:
                raise InputError(f"slot {state + 1} gives {word!r} the probability {probability}")
            seen += 1
        if seen > first:
            if len(label) == before:
                raise InputError(f"no path leads through slot {state + 1}: every choice has probability 0")
            source += [state] * (check_size(len(label), "arcs") - before)
            state += 1
    if not state:
        return Lattice.from_words([], id)
    origin, costs = np.array(source, np.int32), np.log(probabilities) * -scale
    times = None if spans is None else np.array(spans, np.float64)[kept]
    return Lattice(
        tuple(labels), origin, origin + 1, np.array(label, np.int32), costs, np.zeros(len(costs)), True, times, id
    )


def _distinct(hypotheses: Sequence[Hypothesis], scale: float) -> list[Hypothesis]:
    """The possible hypotheses, each word string once, cheapest first."""
    merged: dict[tuple[str, ...], Hypothesis] = {}
    for words, cost, spans in hypotheses:
        if not cost > -MAX_COST:
            raise InputError("an alternative has a score that is NaN or infinitely good")
        if cost < MAX_COST:
            key, cost = tuple(words), cost * scale
            if known := merged.get(key):
                cost, spans = -float(np.logaddexp(-cost, -known.cost)), known.spans
            merged[key] = Hypothesis(key, cost, spans)
    if not merged:
        raise InputError("no path leads through the alternatives: each has probability 0")
    return sorted(merged.values(), key=lambda hypothesis: hypothesis.cost)
