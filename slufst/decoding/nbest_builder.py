"""A search graph whose phrases have their values, and its readings as users see them."""

import math
from collections.abc import Container
from datetime import datetime
from functools import cached_property
from operator import itemgetter
from typing import Any

from slufst._plumbing.arrays import Floats, Ints, Records
from slufst.decoding.parses import Note, ParseReader, unexplained_spans
from slufst.decoding.resolver import Resolver
from slufst.decoding.skipped_text import with_skipped_text
from slufst.decoding.word_cache import Words
from slufst.lattice.lattice import Lattice
from slufst.near.respelling import restored
from slufst.result import Concept, Interpretation, Reading
from slufst.search.calibration import calibrated, doubt_of
from slufst.search.nbest import parses, plain, structured
from slufst.search.strings import any_labels, most_probable
from slufst.search.valued_graph import Valued, with_values
from slufst.search.weights import Weights

_name_of = _reading_of = itemgetter(0)
_make = tuple.__new__  # in half the time of a named tuple's own constructor


class NbestBuilder:
    """Resolves the phrases of `graph` once, for any number of lists. `curves` is a Calibration as an array."""

    def __init__(
        self, graph: Records, words: Words, lattice: Lattice, resolver: Resolver, curves: Floats,
        now: datetime | None, reader: ParseReader | None = None, expected: Container[Any] = (),
    ) -> None:  # fmt: skip
        self._graph, self.lattice, self._resolver, self._curves = graph, lattice, resolver, curves
        self._words = words
        self._now, self._reader, self._expected = now, reader, expected
        self._records, self._meanings = resolver.meanings_in(graph, words, now)

    def structured(self, count: int, depth: int, by_risk: bool) -> tuple[tuple[Interpretation, ...], float]:
        """The structured n-best, and the confidence of its first reading."""
        listing, groups, confidence = structured(self._graph, self._records, count, depth, by_risk, self._curves)
        readings, entries, first = tuple(map(_reading_of, self._readings(*listing))), [], 0
        for probability, stop in groups:
            labels = tuple(map(_name_of, readings[first].concepts))
            entries.append(_make(Interpretation, (labels, probability, readings[first:stop])))
            first = stop
        return tuple(entries), confidence

    def distinct(self, count: int, symbols: Ints) -> list[Reading]:
        """The readings of the most probable strings of `symbols`, which has one for each arc of `valued`."""
        paths = most_probable(self.valued.graph, self.valued.forward, symbols, count, any_labels())
        return [each for each, _ in self._readings(*plain(self.valued, paths, self._curves[0]))]

    def parses(self, count: int, floor: float) -> list[tuple[Reading, tuple[str, ...]]]:
        """The most probable parses of a pattern search, each with the conditions that its pattern sets."""
        assert self._reader, "only a pattern search has parses"
        return self._readings(*parses(self._graph, self._records, self._reader.routes, count, floor, self._curves[0]))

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

    def calibrate_share(self, share: float) -> float:
        return calibrated(self._curves[0], share, 0.0)

    def calibrate_answer(self, probability: float) -> float:
        return calibrated(self._curves[1], probability, 0.0)

    def _readings(
        self, rows: list[Any], tokens: list[int], spans: list[Any], notes: list[Note]
    ) -> list[tuple[Reading, tuple[str, ...]]]:
        word, readings = self._words.tokens.__getitem__, []
        conditions: tuple[str, ...]
        first_token = first_span = first_note = 0
        for probability, last_token, last_span, last_note, cost, scores in rows:
            spoken, own = tuple(map(word, tokens[first_token:last_token])), notes[first_note:last_note]
            found = self._concepts(spans[first_span:last_span])
            matched = self._reader is not None and self._reader.is_exact(own)
            related = self._resolver.relate(found[:], spoken, self._now, matched, self._expected)
            kept, withdrawn = (related, ()) if len(related) == len(found) else _in_place(found, related)
            concepts, parse, conditions = tuple(related), None, ()
            unexplained = unexplained_spans(own, withdrawn) if own or withdrawn else ()
            if self._reader:
                concepts, parse, conditions = self._reader.read(kept, own)
            fields = spoken, concepts, probability, cost, dict(zip(Weights._fields, scores)), parse, unexplained
            reading = _make(Reading, fields)
            if conditions and self._words.respelled:
                reading = with_skipped_text(reading, conditions)
            readings.append((restored(reading) if self._words.respelled else reading, conditions))
            first_token, first_span, first_note = last_token, last_span, last_note
        return readings

    def _concepts(self, spans: list[Any]) -> list[Concept]:
        concepts, times = [], self.lattice.times
        for symbol, start, end, confidence, first_arc, last_arc in spans:
            name, value, mode, parsed, source = self._meanings[symbol]
            began = ended = None
            if times is not None:
                began, ended = _seconds(times.item(first_arc, 0)), _seconds(times.item(last_arc, 1))
            concepts.append(
                _make(Concept, (name, value, start, end, mode, confidence, parsed, began, ended, (), source))
            )
        return concepts


def _in_place(found: list[Concept], related: list[Concept]) -> tuple[list[Concept | None], list[tuple[int, int]]]:
    """Each of `related` in the place of the concept that it came from, or None; and the spans of those withdrawn."""
    kept: list[Concept | None] = []
    rest = related[::-1]
    for old in found:
        same = rest and rest[-1].name == old.name and (rest[-1].start or 0) < (old.end or 0)
        kept.append(rest.pop() if same else None)
    return kept, [(old.start or 0, old.end or 0) for old, new in zip(found, kept) if not new]


def _seconds(time: float) -> float | None:
    return None if math.isnan(time) else round(time * 1000) / 1000
