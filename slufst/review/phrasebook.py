"""A language's words of negation and correction, indexed so that a turn without any costs one look-up a token."""

import functools
from collections.abc import Sequence
from enum import Flag, auto
from typing import NamedTuple

from slufst.languages.negation import Negation, negation_of
from slufst.languages.normalise import matching_words, word_categories
from slufst.languages.word_classes import word_classes

MAX_TOKENS_KEPT = 1 << 14

type Phrase = tuple[str, ...]


class Role(Flag):
    """What a phrase can do. Each is a field of `Negation`, which explains it; the last are the function words."""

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
    FUNCTION = auto()


NEGATING = Role.NEGATORS | Role.EXCLUSIONS | Role.DETERMINERS | Role.REPLACEMENTS | Role.COMPLETIONS
CORRECTING = Role.CORRECTIONS | Role.REFUSALS
CUES = NEGATING | CORRECTING
JOINING = Role.ALTERNATIVES | Role.ADDITIONS
SLIGHT = Role.FUNCTION | Role.ADVERBS | Role.ARTICLES | Role.PARTICLES


class Token(NamedTuple):
    """`is_cue` says that it may negate or correct, and `is_figure` that it is part of a number or a date."""

    words: Phrase
    is_cue: bool
    is_content: bool
    is_figure: bool


class Phrasebook(dict[str, Token]):
    """The roles of a language's phrases. As a dictionary, it holds the tokens that it has lately been asked for."""

    def __init__(self, language: str) -> None:
        self._language, self.negation = language, negation_of(language) or Negation("")
        self._function_words = word_classes(language).function_words
        self._figures = word_categories(language)
        self.roles: dict[Phrase, Role] = {(word,): Role.FUNCTION for word in self._function_words}
        for name, role in Role.__members__.items():
            for text in getattr(self.negation, name.lower(), "").split(","):
                if phrase := self.phrase(text):
                    self.roles[phrase] = self.roles.get(phrase, Role.NONE) | role
        self._longest = max(map(len, self.roles), default=1)
        cues = [phrase for phrase, role in self.roles.items() if role & CUES]
        self._cue_words = {max(phrase, key=self._rarity) for phrase in cues}

    def phrase(self, text: str) -> Phrase:
        return tuple(matching_words(text.split(), self._language))

    def words_of(self, tokens: Sequence[str]) -> Phrase:
        return tuple(word for token in tokens for word in self[token].words)

    def longest(self, words: Sequence[str]) -> Phrase:
        """The longest listed phrase that opens `words`, else their first word."""
        openings = (tuple(words[:length]) for length in range(min(self._longest, len(words)), 1, -1))
        return next((phrase for phrase in openings if phrase in self.roles), (words[0],))

    def negator_in(self, words: Phrase) -> Phrase | None:
        phrases = (self.longest(words[start:]) for start in range(len(words)))
        return next((phrase for phrase in phrases if self.roles.get(phrase, Role.NONE) & NEGATING), None)

    def __missing__(self, token: str) -> Token:
        if len(self) >= MAX_TOKENS_KEPT:
            self.clear()
        words = self.phrase(token)
        is_content = not all(self.roles.get((word,), Role.NONE) & (SLIGHT | Role.CORRECTIONS) for word in words)
        is_figure = is_content and any(word in self._figures or word.isdigit() for word in words)
        known = self[token] = Token(words, not self._cue_words.isdisjoint(words), is_content, is_figure)
        return known

    def _rarity(self, word: str) -> tuple[bool, bool, int]:
        """Of a cue's words, the one to watch for: a cue itself, else the longest that is no function word."""
        is_cue = bool(self.roles.get((word,), Role.NONE) & CUES)
        return is_cue, word not in self._function_words, len(word)


@functools.cache
def phrasebook(language: str) -> Phrasebook:
    return Phrasebook(language)
