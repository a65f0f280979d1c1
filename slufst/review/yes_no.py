"""Answers: a "no" that a concept took for its negator, and several answers in one turn."""

from collections.abc import Iterator
from datetime import datetime

from slufst.result import Concept, Reading
from slufst.review.draft import UNCLEAR, confidence_of, pause_after
from slufst.review.knowledge import Knowledge
from slufst.review.phrasebook import Role

LONGEST_PAUSE = 4  # tokens between two answers that are one: "yes, that's right"


def without_false_negators(reading: Reading, knowledge: Knowledge, now: datetime | None) -> Reading:
    """The search ignores punctuation, and so reads "No, ham" as "no ham" where a grammar has that phrase."""
    freed: list[tuple[int, int]] = []

    def mended(concepts: tuple[Concept, ...]) -> Iterator[Concept]:
        for concept in concepts:
            if concept.children:
                yield concept._replace(children=tuple(mended(concept.children)))
            elif (rest := _affirmed(concept, reading.words, knowledge, now)) is None:
                yield concept
            else:
                if concept.start == 0 and (refusal := knowledge.refusal):
                    yield refusal._replace(start=0, end=1, confidence=concept.confidence)
                else:
                    freed.append((concept.start or 0, rest.start or 0))
                yield rest

    concepts = tuple(mended(reading.concepts))
    return reading._replace(concepts=concepts, unexplained=tuple(sorted((*reading.unexplained, *freed))))


def _affirmed(concept: Concept, tokens: tuple[str, ...], knowledge: Knowledge, now: datetime | None) -> Concept | None:
    if concept.mode != "-" or concept.start is None or not pause_after(opening := tokens[concept.start]):
        return None
    book = knowledge.book
    if not book.roles.get(book[opening].words, Role.NONE) & Role.REFUSALS:
        return None
    value = knowledge.read(concept.name, book.words_of(tokens[concept.start + 1 : concept.end]), now)
    return value and concept._replace(start=concept.start + 1, value=value.text, mode=value.mode)


def with_one_answer(reading: Reading, knowledge: Knowledge) -> Reading:
    """Two yeses in a row are one. A yes beside a no leaves both in doubt."""
    kept: list[Concept] = []
    for concept in reading.concepts:
        last = kept[-1] if kept else None
        if last is None or last.name != concept.name or not knowledge.refusal or knowledge.refusal.name != last.name:
            kept.append(concept)
        elif last.value != concept.value:
            kept[-1:] = [each._replace(confidence=min(UNCLEAR, confidence_of(each))) for each in (last, concept)]
        elif (concept.start or 0) - (last.end or 0) <= LONGEST_PAUSE and concept.end is not None:
            kept[-1] = last._replace(end=concept.end, end_time=concept.end_time)
        else:
            kept.append(concept)
    return reading._replace(concepts=tuple(kept))
