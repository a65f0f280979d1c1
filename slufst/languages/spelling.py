"""Numbers in words, and the names of months and days. Words are in the normaliser's form: no capital, no accent."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar

from slufst.languages.registry import language_part


def words_of(text: str) -> tuple[str, ...]:
    return tuple(text.split())


class Spelling(ABC):
    """How one language says what is written in figures."""

    units: tuple[str, ...]  # from zero, as far as each number has a word of its own
    scales: tuple[str, ...]  # the powers of a thousand, from the first
    months: tuple[str, ...]
    weekdays: tuple[str, ...]  # from Monday
    signs: ClassVar[Mapping[str, str]]  # currency signs in the plural
    point: str
    decimal_marks, group_mark = ".", ","
    ordinal_suffixes = "st|nd|rd|th"
    clock_marks = ":"
    elision: re.Pattern[str] | None = None  # the opening of a token that is a word of its own, such as "d'"

    @abstractmethod
    def below_thousand(self, number: int) -> list[str]: ...

    @abstractmethod
    def scaled(self, count: int, scale: str) -> list[str]: ...

    @abstractmethod
    def ordinal_word(self, word: str) -> str:
        """The ordinal form of the last word of a cardinal."""

    @abstractmethod
    def clock(self, hour: int, minute: int, colon: str) -> list[str]:
        """A time of day, with `colon` after the hour if it could be taken for a year."""

    def rewritten(self, text: str) -> str:
        """A folded token, with the changes that the language makes before it is split."""
        return text

    def regrouped(self, text: str) -> str:
        """A folded token, with a number that is marked in a foreign way ("1.234,50") marked as the language does."""
        return text

    def cardinal(self, number: int) -> list[str]:
        words: list[str] = []
        for power in range((len(str(number)) - 1) // 3, -1, -1):
            if count := number // 1000**power % 1000:
                words += self.scaled(count, self.scales[power - 1]) if power else self.below_thousand(count)
        return words or [self.units[0]]

    def ordinal(self, number: int, suffix: str = "") -> list[str]:
        *head, last = self.cardinal(number)
        return [*head, self.ordinal_word(last)]

    def digits(self, figures: str) -> list[str]:
        return [self.units[int(figure)] for figure in figures]

    def integer(self, figures: str) -> list[str]:
        """A cardinal, unless it opens with a zero or is past the last scale: then digit by digit."""
        if figures[:1] in "0" or len(figures) > 3 * len(self.scales) + 3:
            return self.digits(figures)
        return self.cardinal(int(figures))

    def fraction(self, figures: str) -> list[str]:
        return self.digits(figures)


def spelling_of(language: str) -> Spelling | None:
    """None for a language that keeps its figures."""
    spelling: Spelling | None = language_part(language, "numerals")
    return spelling
