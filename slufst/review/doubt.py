"""What a reading leaves unexplained, as a share of its confidence. The search's posterior cannot see this, since
every rival reading leaves the same words out."""

import math
from collections.abc import Container, Sequence
from typing import NamedTuple

from slufst.groups.trees import leaves
from slufst.result import Concept, PatternEdit, Reading
from slufst.review.draft import confidence_of, is_capitalised, pause_after
from slufst.review.knowledge import UNLISTED, Knowledge
from slufst.review.phrasebook import Phrasebook, Role

# The share left to a phrase of a grammar with a word missing or extra. A lattice has often just lost that word.
EDITED_IN_TEXT, EDITED_IN_LATTICE = 0.45, 0.8
RECOMBINED = 0.8  # the same for a new phrase of a corpus's words that spells out a listed value
UNREAD = 0.6  # and for bare words as the value of a concept whose grammar cannot read them
LEAST_SUPPORT = 0.34  # an intent needs more than a third of the content words
GUESS = 0.5  # an unlisted value under this confidence is no evidence for an intent
OFF_TOPIC_WORDS = 3  # a classifier loses its intent if a turn has this many content words and it knows none


class Gaps(NamedTuple):
    """Counts of what was not understood. The same tuple holds their prices, in nats each.

    Attributes:
        slight, content, figures: unexplained function words, other words, and words of a number or date.
        listed: those of `content` that some concept's phrases have, or that name something: "Bob", "a pony".
        beside: unexplained content words that touch a concept, whose phrase they may be part of.
        missing, unfilled: content words, and concepts, that the pattern wants and that were not said.
        extra: concepts that the pattern has no place for.
        unparsed: 1 if the reading follows no pattern.
        empty: 1 if there are content words, and nothing explains any.
    """

    slight: float = 0.0
    content: float = 0.0
    figures: float = 0.0
    listed: float = 0.0
    beside: float = 0.0
    missing: float = 0.0
    unfilled: float = 0.0
    extra: float = 0.0
    unparsed: float = 0.0
    empty: float = 0.0


class Prices(NamedTuple):
    """For the reading as a whole, and for one concept, which counts only the words `beside` itself.

    `off_topic` is what a concept pays in a turn of which nothing else is understood, where its words may well have
    another sense. A number or date pays none of that.
    """

    reading: Gaps
    concept: Gaps
    off_topic: float = 0.0


# Chosen on benchmarks/sentences, which were written for the purpose.
WITH_PATTERNS = Prices(
    Gaps(
        slight=0.02, content=0.11, figures=0.9, listed=0.24, beside=0.05, missing=0.1, unfilled=0.3, extra=0.15,
        unparsed=0.3, empty=0.7,
    ),
    Gaps(content=0.03, figures=0.1, beside=0.1, missing=0.03, extra=0.05, unparsed=0.1),
    off_topic=2.0,
)  # fmt: skip
# With concepts alone, most words of any sentence are unexplained.
CONCEPTS_ONLY = Prices(Gaps(content=0.02, figures=0.4, beside=0.02, empty=0.8), Gaps(beside=0.03))
# Beside a grammar that lists its values, a corpus is often a few turns, and its tagger is far too sure.
WITH_BOTH = Prices(Gaps(content=0.1, figures=0.9, listed=0.2, beside=0.05, unparsed=0.1, empty=0.7), Gaps(beside=0.1))
# A tagger's own posterior has already counted an unknown word in part.
WITH_CORPUS = Prices(Gaps(content=0.04, figures=0.3, empty=0.7), Gaps(beside=0.03))


def prices_for(has_corpus: bool, has_closed_slots: bool, has_patterns: bool) -> Prices:
    if has_corpus:
        return WITH_BOTH if has_closed_slots else WITH_CORPUS
    return WITH_PATTERNS if has_patterns else CONCEPTS_ONLY


