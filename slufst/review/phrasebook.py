"""A language's words of negation and correction, indexed so that a turn without any costs one look-up a token."""

import functools
from collections.abc import Sequence
from enum import IntEnum, auto
from operator import attrgetter
from typing import NamedTuple

from slufst.languages.negation import Negation, negation_of
from slufst.languages.normalise import matching_words, word_categories
from slufst.languages.word_classes import word_classes

MAX_TOKENS_KEPT = 1 << 14

_cues_of = attrgetter("cues")

type Phrase = tuple[str, ...]


class Role(IntEnum):
    """What a phrase can do, as bits: `enum.Flag` is too slow. `Negation` explains each but the last, function words."""

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[int]) -> int:
        return 1 << count

    NONE = 0
    NEGATORS = auto()
    EXCLUSIONS = auto()
    DETERMINERS = auto()
    REPLACEMENTS = auto()
    CORRECTIONS = auto()
    REFUSALS = auto()
    IDIOMS = auto()
    WISHES = auto()
    VERBS = auto()
    HEDGES = auto()
    STOPS = auto()
    ADVERBS = auto()
    ARTICLES = auto()
    ALTERNATIVES = auto()
    ADDITIONS = auto()
    BREAKS = auto()
    SUBJECTS = auto()
    PARTICLES = auto()
    COMPLETIONS = auto()
    REJECTIONS = auto()
    WITHDRAWALS = auto()
    CONTRASTS = auto()
    QUESTIONS = auto()
    FUNCTION = auto()


NEGATING = Role.NEGATORS | Role.EXCLUSIONS | Role.DETERMINERS | Role.REPLACEMENTS | Role.COMPLETIONS
CORRECTING = Role.CORRECTIONS | Role.REFUSALS
CUES = NEGATING | CORRECTING
WITHDRAWING = Role.REJECTIONS | Role.WITHDRAWALS | Role.CONTRASTS
JOINING = Role.ALTERNATIVES | Role.ADDITIONS
SLIGHT = Role.FUNCTION | Role.ADVERBS | Role.ARTICLES | Role.PARTICLES


class TokenFacts(NamedTuple):
    """`cues` are those that it may be part of, between spaces. `is_figure` is for a word of a number or a date."""

    words: Phrase
    cues: tuple[str, ...]
    is_content: bool
    is_figure: bool


class Phrasebook(dict[str, TokenFacts]):
    """The roles of a language's phrases. As a dictionary, it holds the tokens that it has lately been asked for."""

    def __init__(self, language: str) -> None:
        self._language, self.negation = language, negation_of(language) or Negation("")
        self._function_words = word_classes(language).function_words
        self._figures = word_categories(language)
        self.roles: dict[Phrase, int] = {(word,): Role.FUNCTION for word in self._function_words}
        for name, role in Role.__members__.items():
            for text in getattr(self.negation, name.lower(), "").split(","):
                if phrase := self.phrase(text):
                    self.roles[phrase] = self.roles.get(phrase, Role.NONE) | role
        self.inclusions = frozenset(map(self.phrase, self.negation.inclusions.split(","))) - {()}
        self._longest = max(map(len, self.roles), default=1)
        cues = [phrase for phrase, role in self.roles.items() if role & (CUES | WITHDRAWING)]
        self._cues: dict[str, tuple[str, ...]] = {}
        for phrase in cues:
            watched = max(phrase, key=self._rarity)
            self._cues[watched] = (*self._cues.get(watched, ()), f" {' '.join(phrase)} ")
        slight = (phrase for phrase, role in self.roles.items() if role & (SLIGHT | Role.CORRECTIONS))
        self._slight_words = frozenset(phrase[0] for phrase in slight if len(phrase) == 1)

    def phrase(self, text: str) -> Phrase:
        return tuple(matching_words(text.split(), self._language))

    def has_cue(self, tokens: Sequence[str]) -> bool:
        """Whether any phrase among the tokens may negate, correct or take something back."""
        if not any(map(_cues_of, map(self.__getitem__, tokens))):
            return False
        known = [*map(self.__getitem__, tokens)]
        text = f" {' '.join([word for token in known for word in token.words])} "
        return any(cue in text for cue in {cue for token in known for cue in token.cues})

    def words_of(self, tokens: Sequence[str]) -> Phrase:
        return tuple(word for token in tokens for word in self[token].words)

    def longest(self, words: Sequence[str]) -> Phrase:
        """The longest listed phrase that opens `words`, else their first word."""
        openings = (tuple(words[:length]) for length in range(min(self._longest, len(words)), 1, -1))
        return next((phrase for phrase in openings if phrase in self.roles), (words[0],))

    def negator_in(self, words: Phrase) -> Phrase | None:
        phrases = (self.longest(words[start:]) for start in range(len(words)))
        return next((phrase for phrase in phrases if self.roles.get(phrase, Role.NONE) & NEGATING), None)

    def __missing__(self, token: str) -> TokenFacts:
        if len(self) >= MAX_TOKENS_KEPT:
            self.clear()
        words = self.phrase(token)
        cues: tuple[str, ...] = ()
        is_content = is_figure = False
        for word in words:
            cues += self._cues.get(word, ())
            is_content |= word not in self._slight_words
            is_figure |= word in self._figures or word.isdigit()
        known = self[token] = TokenFacts(words, cues, is_content, is_content and is_figure)
        return known

    def _rarity(self, word: str) -> tuple[bool, bool, int]:
        """Of a cue's words, the one to watch for: a cue itself, else the longest that is no function word."""
        is_cue = bool(self.roles.get((word,), Role.NONE) & CUES)
        return is_cue, word not in self._function_words, len(word)


@functools.cache
def phrasebook(language: str) -> Phrasebook:
    return Phrasebook(language)
