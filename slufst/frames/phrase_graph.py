"""The HMM of a command: phrases in some order, with filler before each and after the last."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from slufst._plumbing.arrays import Floats, Ints
from slufst.frames.arc_posteriors import SILENT, Occupancies, forward_backward

# Stay in a state, go on to the next, or skip one.
_MOVES = ((0, 0.5), (1, 0.4), (2, 0.1))
_FILLER_LOOP = 0.8
_NONE = -1


class Layout(NamedTuple):
    """Numbers the states: a filler for each variable, one for the edge of the utterance, then each phrase's chain."""

    variables: int
    chain_length: int

    @property
    def edge(self) -> int:
        """What stands for a variable before the first phrase and after the last."""
        return self.variables

    def first_state(self, phrase: int) -> int:
        return self.variables + 1 + phrase * self.chain_length


class CommandGraph(NamedTuple):
    """Arcs as `forward_backward` takes them, but with `state` indexing `states`.

    `bigram` is a flat index into the table of which variable follows which, and `output` the value that an arc
    outputs; each is -1 on other arcs.
    """

    source: Ints
    target: Ints
    state: Ints
    bigram: Ints
    output: Ints
    weight: Floats
    states: Ints

    def posteriors(self, emissions: Floats, order: Floats) -> Occupancies | None:
        weight = self.weight * np.append(order, 1.0)[self.bigram]
        return forward_backward(self.source, self.target, self.state, weight, emissions)


def total_by(labels: Ints, arc_counts: Floats, size: int) -> Floats:
    """Sum the counts of arcs by their `bigram` or `output`."""
    return np.asarray(np.bincount(labels + 1, arc_counts, size + 1)[1:], float)


def labelled_graph(layout: Layout, phrases: Mapping[int, int], optional: int | None = None) -> CommandGraph:
    """Says the phrase of each given variable once, in any order. That of variable `optional` may go unsaid."""
    builder = _CommandGraphBuilder(layout)
    ends: dict[frozenset[int], dict[int, int]] = {frozenset(): {layout.edge: 0}}
    for size in range(1, len(phrases) + 1):
        for said in map(frozenset, itertools.combinations(phrases, size)):
            ends[said] = {}
            for last in said:
                start, ends[said][last] = builder.filler(last), builder.new_state()
                builder.bigrams(ends[said - {last}].items(), last, start)
                builder.phrase(phrases[last], start, ends[said][last])
    complete = {frozenset(phrases), frozenset(phrases.keys() - {optional})}
    return builder.finish(end for said in sorted(complete, key=len) for end in ends[said].items())


def open_graph(layout: Layout, phrases: Sequence[Ints]) -> CommandGraph:
    """Says any values in any order. `phrases[variable][value]` is -1 where a value has no phrase.

    Outputs number the values of all variables in turn.
    """
    builder = _CommandGraphBuilder(layout)
    ends = {layout.edge: 0} | {variable: builder.new_state() for variable in range(len(phrases))}
    output = 0
    for variable, own in enumerate(phrases):
        start = builder.filler(variable)
        builder.bigrams(((last, end) for last, end in ends.items() if last != variable), variable, start)
        for value in np.flatnonzero(own >= 0):
            builder.phrase(own[value], start, ends[variable], output + int(value), 1 / (own >= 0).sum())
        output += len(own)
    return builder.finish(ends.items())


class _CommandGraphBuilder:
    def __init__(self, layout: Layout) -> None:
        self.layout, self.size = layout, 1
        self.arcs: list[tuple[int, int, int, int, int, float]] = []

    def new_state(self) -> int:
        self.size += 1
        return self.size - 1

    def filler(self, variable: int) -> int:
        node = self.new_state()
        self.arcs.append((node, node, variable, _NONE, _NONE, _FILLER_LOOP))
        return node

    def bigrams(self, ends: Iterable[tuple[int, int]], variable: int, start: int) -> None:
        for last, end in ends:
            self.arcs.append((end, start, SILENT, last * (self.layout.edge + 1) + variable, _NONE, 1.0))

    def phrase(self, phrase: int, start: int, end: int, output: int = _NONE, prior: float = 1.0) -> None:
        chain, first = [self.new_state() for _ in range(self.layout.chain_length)], self.layout.first_state(phrase)
        self.arcs.append((start, chain[0], first, _NONE, _NONE, prior))
        for place, (jump, weight) in itertools.product(range(len(chain)), _MOVES):
            if place + jump < len(chain):
                self.arcs.append((chain[place], chain[place + jump], first + place + jump, _NONE, _NONE, weight))
        self.arcs.append((chain[-1], end, SILENT, _NONE, output, 1.0))

    def finish(self, ends: Iterable[tuple[int, int]]) -> CommandGraph:
        self.bigrams(ends, self.layout.edge, self.filler(self.layout.edge))
        table = np.array(sorted(self.arcs, key=lambda arc: (arc[2] == SILENT, arc[3] != _NONE))).T
        source, target, state, bigram, output = table[:-1].astype(np.int32, order="C")
        states = np.unique(state[state != SILENT])
        state[state != SILENT] = np.searchsorted(states, state[state != SILENT])
        return CommandGraph(source, target, state, bigram, output, table[-1].copy(), states)
