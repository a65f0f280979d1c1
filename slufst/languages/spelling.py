"""Numbers in words, and the names of months and days. Words are in the normaliser's form: no capital, no accent."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


class Spelling(ABC):
    """How one language says what is written in figures."""

    units: tuple[str, ...]  # from zero, as far as each number has a word of its own
    scales: tuple[str, ...]  # the powers of a thousand, from the first
    months: tuple[str, ...]
    weekdays: tuple[str, ...]  # from Monday
    signs: ClassVar[Mapping[str, str]]  # currency signs in the plural
    point: str
    decimal_marks: str
    group_mark: str
    ordinal_suffixes: str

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


class English(Spelling):
    units = _words(
        "zero one two three four five six seven eight nine ten "
        "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
    )
    tens = _words("twenty thirty forty fifty sixty seventy eighty ninety")
    scales = _words("thousand million billion trillion quadrillion quintillion sextillion")
    months = _words("january february march april may june july august september october november december")
    weekdays = _words("monday tuesday wednesday thursday friday saturday sunday")
    signs: ClassVar = {
        "$": "dollars",
        "€": "euros",
        "£": "pounds",
        "¥": "yen",
        "%": "percent",
        "&": "and",
        "-": "minus",
    }
    point, decimal_marks, group_mark = "point", ".", ","
    ordinal_suffixes = "st|nd|rd|th"
    _irregular: ClassVar = dict(
        zip(_words("one two three five eight nine twelve"), _words("first second third fifth eighth ninth twelfth"))
    )

    def below_thousand(self, number: int) -> list[str]:
        hundreds, rest = divmod(number, 100)
        words = [self.units[hundreds], "hundred"] if hundreds else []
        if rest >= 20:
            words.append(self.tens[rest // 10 - 2])
            rest %= 10
        return [*words, self.units[rest]] if rest else words

    def scaled(self, count: int, scale: str) -> list[str]:
        return [*self.below_thousand(count), scale]

    def ordinal_word(self, word: str) -> str:
        return self._irregular.get(word) or (word[:-1] + "ieth" if word.endswith("y") else word + "th")

    def clock(self, hour: int, minute: int, colon: str) -> list[str]:
        if minute == 0:
            return [*self.cardinal(hour), "o'clock"]
        return self.cardinal(hour) + [colon] * (hour in (19, 20)) + ["oh"] * (minute < 10) + self.cardinal(minute)


class French(Spelling):
    units = _words("zero un deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize")
    tens = _words("dix vingt trente quarante cinquante soixante")
    scales = _words("mille million milliard billion billiard trillion trilliard")
    months = _words("janvier fevrier mars avril mai juin juillet aout septembre octobre novembre decembre")
    weekdays = _words("lundi mardi mercredi jeudi vendredi samedi dimanche")
    signs: ClassVar = {
        "$": "dollars",
        "€": "euros",
        "£": "livres",
        "¥": "yens",
        "%": "pour cent",
        "&": "et",
        "-": "moins",
    }
    point, decimal_marks, group_mark = "virgule", ",.", "."
    ordinal_suffixes = "ieres?|iers?|eres?|ers?|res?|i?emes?|es?|(?<=2)n?de?s?"
    _stems: ClassVar = {"cinq": "cinqu", "neuf": "neuv", "trois": "trois"}

    def below_thousand(self, number: int) -> list[str]:
        hundreds, rest = divmod(number, 100)
        words = [self.units[hundreds], "cent" if rest else "cents"] if hundreds > 1 else ["cent"] * hundreds
        if rest >= 80:
            words += ["quatre", "vingt" if rest > 80 else "vingts"]
            rest -= 80
        elif rest >= len(self.units):
            tens = min(rest // 10, 6)
            rest -= 10 * tens
            words += [self.tens[tens - 1]] + ["et"] * (rest in (1, 11))
        if rest >= len(self.units):
            return words + self.below_thousand(rest)
        return [*words, self.units[rest]] if rest else words

    def scaled(self, count: int, scale: str) -> list[str]:
        *head, last = self.below_thousand(count)
        if scale != "mille":
            return [*head, last, scale + "s" * (count > 1)]
        return [*head, last.replace("ts", "t"), scale] if count > 1 else [scale]

    def ordinal_word(self, word: str) -> str:
        return self._stems.get(word, word.rstrip("es")) + "ieme"

    def ordinal(self, number: int, suffix: str = "") -> list[str]:
        ending = "e" * suffix.rstrip("s").endswith("e") + "s" * suffix.endswith("s")
        if number == 1:
            return ["premier" + ending]
        return ["second" + ending] if number == 2 and "d" in suffix else super().ordinal(number)

    def clock(self, hour: int, minute: int, colon: str) -> list[str]:
        hours = ["une" if word == "un" else word for word in self.cardinal(hour)]
        return [*hours, "heures" if hour > 1 else "heure", *(self.cardinal(minute) if minute else ())]

    def fraction(self, figures: str) -> list[str]:
        rest = figures.lstrip("0")
        if len(rest) > 3:
            return self.digits(figures)
        return self.digits(figures.removesuffix(rest)) + self.integer(rest)


SPELLINGS: Mapping[str, Spelling] = {"en": English(), "fr": French()}
