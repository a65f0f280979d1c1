"""The structured n-best: the best strings of concept labels, and for each its best readings."""

import math
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, TypeAlias

import numpy as np

from slufst.arrays import Ints, Records
from slufst.corpus.utterance import Concept
from slufst.lattice.lattice import Lattice
from slufst.result import Interpretation, Reading
from slufst.search.graph import Paths
from slufst.search.posteriors import forward_costs
from slufst.search.segments import closed_concepts, distinct_phrases, expected_counts, label_symbols, read_path
from slufst.search.strings import ANY_LABELS, most_probable
from slufst.search.weights import BIAS, Weights

# From a concept's name, words, tokens and the present time to its values, as (text, parsed, mode, probability).
Resolver: TypeAlias = Callable[
    [str, tuple[str, ...], tuple[str, ...], datetime | None], Sequence[tuple[str, Any, str, float]]
]


class Meanings:
    """A search graph whose concepts have their values. Each distinct (concept, value, mode) is a symbol, from 1."""

    def __init__(
        self,
        graph: Records,
        words: Sequence[str],
        lattice: Lattice,
        names: Sequence[str],
        resolve: Resolver,
        now: datetime | None,
        calibrate: Callable[[float], float],
    ) -> None:
        self.lattice, self.names, self.calibrate = lattice, names, calibrate
        self.concepts: list[Concept] = [Concept("")]
        self._rivalled: set[int] = set()  # the concepts that have more than one value here
        numbers, flat = distinct_phrases(graph)
        options = self._values_of(flat, words, resolve, now)
        if sum(map(len, options)) > len(options):
            graph, self.symbols = _split_by_value(graph, numbers, options)
        else:
            self.symbols = np.array([option[0][0] for option in options], np.int32)[numbers]
        self.graph, self.before = graph, forward_costs(graph)
        self.total = float(self.before[-1])
        self.counts: list[float] = expected_counts(graph, self.before, self.symbols, len(self.concepts)).tolist()

    def _values_of(
        self, flat: list[int], words: Sequence[str], resolve: Resolver, now: datetime | None
    ) -> list[list[tuple[int, float]]]:
        """For each phrase of `distinct_phrases`, the symbols of its values and their probabilities."""
        symbols: dict[int, dict[tuple[str, str], int]] = {}
        options, position, word, token = [[(0, 1.0)]], 0, words.__getitem__, self.lattice.words.__getitem__
        while position < len(flat):
            concept, first = flat[position], position + 3
            middle = first + flat[position + 1]
            position = middle + flat[position + 2]
            name, known, own = self.names[concept], symbols.setdefault(concept, {}), []
            phrase, tokens = tuple(map(word, flat[first:middle])), tuple(map(token, flat[middle:position]))
            for text, parsed, mode, probability in resolve(name, phrase, tokens, now):
                symbol = known.setdefault((text, mode), len(self.concepts))
                if symbol == len(self.concepts):
                    self.concepts.append(Concept(name, text, None, None, mode, None, parsed))
                own.append((symbol, probability))
            options.append(own)
            if len(known) > 1:
                self._rivalled.add(concept)
        return options

    def readings(self, count: int, labels: Ints = ANY_LABELS) -> Paths:
        """The most probable distinct sequences of concepts with values; only those with `labels`, if given."""
        return most_probable(self.graph, self.before, self.symbols, count, labels)

    def structured(self, count: int, values: int) -> tuple[Interpretation, ...]:
        """The `count` most probable label strings, each with its `values` most probable readings."""
        strings = most_probable(self.graph, self.before, label_symbols(self.graph), count)
        return tuple([self._interpretation(strings, index, values) for index in range(len(strings.costs))])

    def led_by(self, paths: Paths, index: int, count: int, values: int) -> tuple[Interpretation, ...]:
        """The structured n-best, but opening with the reading that is path `index`."""
        answer, labels = self.reading(paths, index), closed_concepts(self.graph, paths, index)
        own = most_probable(self.graph, self.before, label_symbols(self.graph), 1, labels)
        probability = self._probability(own, 0) if len(own.costs) else answer.probability
        rivals = self._interpretation(paths, index, values).readings if values > 1 else ()
        readings = (answer, *(reading for reading in rivals if _meaning(reading) != _meaning(answer)))
        first = Interpretation(tuple([concept.name for concept in answer.concepts]), probability, readings[:values])
        others = self.structured(count, values) if count > 1 else ()
        return (first, *(entry for entry in others if entry.labels != first.labels))[:count]

    def _interpretation(self, paths: Paths, index: int, values: int) -> Interpretation:
        labels = closed_concepts(self.graph, paths, index)
        numbers, readings = labels.tolist(), []
        if not self._rivalled.isdisjoint(numbers):
            found = self.readings(values, labels)
            readings = [self.reading(found, rank) for rank in range(len(found.costs))]
        names = tuple(map(self.names.__getitem__, numbers))
        return Interpretation(names, self._probability(paths, index), tuple(readings or [self.reading(paths, index)]))

    def reading(self, paths: Paths, index: int) -> Reading:
        """Spell out one path. A concept's confidence comes from the mass of all paths that hold it."""
        tokens, spans, scores = read_path(self.graph, paths, index, self.symbols)
        words, times = self.lattice.words, self.lattice.times
        symbols, concepts = spans[::5], []
        repeats = dict.fromkeys(symbols, 0)
        for symbol in symbols:
            repeats[symbol] += 1
        for symbol, start, end, first, last in zip(symbols, spans[1::5], spans[2::5], spans[3::5], spans[4::5]):
            name, value, _, _, mode, _, parsed, _, _ = self.concepts[symbol]
            confidence = self.calibrate(self.counts[symbol] / repeats[symbol])
            when = (None, None) if times is None else (_seconds(times[first, 0]), _seconds(times[last, 1]))
            concepts.append(Concept(name, value, start, end, mode, confidence, parsed, *when))
        spoken = tuple(map(words.__getitem__, tokens))
        return Reading(
            spoken, tuple(concepts), self._probability(paths, index), scores[-1], dict(zip(Weights._fields, scores))
        )

    def _probability(self, paths: Paths, index: int) -> float:
        return min(1.0, math.exp(self.total - paths.costs[index]))


def _split_by_value(graph: Records, numbers: Ints, options: list[list[tuple[int, float]]]) -> tuple[Records, Ints]:
    """Repeat each arc that closes an ambiguous phrase, once for each of its values."""
    sizes = np.array([len(values) for values in options])
    symbols, probabilities = zip(*(value for values in options for value in values))
    copies = sizes[numbers]
    ends = np.cumsum(copies)
    chosen = np.arange(ends[-1]) + np.repeat(np.cumsum(sizes)[numbers] - ends, copies)
    split, costs = np.repeat(graph, copies), -np.log(np.maximum(probabilities, 1e-30))[chosen]
    split["cost"] += costs
    split["scores"][:, BIAS] += costs
    return split, np.array(symbols, np.int32)[chosen]


def _meaning(reading: Reading) -> list[tuple[str, str]]:
    return [(concept.value, concept.mode) for concept in reading.concepts]


def _seconds(time: float) -> float | None:
    return None if math.isnan(time) else round(float(time), 3)
