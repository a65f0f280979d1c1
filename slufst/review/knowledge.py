"""What the review needs to know of a model: its values, its vocabulary and its corpus's conventions."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from slufst.languages.normalise import UNKNOWN_WORD
from slufst.result import Concept
from slufst.review.phrasebook import Phrase, Phrasebook, phrasebook
from slufst.values.values import Value, Values

LONGEST_PART = 6  # tokens of a listed phrase that is sought inside an unlisted one
UNLISTED = frozenset({"near", "words"})  # the sources of a value whose phrase nothing lists


@dataclass(frozen=True)
class Conventions:
    """What a model's corpus shows that overrides the rules of its language. Without a corpus, both are empty.

    Attributes:
        cues: the negators and corrections that it treats in its own way, some with the verb that they govern.
        closed: its concepts that take only the values of a grammar or a list.
    """

    cues: tuple[str, ...] = ()
    closed: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Knowledge:
    """`is_learned` says whether the model's training accounts for a cue, and `closed` is that of `Conventions`.

    `vocabulary` has the words of the model's word LM.
    """

    language: str
    values: Values
    is_learned: Callable[[str], bool]
    closed: frozenset[str] = frozenset()
    vocabulary: frozenset[str] = frozenset()
    _phrases: dict[str, frozenset[Phrase]] = field(default_factory=dict)
    _opposites: dict[str, dict[str, Value]] = field(default_factory=dict)
    _negatable: dict[str, bool] = field(default_factory=dict)

    @classmethod
    def of(cls, language: str, values: Values, conventions: Conventions | None, known: Iterable[str]) -> Knowledge:
        """Without `conventions`, a model is taken to account for each cue whose words are all `known` to it."""
        known = frozenset(known)
        if conventions is None:
            words = frozenset(map(_bare, known))
            return cls(language, values, lambda cue: words.issuperset(_bare(cue).split()), vocabulary=known)
        cues = frozenset(map(_bare, conventions.cues))
        return cls(language, values, lambda cue: _bare(cue) in cues, frozenset(conventions.closed), known)

    @cached_property
    def book(self) -> Phrasebook:
        return phrasebook(self.language)

    @cached_property
    def refusal(self) -> Concept | None:
        """What the word "no" is, in a concept of a grammar that has yes and no."""
        for yes, _ in self.book.negation.opposites[:1]:
            words = self.book.phrase(yes)
            for name, grammars in self.values.grammars.items():
                has_words = name in self.values.lists or any(words[0] in grammar.words for grammar in grammars)
                if has_words and (value := self.read(name, words)) and (refusal := self.opposite(name, value.text)):
                    return Concept(name, refusal.text, source=refusal.source)
        return None

    @cached_property
    def written(self) -> frozenset[str]:
        """The concepts that have a grammar with no free text in it."""
        return frozenset(
            name for name, own in self.values.grammars.items() if not any(UNKNOWN_WORD in each.words for each in own)
        )

    @cached_property
    def listed_words(self) -> frozenset[str]:
        """The words of the phrases of grammars and lists."""
        written = (grammar.words for own in self.values.grammars.values() for grammar in own)
        listed = (" ".join(table.phrases).split() for own in self.values.lists.values() for table in own)
        return frozenset[str]().union(*written, *listed)

    def phrases(self, listed: str) -> frozenset[Phrase]:
        """The phrases of one of the lists of `Negation`, normalised."""
        if listed not in self._phrases:
            self._phrases[listed] = frozenset(map(self.book.phrase, listed.split(","))) - {()}
        return self._phrases[listed]

    def read(self, concept: str, words: Phrase, now: datetime | None = None) -> Value | None:
        """The value of exactly these words, if they are a phrase of the concept."""
        value = self.values.resolve(concept, words, words, now)[0]
        return None if value.source in UNLISTED else value

    def opposite(self, concept: str, value: str) -> Value | None:
        """What the concept calls "no" if `value` is what it calls "yes", and so for the language's other opposites."""
        if concept not in self._opposites:
            found: dict[str, Value] = {}
            for pair in self.book.negation.opposites:
                one, other = (self.read(concept, self.book.phrase(text)) for text in pair)
                if one and other and one.text != other.text:
                    found = {one.text: other, other.text: one} | found
            self._opposites[concept] = found
        return self._opposites[concept].get(value)

    def can_negate(self, concept: str) -> bool:
        """Whether the concept's own grammar or corpus ever negates it."""
        if concept not in self._negatable:
            learned = self.values.learned.get(concept)
            self._negatable[concept] = self.values.can_negate(concept) or bool(learned and learned.table.negated.any())
        return self._negatable[concept]

    def value_among(self, concept: Concept, tokens: Sequence[str]) -> str | None:
        """The one value of the corpus that a new phrase spells out, as "in my checking" does, if there is just one."""
        said = " ".join(self.book.words_of(tokens[concept.start : concept.end]))
        texts = set(self.values.learned[concept.name].table.texts)
        found = [text for text in texts if f" {' '.join(self.book.phrase(text))} " in f" {said} "]
        return found[0] if len(found) == 1 else None

    def listed_part(self, concept: Concept, tokens: Sequence[str], now: datetime | None) -> Concept | None:
        """`concept` cut down to the longest run of its tokens that is one of its listed phrases."""
        start, end = concept.start or 0, concept.end or 0
        for size in range(min(end - start - 1, LONGEST_PART), 0, -1):
            for first in range(start, end - size + 1):
                if value := self.read(concept.name, self.book.words_of(tokens[first : first + size]), now):
                    found = {"value": value.text, "mode": value.mode, "parsed": value.parsed, "source": value.source}
                    return concept._replace(start=first, end=first + size, **found)
        return None

    def is_edited(self, concept: Concept, tokens: Sequence[str]) -> bool:
        """Whether a near match is a phrase of a grammar with a word missing or extra, and not a respelling."""
        grammars = self.values.grammars.get(concept.name, ())
        words = self.book.words_of(tokens[concept.start : concept.end])
        return concept.source == "near" and any(grammar.walker.nearest(words) for grammar in grammars)


def _bare(cue: str) -> str:
    """Transcribers may write "dont" where the recogniser writes "don't"."""
    return cue.replace("'", "")
