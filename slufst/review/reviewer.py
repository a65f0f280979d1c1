"""From the search's Result to the one that users get."""

import math
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from itertools import batched
from operator import itemgetter
from typing import NamedTuple

from slufst.groups.trees import leaves
from slufst.lattice.lattice import Lattice
from slufst.result import Concept, Interpretation, Reading, Result
from slufst.review.correction import correct
from slufst.review.doubt import (
    EDITED_IN_LATTICE,
    EDITED_IN_TEXT,
    LEAST_SUPPORT,
    OFF_TOPIC_WORDS,
    RECOMBINED,
    UNREAD,
    WITH_BOTH,
    Doubt,
    heard_rightly,
    prices_for,
)
from slufst.review.draft import UNCLEAR, Draft, confidence_of
from slufst.review.guesses import Guesses
from slufst.review.knowledge import UNLISTED, Knowledge
from slufst.review.negators import negate
from slufst.review.withdrawal import withdraw
from slufst.review.yes_no import with_one_answer, without_false_negators


class Verdict(NamedTuple):
    """A reviewed reading. Its confidence is scaled by `share` and held under `ceiling`; its intent's by `support`."""

    reading: Reading
    share: float = 1.0
    ceiling: float = 1.0
    support: float = 1.0


class Reviewer:
    """Reviews the results of one model. Safe to share between threads."""

    def __init__(
        self, knowledge: Knowledge, has_corpus: bool, has_patterns: bool, guesses: Guesses | None = None
    ) -> None:
        self._knowledge, self._has_corpus, self._guesses = knowledge, has_corpus, guesses
        self._prices = prices_for(has_corpus, bool(knowledge.closed), has_patterns)
        self._book, self._bounded = knowledge.book, knowledge.closed | knowledge.written

    def review(self, result: Result, lattice: Lattice, now: datetime | None) -> Result:
        """Apply negations and corrections to every listed reading, and lower the confidences for what is left."""
        nbest = result.nbest
        first = self._verdict(nbest[0].readings[0], lattice, now)
        if len(nbest) > 1 or len(nbest[0].readings) > 1:
            others = [reading for entry in nbest for reading in entry.readings][1:]
            nbest = _relisted(nbest, [first.reading, *(self._verdict(own, lattice, now).reading for own in others)])
        elif first.reading is not nbest[0].readings[0]:
            nbest = (Interpretation(_labels(first.reading, nbest[0]), nbest[0].probability, (first.reading,)),)
        confidence = min(result.confidence * first.share, first.ceiling)
        for concept in first.reading.concepts:
            if concept.confidence is not None and concept.confidence < confidence:
                confidence = concept.confidence
        intent, intents = result.intent, result.intents
        if first.support <= LEAST_SUPPORT:
            intent, intents = None, {}
        elif first.support < 1:
            intents = {name: share * first.support for name, share in intents.items()}
        return Result(result.id, nbest, confidence, intent, intents, result.context)

    def _verdict(self, reading: Reading, lattice: Lattice, now: datetime | None) -> Verdict:
        has_cue = self._book.has_cue(reading.words)
        is_plain = not (has_cue or reading.unexplained) and self._is_sure_of_repeats(reading)
        if is_plain and lattice.confidences is None and not self._has_unlisted(reading.concepts):
            return Verdict(reading)
        if self._knowledge.closed:
            reading = self._without_unlisted(reading, now)
        ceiling, understood, is_refused = 1.0, set[int](), False
        if has_cue:
            reading = without_false_negators(reading, self._knowledge, now)
            draft = Draft(reading, self._knowledge, now)
            correct(draft)
            negate(draft)
            withdraw(draft)
            reading = reading._replace(concepts=draft.concepts())
            ceiling, understood, is_refused = draft.ceiling, draft.understood(), bool(draft.refused)
        if len(reading.concepts) > 1 and not self._is_sure_of_repeats(reading):
            reading = with_one_answer(reading, self._knowledge)
        doubt, heard = Doubt(reading, self._knowledge, understood), _word_confidences(lattice, reading.words)
        edit_share = EDITED_IN_TEXT if lattice.is_one_path else EDITED_IN_LATTICE

        def doubted(concept: Concept) -> Concept:
            is_edited = concept.source == "near" and self._knowledge.is_edited(concept, reading.words)
            share = doubt.of_concept(concept, self._prices) * (edit_share if is_edited else 1.0)
            share *= UNREAD if concept.source == "words" and concept.name in self._knowledge.written else 1.0
            share *= heard_rightly(heard, concept) if heard else 1.0
            if self._guesses and self._guesses.is_guess(concept, reading, now):
                share *= UNCLEAR
            return concept if share == 1 else concept._replace(confidence=share * confidence_of(concept))

        reading = reading._replace(concepts=_mapped(reading.concepts, doubted))
        share = doubt.of_reading(self._prices) * (self._heard_share(reading, heard) if heard else 1.0)
        return Verdict(reading, share, ceiling, 0.0 if is_refused else self._support(reading, doubt))

    def _support(self, reading: Reading, doubt: Doubt) -> float:
        """A classifier has weighed the words itself, unless it has few known words to go by.

        Beside patterns a corpus is often a few turns, whose tagger finds a concept in anything.
        """
        if not self._has_corpus or reading.parse:
            return doubt.support
        if self._prices is WITH_BOTH and self._guesses and self._guesses.has_intents:
            return doubt.support_without_pattern(reading.concepts)
        if reading.concepts:
            return 1.0
        if self._prices is WITH_BOTH:
            return doubt.support
        return 0.0 if doubt.gaps.empty and doubt.gaps.content >= OFF_TOPIC_WORDS else 1.0

    def _is_sure_of_repeats(self, reading: Reading) -> bool:
        """Whether a corpus or a pattern has decided how many answers the turn holds."""
        return bool(not reading.parse.edits if reading.parse else self._has_corpus)

    def _has_unlisted(self, concepts: Sequence[Concept]) -> bool:
        for concept in concepts:
            if concept.source in UNLISTED:
                if concept.source == "near" or concept.name in self._bounded:
                    return True
            elif concept.children and self._has_unlisted(concept.children):
                return True
        return False

    def _without_unlisted(self, reading: Reading, now: datetime | None) -> Reading:
        """Words that are no value of a closed concept are not that concept, and so are unexplained."""
        unexplained = set(reading.unexplained)

        def listed(concept: Concept) -> Concept | None:
            if concept.source != "words" or concept.name not in self._knowledge.closed:
                return concept
            concept = concept._replace(confidence=RECOMBINED * confidence_of(concept))
            part = self._knowledge.listed_part(concept, reading.words, now)
            if not part and (value := self._knowledge.value_among(concept, reading.words)):
                return concept._replace(value=value, source="near")
            edges = (concept.start, part.start, part.end, concept.end) if part else (concept.start, concept.end)
            unexplained.update(
                span for span in batched([edge or 0 for edge in edges], 2, strict=True) if span[0] < span[1]
            )
            return part

        concepts = _mapped(reading.concepts, listed)
        return reading._replace(concepts=concepts, unexplained=tuple(sorted(unexplained)))

    def _heard_share(self, reading: Reading, heard: Sequence[float]) -> float:
        """Each concept must have been heard rightly. Another content word changes the meaning about half as often."""
        spans = {(each.start, each.end): each for each in leaves(reading.concepts) if each.start is not None}
        inside = {at for start, end in spans for at in range(start or 0, end or 0)}
        others = [own for at, own in enumerate(heard) if at not in inside and self._book[reading.words[at]].is_content]
        return math.prod(heard_rightly(heard, each) for each in spans.values()) * (1 + min(others, default=1.0)) / 2


