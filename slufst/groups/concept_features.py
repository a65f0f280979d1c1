"""The features of each concept in a flat list. Saved weights are filed under them, so they are part of the format."""

import functools
import itertools
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from slufst._plumbing.hashing import text_key
from slufst.languages.negation import Negation, negation_of
from slufst.languages.normalise import matching_words
from slufst.result import Concept
from slufst.search.word_table import Features

EDGE, NEGATOR = "<edge>", "<negator>"
GAP_WORDS = 8  # of a longer gap between two concepts, only the words nearest to each are looked at
NEAR_WORDS = 3  # so many words on each side of a group count as inside it
STEM_LETTERS = 4
NAMES_IN_REACH = 4


class FlatReading(NamedTuple):
    """Concepts in spoken order. `gaps[i]` holds the normalised words before concept `i`, and the last gap ends it."""

    concepts: Sequence[Concept]
    gaps: list[list[str]]
    phrases: list[list[str]]
    language: str

    @classmethod
    def of(cls, words: Sequence[str], concepts: Sequence[Concept], language: str) -> FlatReading:
        ends, starts = [0, *(each.end for each in concepts)], [*(each.start for each in concepts), len(words)]
        gaps = [matching_words(words[end:start], language) for end, start in zip(ends, starts)]
        return cls(
            concepts, gaps, [matching_words(words[each.start : each.end], language) for each in concepts], language
        )


class Cues(NamedTuple):
    """Patterns over normalised words joined by spaces. With them, one negator of a corpus teaches the others."""

    negators: re.Pattern[str]
    alternatives: re.Pattern[str]


@functools.cache
def cues_of(language: str) -> Cues:
    def pattern(*lists: str) -> re.Pattern[str]:
        phrases = (" ".join(matching_words(text.split(), language)) for own in lists for text in own.split(","))
        return re.compile(rf"(?<!\S)(?:{'|'.join(map(re.escape, filter(None, phrases))) or '(?!)'})(?!\S)")

    own = negation_of(language) or Negation("")
    return Cues(pattern(own.negators, own.exclusions, own.determiners), pattern(own.alternatives))


def position_features(reading: FlatReading) -> list[list[str]]:
    """What tells how many groups a concept is in, and which of them it opens."""
    names = [EDGE, *(concept.name for concept in reading.concepts), EDGE, EDGE]
    rows = []
    for index, concept in enumerate(reading.concepts):
        previous, name, following, second = names[index : index + 4]
        before, after = reading.gaps[index][-GAP_WORDS:], reading.gaps[index + 1][:GAP_WORDS]
        last, first = "".join(before[-1:]), "".join(after[:1])
        rows.append(
            [
                "bias", f"name {name}", f"value {name} {concept.value}", f"previous {previous}", f"next {following}",
                f"pair before {previous} {name}", f"pair after {name} {following}",
                f"triple {previous} {name} {following}", f"triple after {name} {following} {second}",
                f"last {last}", f"last {last} {name}", f"last {previous} {last} {name}",
                f"first {first}", f"first {name} {first}", f"first {name} {first} {following}",
                *(f"word {word}" for word in reading.phrases[index]),
                *(f"before {word}" for word in before),
                *(f"after {word}" for word in after),
                *(f"ahead {name} {gap[0]}" for gap in reading.gaps[index + 1 :][:NAMES_IN_REACH] if gap),
                *(f"earlier {other} {name}" for other in dict.fromkeys(names[index:0:-1][:NAMES_IN_REACH])),
            ]
        )  # fmt: skip
    return rows


def mode_features(reading: FlatReading) -> list[list[str]]:
    """What tells whether a concept is negated: the words before it, and those that open the list that it is in."""
    rows: list[list[str]] = []
    opening: list[str] = []
    for index, concept in enumerate(reading.concepts):
        before, after = reading.gaps[index][-GAP_WORDS:], reading.gaps[index + 1]
        if before and cues_of(reading.language).negators.search(" ".join(before)):
            before = [NEGATOR, *before]
        previous = reading.concepts[index - 1].name if index else EDGE
        link = " ".join(before) if len(before) < 2 else None
        rows.append(
            [
                "bias", f"name {concept.name}", f"last {''.join(before[-1:])}", f"first {''.join(after[:1])}",
                *(f"word {word}" for word in reading.phrases[index]),
                *(f"before {word}" for word in before),
                f"negator {NEGATOR in before} {concept.name}", f"negator {NEGATOR in before}",
                *(f"before {one} {two}" for one, two in itertools.pairwise(before)),
                *(f"list {previous} {link} {word}" for word in opening if link is not None),
            ]
        )  # fmt: skip
        opening = before if link is None else [*opening, *before][-GAP_WORDS:]
    return rows


def name_features(reading: FlatReading, depth: int, start: int, stop: int) -> list[str]:
    """What tells the name of the group at `depth` that holds the concepts from `start` to `stop`."""
    before, after = reading.gaps[start][-GAP_WORDS:], reading.gaps[stop][:GAP_WORDS]
    gaps = [before[-NEAR_WORDS:], *reading.gaps[start + 1 : stop], after[:NEAR_WORDS]]
    concepts = reading.concepts[start:stop]
    features = [
        "bias", f"depth {depth}", f"opens {concepts[0].name}", f"closes {concepts[-1].name}",
        *(f"has {concept.name} {depth}" for concept in concepts),
        *(f"value {concept.name} {concept.value}" for concept in concepts),
        *(f"inside {word}" for gap in gaps for word in gap),
        *(f"stem {word[:STEM_LETTERS]}" for gap in gaps for word in gap),
        *(f"inside {one} {two}" for gap in gaps for one, two in itertools.pairwise([*gap, EDGE])),
        *(f"before {word}" for word in before),
        *(f"after {word}" for word in after),
    ]  # fmt: skip
    return list(dict.fromkeys(features))


def hashed(rows: Iterable[Sequence[str]]) -> Features:
    keys: list[int] = []
    offsets = [0]
    for row in rows:
        keys += map(text_key, row)
        offsets.append(len(keys))
    return Features(np.array(keys, np.int64), np.array(offsets, np.int64))
