"""A search graph whose phrases have their values, and its readings as users see them."""

import math
from datetime import datetime
from functools import cached_property
from operator import attrgetter
from typing import Any

from slufst._plumbing.arrays import Floats, Ints, Records
from slufst.decoding.resolver import Resolver
from slufst.decoding.word_cache import Words
from slufst.lattice.lattice import Lattice
from slufst.near.respelling import restored
from slufst.result import Concept, Interpretation, Reading
from slufst.search.calibration import calibrated, doubt_of
from slufst.search.nbest import plain, structured
from slufst.search.strings import any_labels, most_probable
from slufst.search.valued_graph import Valued, with_values
from slufst.search.weights import Weights

_name_of = attrgetter("name")
_make = tuple.__new__  # in half the time of a named tuple's own constructor


class NbestBuilder:
    """Resolves the phrases of `graph` once, for any number of lists. `curves` is a Calibration as an array."""

    def __init__(
        self, graph: Records, words: Words, lattice: Lattice, resolver: Resolver, curves: Floats,
        now: datetime | None,
    ) -> None:  # fmt: skip
        self._graph, self.lattice, self._resolver, self._curves = graph, lattice, resolver, curves
        self._words = words
        self._now = now
        self._records, self._meanings = resolver.meanings_in(graph, words, now)

    def structured(self, count: int, depth: int, by_risk: bool) -> tuple[tuple[Interpretation, ...], float]:
        """The structured n-best, and the confidence of its first reading."""
        listing, groups, confidence = structured(self._graph, self._records, count, depth, by_risk, self._curves)
        readings, entries, first = self._readings(*listing), [], 0
        for probability, stop in groups:
            labels = tuple(map(_name_of, readings[first].concepts))
            entries.append(_make(Interpretation, (labels, probability, tuple(readings[first:stop]))))
            first = stop
        return tuple(entries), confidence

    def distinct(self, count: int, symbols: Ints) -> list[Reading]:
        """The readings of the most probable strings of `symbols`, which has one for each arc of `valued`."""
        paths = most_probable(self.valued.graph, self.valued.forward, symbols, count, any_labels())
        return self._readings(*plain(self.valued, paths, self._curves[0]))

    @cached_property
    def valued(self) -> Valued:
        return with_values(self._graph, self._records)

    @cached_property
    def concepts(self) -> list[Concept]:
        """The concept of each symbol of `valued`."""
        return [
            Concept(name, value, mode=mode, parsed=parsed, source=source)
            for name, value, mode, parsed, source in self._meanings
        ]

    @cached_property
    def doubt(self) -> float:
        return doubt_of(self.valued.counts[1:])

    def calibrate(self, posterior: float) -> float:
        return calibrated(self._curves[0], posterior, self.doubt)

    def calibrate_answer(self, probability: float) -> float:
        return calibrated(self._curves[1], probability, 0.0)

    def _readings(self, rows: list[Any], tokens: list[int], spans: list[Any]) -> list[Reading]:
        word, times = self._words.tokens.__getitem__, self.lattice.times
        readings, first_token, first_span = [], 0, 0
        for probability, last_token, last_span, cost, scores in rows:
            spoken, concepts = tuple(map(word, tokens[first_token:last_token])), []
            for symbol, start, end, confidence, first_arc, last_arc in spans[first_span:last_span]:
                name, value, mode, parsed, source = self._meanings[symbol]
                began = ended = None
                if times is not None:
                    began, ended = _seconds(times.item(first_arc, 0)), _seconds(times.item(last_arc, 1))
                concepts.append(
                    _make(Concept, (name, value, start, end, mode, confidence, parsed, began, ended, (), source))
                )
            related = tuple(self._resolver.relate(concepts, spoken, self._now))
            readings.append(
                _make(Reading, (spoken, related, probability, cost, dict(zip(Weights._fields, scores)), None, ()))
            )
            first_token, first_span = last_token, last_span
        return [*map(restored, readings)] if self._words.respelled else readings


def _seconds(time: float) -> float | None:
    return None if math.isnan(time) else round(time * 1000) / 1000
