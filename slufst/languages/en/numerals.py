"""How English says what is written in figures."""

import re
from typing import ClassVar

from slufst.languages.spelling import Spelling, words_of

_DECIMAL_COMMA = re.compile(r"(?<![0-9.,])([0-9]+|[1-9][0-9]{0,2}(?:\.[0-9]{3})+),([0-9]{2})(?![.,]?[0-9])")
_INDIAN_GROUPS = re.compile(r"(?<![0-9.,])[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}(?!,?[0-9])")


class English(Spelling):
    units = words_of(
        "zero one two three four five six seven eight nine ten "
        "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
    )
    tens = words_of("twenty thirty forty fifty sixty seventy eighty ninety")
    scales = words_of("thousand million billion trillion quadrillion quintillion sextillion")
    months = words_of("january february march april may june july august september october november december")
    weekdays = words_of("monday tuesday wednesday thursday friday saturday sunday")
    signs: ClassVar = {
        "$": "dollars",
        "€": "euros",
        "£": "pounds",
        "¥": "yen",
        "%": "percent",
        "&": "and",
        "-": "minus",
    }
    point = "point"
    _irregular: ClassVar = dict(
        zip(words_of("one two three five eight nine twelve"), words_of("first second third fifth eighth ninth twelfth"))
    )

    def regrouped(self, text: str) -> str:
        text = _INDIAN_GROUPS.sub(lambda number: number[0].replace(",", ""), text)
        return _DECIMAL_COMMA.sub(lambda number: f"{number[1].replace('.', '')}.{number[2]}", text)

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


NUMERALS = English()
