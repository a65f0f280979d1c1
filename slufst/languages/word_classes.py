"""The small words of a language, in normalised form."""

from collections.abc import Mapping
from typing import NamedTuple

from slufst.languages.registry import language_part


class RangeWords(NamedTuple):
    """Regular expressions for the words before or between two dates. Those that end in $ come just before a date."""

    between: str
    until: str
    leaving: str  # the second date ends a stay
    moving: str  # the second date replaces the first
    choice: str
    new_dates: str  # a range follows a word of moving: "move it to Friday to Sunday"


class WordClasses(NamedTuple):
    """`negators` are those that no edit may skip. `function_words` carry little meaning, so an edit of one is cheap."""

    hesitations: frozenset[str] = frozenset()
    elisions: Mapping[str, str] = {}  # the form that a word takes before a vowel
    negators: frozenset[str] = frozenset()
    function_words: frozenset[str] = frozenset()
    ranges: RangeWords | None = None


def word_classes(language: str) -> WordClasses:
    """All are empty for a language that lists none."""
    return language_part(language, "words") or WordClasses()


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())
