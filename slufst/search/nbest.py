"""The structured n-best: the best strings of concept labels, and for each its best readings."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np

from slufst.arrays import Ints, Records
from slufst.calibration import doubt_of
from slufst.corpus.utterance import Concept
from slufst.lattice.lattice import Lattice
from slufst.result import Interpretation, Reading
from slufst.search.graph import Paths
from slufst.search.segments import closed_concepts, distinct_phrases, label_symbols, read_path, with_values
from slufst.search.strings import ANY_LABELS, most_probable
from slufst.search.weights import Weights

_NO_CONCEPT = Concept("")


class Interpreter(NamedTuple):
    """What a model knows that turns phrases into concepts.

    Attributes:
        resolve: from a concept's name, words, tokens and the present time to its (text, parsed, mode, probability)s.
        relate: adjusts the values of one reading to each other, given its tokens.
        calibrate: from a concept's posterior and the doubt in its utterance to its confidence.
    """

    names: Sequence[str]
    resolve: Callable[[str, tuple[str, ...], tuple[str, ...], datetime | None], Sequence[tuple[str, Any, str, float]]]
    relate: Callable[[list[Concept], Sequence[str]], list[Concept]]
    calibrate: Callable[[float, float], float]


class Meanings:
    """A search graph whose concepts have their values. Each distinct (concept, value, mode) is a symbol, from 1."""

    def __init__(
        self, graph: Records, words: Sequence[str], lattice: Lattice, interpreter: Interpreter, now: datetime | None
    ) -> None:
        self.lattice = lattice
        self.names, self._resolve, self._relate, self._calibrate = interpreter
        self.concepts: list[Concept] = [_NO_CONCEPT]
        self._rivalled: set[int] = set()  # the concepts that have more than one value here
        numbers, flat = distinct_phrases(graph)
        values = np.array(self._values_of(flat, words, now), np.float64)
        self.graph, self.symbols, self.before, counts = with_values(graph, numbers, values, len(self.concepts))
        self.total: float = self.before.item(-1)
        self.counts: list[float] = counts.tolist()
        self.doubt = doubt_of(self.counts[1:])

    def calibrate(self, posterior: float) -> float:
        return self._calibrate(posterior, self.doubt)

    def _values_of(self, flat: list[int], words: Sequence[str], now: datetime | None) -> list[float]:
        """The values of the phrases of `distinct_phrases`, as `with_values` takes them."""
        symbols: dict[int, dict[tuple[str, str], int]] = {}
        values, position, word, token = [0, 0, 1.0], 0, words.__getitem__, self.lattice.words.__getitem__
        while position < len(flat):
            concept, first = flat[position], position + 3
            middle = first + flat[position + 1]
            position = middle + flat[position + 2]
            name, known, number = self.names[concept], symbols.setdefault(concept, {}), values[-3] + 1
            phrase, tokens = tuple(map(word, flat[first:middle])), tuple(map(token, flat[middle:position]))
            for text, parsed, mode, probability in self._resolve(name, phrase, tokens, now):
                symbol = known.setdefault((text, mode), len(self.concepts))
                if symbol == len(self.concepts):
                    self.concepts.append(Concept._make((name, text, None, None, mode, None, parsed, None, None)))
                values += number, symbol, probability
            if len(known) > 1:
                self._rivalled.add(concept)
        return values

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
        repeats = Counter(symbols) if len(set(symbols)) < len(symbols) else {}
        for place in range(0, len(spans), 5):
            symbol, start, end, first, last = spans[place : place + 5]
            name, value, _, _, mode, _, parsed, began, ended = self.concepts[symbol]
            confidence = self.calibrate(self.counts[symbol] / repeats.get(symbol, 1))
            if times is not None:
                began, ended = _seconds(times.item(first, 0)), _seconds(times.item(last, 1))
            concepts.append(Concept._make((name, value, start, end, mode, confidence, parsed, began, ended)))
        spoken = tuple(map(words.__getitem__, tokens))
        related = tuple(self._relate(concepts, spoken))
        return Reading(spoken, related, self._probability(paths, index), scores[-1], dict(zip(Weights._fields, scores)))

    def _probability(self, paths: Paths, index: int) -> float:
        return min(1.0, math.exp(self.total - paths.costs.item(index)))


def _meaning(reading: Reading) -> list[tuple[str, str]]:
    return [(concept.value, concept.mode) for concept in reading.concepts]


def _seconds(time: float) -> float | None:
    return None if math.isnan(time) else round(time * 1000) / 1000