def _mapped(concepts: Iterable[Concept], change: Callable[[Concept], Concept | None]) -> tuple[Concept, ...]:
    """Each leaf changed, or dropped for None. A group is no surer than any of its children."""
    kept = []
    for concept in concepts:
        if concept.children:
            if children := _mapped(concept.children, change):
                least = min(map(confidence_of, (concept, *children)))
                kept.append(concept._replace(children=children, confidence=least))
        elif changed := change(concept):
            kept.append(changed)
    return tuple(kept)


def _word_confidences(lattice: Lattice, words: Sequence[str]) -> list[float]:
    """The recogniser's confidence in each word, 1 where it gave none; or nothing if it gave none at all.

    It gives them for its best path. A reading of other words takes the lowest of each token.
    """
    if lattice.confidences is None:
        return []
    arcs = lattice.best_arcs()
    pairs = zip(lattice.label[arcs].tolist(), lattice.confidences[arcs].tolist())
    best = [(lattice.words[label], 1.0 if math.isnan(own) else own) for label, own in pairs if label]
    if [word for word, _ in best] == list(words):
        return [own for _, own in best]
    lowest = dict(sorted(best, key=itemgetter(1), reverse=True))
    return [lowest.get(word, 1.0) for word in words]


def _labels(reading: Reading, entry: Interpretation) -> tuple[str, ...]:
    """Those of `entry`, unless the review has changed which concepts its reading has."""
    before, after = ([each.name for each in leaves(own.concepts)] for own in (entry.readings[0], reading))
    return entry.labels if before == after else tuple(after)


def _relisted(nbest: Sequence[Interpretation], reviewed: Sequence[Reading]) -> tuple[Interpretation, ...]:
    """The n-best of the reviewed readings. Those that now have the same labels, or the same meaning, become one."""
    masses: dict[tuple[str, ...], float] = {}
    listed: dict[tuple[str, ...], dict[object, Reading]] = {}
    readings = iter(reviewed)
    for entry in nbest:
        unlisted = entry.probability - sum(reading.probability for reading in entry.readings)
        for rank, reading in zip(range(len(entry.readings)), readings):
            labels = _labels(reading, entry)
            masses[labels] = masses.get(labels, 0.0) + reading.probability + (0.0 if rank else unlisted)
            same, meaning = listed.setdefault(labels, {}), _meaning(reading.concepts)
            earlier = same.get(meaning)
            same[meaning] = (
                earlier._replace(probability=earlier.probability + reading.probability) if earlier else reading
            )
    return tuple(Interpretation(key, min(1.0, masses[key]), tuple(own.values())) for key, own in listed.items())


def _meaning(concepts: Sequence[Concept]) -> tuple[object, ...]:
    return tuple((each.name, each.value, each.mode, _meaning(each.children)) for each in concepts)
