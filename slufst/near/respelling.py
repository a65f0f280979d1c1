"""Respellings: paths that are added to a lattice, each of which reads a span of its tokens as other words.

The search sees a respelling as one more token. `restored` puts the input's own tokens back into a reading.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, chain
from typing import NamedTuple, Self

import numpy as np

from slufst._plumbing.arrays import Ints
from slufst.languages.normalise import NUMERAL_BREAK
from slufst.lattice.lattice import Lattice
from slufst.result import Concept, PatternEdit, Reading

type Phrase = tuple[str, ...]


class Respelling(NamedTuple):
    """Another reading of the consecutive lattice `arcs`, of which the first has a token.

    Attributes:
        words: normalised. There may be none, to skip the tokens.
        cost: a negative natural log, which is added unweighted to the scores of the arcs.
        confidence: a concept that covers the span is at most this sure.
        near: whether the words are a near match, and not just another way to write the tokens.
    """

    arcs: tuple[int, ...]
    words: Phrase
    cost: float = 0.0
    confidence: float = 1.0
    near: bool = False


class RespelledToken(str):
    """The tokens of a respelling, joined by spaces. `end_time` is known only if there are several."""

    tokens: Phrase
    respelling: Respelling
    end_time: float | None

    def __new__(cls, tokens: Phrase, respelling: Respelling, end_time: float | None) -> Self:
        token = super().__new__(cls, " ".join(tokens))
        token.tokens, token.respelling, token.end_time = tokens, respelling, end_time
        return token


def respell_tokens(lattice: Lattice, readings_of: Callable[[str], Sequence[tuple[Phrase, float]]]) -> list[Respelling]:
    """The respellings of single tokens, wherever they occur. `readings_of` gives a token's (words, cost) pairs."""
    readings = [*map(readings_of, lattice.words)]
    if not any(readings):
        return []
    labels = lattice.label.tolist()
    return [Respelling((arc,), words, cost) for arc, label in enumerate(labels) for words, cost in readings[label]]


def with_respellings(lattice: Lattice, respellings: Sequence[Respelling]) -> tuple[Lattice, Ints]:
    """A copy with one more arc for each respelling; and for each of its arcs, the first arc that it stands for.

    The new tokens follow the lattice's own. The copy has no times.
    """
    own, tokens, labels = lattice.label.tolist(), list(lattice.words), []
    known: dict[object, int] = {}
    for respelling in respellings:
        span, end_time = respelling.arcs, None
        heard = tuple([tokens[own[arc]] for arc in span if own[arc]])
        if lattice.times is not None and len(span) > 1 and np.isfinite(seconds := lattice.times.item(span[-1], 1)):
            end_time = round(seconds, 3)
        labels.append(known.setdefault((heard, respelling[1:], end_time), len(tokens)))
        if labels[-1] == len(tokens):
            tokens.append(RespelledToken(heard, respelling, end_time))
    spans = [(arc,) for arc in range(len(own))] + [respelling.arcs for respelling in respellings]
    arcs, bounds = np.array([*chain.from_iterable(spans)], np.int32), np.array([0, *accumulate(map(len, spans))])
    target = lattice.target[arcs[bounds[1:] - 1]]
    order = np.argsort(target, kind="stable")
    firsts = arcs[bounds[order]]
    return replace(
        lattice,
        words=tuple(tokens),
        source=lattice.source[firsts],
        target=target[order],
        label=np.array(own + labels, np.int32)[order],
        acoustic=np.add.reduceat(lattice.acoustic[arcs], bounds[:-1])[order],
        language=np.add.reduceat(lattice.language[arcs], bounds[:-1])[order],
        times=None,
    ), firsts


def restored(reading: Reading) -> Reading:
    """`reading` in the input's own tokens. A near match marks its concept, and is an edit to its pattern."""
    respelled = {place: token for place, token in enumerate(reading.words) if isinstance(token, RespelledToken)}
    if not respelled:
        return reading
    parts = [token.tokens if isinstance(token, RespelledToken) else (token,) for token in reading.words]
    places = [0, *accumulate(map(len, parts))]
    parse = reading.parse
    if parse is not None:
        edits = [edit._replace(start=places[edit.start], end=places[edit.end]) for edit in parse.edits]
        edits += [
            _edit(token.respelling.words, places[place], places[place + 1])
            for place, token in respelled.items()
            if token.respelling.near
        ]
        parse = parse._replace(edits=tuple(sorted(edits, key=lambda edit: edit.start)))
    return reading._replace(
        words=tuple(chain.from_iterable(parts)),
        concepts=tuple(_restored_concepts(reading.concepts, respelled, places)),
        parse=parse,
        unexplained=tuple((places[start], places[end]) for start, end in reading.unexplained),
    )


def _edit(words: Phrase, start: int, end: int) -> PatternEdit:
    expected = " ".join(word for word in words if word != NUMERAL_BREAK)
    return PatternEdit("changed" if words else "added", start, end, expected)


def _restored_concepts(
    concepts: Iterable[Concept], respelled: dict[int, RespelledToken], places: Sequence[int]
) -> Iterable[Concept]:
    for concept in concepts:
        concept = concept._replace(children=tuple(_restored_concepts(concept.children, respelled, places)))
        if concept.start is not None and concept.end is not None:
            own = [respelled[place] for place in range(concept.start, concept.end) if place in respelled]
            ceiling = math.prod(token.respelling.confidence for token in own)
            last = respelled.get(concept.end - 1)
            concept = concept._replace(
                start=places[concept.start],
                end=places[concept.end],
                end_time=last.end_time if last and last.end_time is not None else concept.end_time,
                confidence=concept.confidence and min(concept.confidence, ceiling),
                source="near" if any(each.respelling.near for each in own) and not concept.children else concept.source,
            )
        yield concept
