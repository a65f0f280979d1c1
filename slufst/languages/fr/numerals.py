"""How French says what is written in figures."""

import re
from typing import ClassVar

from slufst.languages.spelling import Spelling, words_of

_PRICE_RANGE = re.compile(r"^([1-9][0-9]?[05])-([1-9][0-9][05])(?![-0-9])")
_COMMA_GROUPS = re.compile(r"(?<![0-9.,])[1-9][0-9]{0,2}(?:,[0-9]{3})+(?=\.[0-9]|,[0-9]{3}(?![0-9]))(?:,[0-9]{3})?")


class French(Spelling):
    units = words_of("zero un deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize")
    tens = words_of("dix vingt trente quarante cinquante soixante")
    scales = words_of("mille million milliard billion billiard trillion trilliard")
    months = words_of("janvier fevrier mars avril mai juin juillet aout septembre octobre novembre decembre")
    weekdays = words_of("lundi mardi mercredi jeudi vendredi samedi dimanche")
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
    clock_marks = ":h"
    elision = re.compile(r"(?:[cdjlmnst]|qu|jusqu|lorsqu|puisqu|quoiqu)'")
    _stems: ClassVar = {"cinq": "cinqu", "neuf": "neuv", "trois": "trois"}

    def rewritten(self, text: str) -> str:
        """A range of prices gets its word, since "100 150" is one number in French."""
        return _PRICE_RANGE.sub(r"\1 a \2", text)

    def regrouped(self, text: str) -> str:
        return _COMMA_GROUPS.sub(lambda number: number[0].replace(",", ""), text)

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


NUMERALS = French()
