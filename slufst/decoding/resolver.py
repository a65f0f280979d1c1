"""Gives the phrases of a search graph their values, and adjusts the concepts of a reading to each other."""

import math
import struct
import time
from collections.abc import Callable, Container, Sequence
from datetime import datetime
from typing import Any

from slufst._plumbing.arrays import Records
from slufst.decoding.word_cache import Words
from slufst.result import Concept
from slufst.search.valued_graph import number_phrases
from slufst.values.in_context import ContextReader
from slufst.values.values import Value, Values

MAX_PHRASES_KEPT = 50_000
IMPLAUSIBLE_COST = 25.0  # for a phrase such as half of a numeral: more than two unexplained words cost

_VALUE = struct.Struct("qdq")
_LEAST_PROBABILITY = 1e-30


type Meaning = tuple[str, str, str, Any, str]
"""A concept's name, value, mode, typed value and source."""

type _Resolved = tuple[bytes, list[Meaning]]  # the values of one phrase, as VALUE records and as meanings
_NO_PHRASE: _Resolved = _VALUE.pack(0, 0.0, 0), [("", "", "+", None, "")]


class _Relative:
    """The values of a phrase that depends on the time, kept for the minute in which they were last asked for."""

    def __init__(self, name: str, values_at: Callable[[datetime], Sequence[Value]], cost: float) -> None:
        self._name, self._values_at, self._cost = name, values_at, cost
        self._last: tuple[object, _Resolved] = None, _NO_PHRASE

    def at(self, now: datetime | None) -> _Resolved:
        minute = time.time() // 60 if now is None else (now.toordinal(), now.hour, now.minute)
        last = self._last
        if last[0] != minute:
            values = self._values_at(now or datetime.fromtimestamp(time.time()))
            last = self._last = minute, _resolved(self._name, values, self._cost)
        return last[1]


class Resolver:
    """Resolves phrases, and remembers the latest by the keys that `number_phrases` gives them.

    `context_words` are those that the model has learned outside its concepts.
    """

    def __init__(self, names: Sequence[str], values: Values, language: str, context_words: Container[str] = ()) -> None:
        self._names, self._values, self._language = names, values, language
        self._context = ContextReader(values, language, context_words)
        self._known: dict[int, _Resolved | _Relative] = {}

    def meanings_in(self, graph: Records, words: Words, now: datetime | None) -> tuple[bytes, list[Meaning]]:
        """Number the phrases of `graph` in place. Returns their values as `with_values` takes them, and as meanings."""
        phrases, parts = number_phrases(graph, words.table)
        records, meanings, texts = [_NO_PHRASE[0]], [*_NO_PHRASE[1]], None
        for key, concept, first, middle, stop in phrases:
            found = self._known.get(key)
            if found is None:
                texts = texts or [*map([*words.spellings(), *words.tokens].__getitem__, parts)]
                found = self._learn(key, self._names[concept], texts[first:middle], texts[middle:stop])
            if isinstance(found, _Relative):
                found = found.at(now)
            records.append(found[0])
            meanings += found[1]
        return b"".join(records), meanings

    def relate(
        self, concepts: list[Concept], tokens: Sequence[str], now: datetime | None = None, matched: bool = False,
        expected: Container[str] = (),
    ) -> list[Concept]:  # fmt: skip
        """The concepts of one reading, adjusted to their sentence and to each other. A false time or date is left out.

        `matched` says that the words follow a pattern exactly, and `expected` names the concepts that were asked for.
        """
        return self._context.adjusted(concepts, tokens, now, matched, expected) if self._values.grammars else concepts

    def _learn(self, key: int, name: str, pieces: list[str], tokens: list[str]) -> _Resolved | _Relative:
        if len(self._known) >= MAX_PHRASES_KEPT:
            self._known.clear()
        heard, pairs = " ".join(tokens), self._values.plain_pairs(name)
        if pairs is not None and pairs.get(phrase := " ".join(pieces), heard) == heard:  # most new phrases, in short
            record = _VALUE.pack(_meaning_key(name, heard, "+"), 0.0, 0)
            self._known[key] = plain = record, [(name, heard, "+", None, "corpus" if phrase in pairs else "words")]
            return plain
        values = self._values.look_up(name, pieces, tokens, self._language)
        cost = IMPLAUSIBLE_COST * self._context.is_implausible(name, pieces, tokens)
        found = self._known[key] = _Relative(name, values, cost) if callable(values) else _resolved(name, values, cost)
        return found


def _meaning_key(name: str, text: str, mode: str) -> int:
    return hash((name, len(name), text, len(text), mode))  # the lengths part texts whose bytes in memory agree


def _resolved(name: str, values: Sequence[Value], cost: float) -> _Resolved:
    records, meanings = b"", []
    for rank, (text, parsed, mode, probability, source) in enumerate(values):
        records += _VALUE.pack(_meaning_key(name, text, mode), cost - math.log(probability or _LEAST_PROBABILITY), rank)
        meanings.append((name, text, mode, parsed, source))
    return records, meanings