class Doubt:
    """The gaps of one reading. Tokens in `understood` are no longer unexplained."""

    def __init__(self, reading: Reading, knowledge: Knowledge, understood: Container[int] = ()) -> None:
        book, concepts = knowledge.book, [each for each in leaves(reading.concepts) if each.start is not None]
        tokens, edits = [*map(book.__getitem__, reading.words)], _edits_outside_near_matches(reading, concepts)
        left = [at for start, end in reading.unexplained for at in range(start, end) if at not in understood]
        if reading.parse:  # a wildcard took those that no edit has
            edited = {at for edit in reading.parse.edits for at in range(edit.start, edit.end)}
            left = [at for at in left if at in edited or tokens[at].is_figure]
        self._content = {at for at in left if tokens[at].is_content}
        self._tokens = tokens
        self._said = sum([token.is_content for token in tokens])
        others = [at for at in self._content if not tokens[at].is_figure]
        known = [at for at in others if not knowledge.listed_words.isdisjoint(tokens[at].words)]
        lacking = [edit.expected for edit in edits if edit.kind != "added"]
        starts = {each.start for each in concepts}
        self.gaps = Gaps(
            slight=len(left) - len(self._content),
            content=len(others),
            figures=len(self._content) - len(others),
            listed=len({*known, *(at for at in others if _is_noun(reading.words, at, book))}),
            beside=sum([self._beside(each.start, each.end) for each in concepts]) if self._content else 0,
            missing=sum([book[each].is_content for each in lacking if not each.startswith("<")]),
            unfilled=sum([each.startswith("<") for each in lacking]),
            extra=sum([not starts.isdisjoint(range(edit.start, edit.end)) for edit in edits]),
            unparsed=reading.parse is None,
            empty=0 < self._said == len(self._content) and not concepts,
        )

    @property
    def support(self) -> float:
        """The share of the content words that are explained, less for each that the pattern misses."""
        wanted = self._said + self.gaps.missing + self.gaps.unfilled
        return (self._said - len(self._content)) / wanted if wanted else 1.0

    def support_without_pattern(self, concepts: Sequence[Concept]) -> float:
        """The same where no pattern fits, and a doubted guess explains none of its words.

        With no other concept to go by, the lack of a pattern counts as a word missed.
        """
        found = [*leaves(concepts)]
        guesses = [each for each in found if each.source in UNLISTED and confidence_of(each) < GUESS]
        guessed = {at for each in guesses for at in range(each.start or 0, each.end or 0)}
        left = len(self._content | {at for at in guessed if self._tokens[at].is_content})
        return (self._said - left) / (self._said + (len(guesses) == len(found))) if left else 1.0

    def of_reading(self, prices: Prices) -> float:
        return math.exp(-math.sumprod(prices.reading, self.gaps))

    def of_concept(self, concept: Concept, prices: Prices) -> float:
        cost = math.sumprod(prices.concept, self.gaps)
        cost += prices.off_topic * (1 - self.support) ** 2 if concept.parsed is None else 0.0
        return math.exp(prices.concept.beside * (self.gaps.beside - self._beside(concept.start, concept.end)) - cost)

    def _beside(self, start: int | None, end: int | None) -> int:
        return 0 if start is None else (start - 1 in self._content) + (end in self._content)


def heard_rightly(confidences: Sequence[float], concept: Concept) -> float:
    """The recogniser's confidence in the least sure word of a concept."""
    return 1.0 if concept.start is None else min(confidences[concept.start : concept.end], default=1.0)


def _edits_outside_near_matches(reading: Reading, concepts: Sequence[Concept]) -> list[PatternEdit]:
    """A near match has its own confidence."""
    near = {at for each in concepts if each.source == "near" for at in range(each.start or 0, each.end or 0)}
    edits = reading.parse.edits if reading.parse else ()
    return [edit for edit in edits if edit.kind != "changed" or not near.issuperset(range(edit.start, edit.end))]


def _is_noun(tokens: Sequence[str], at: int, book: Phrasebook) -> bool:
    if not at or pause_after(tokens[at - 1]):
        return False
    return is_capitalised(tokens[at]) or bool(book.roles.get(book[tokens[at - 1]].words, Role.NONE) & Role.ARTICLES)
