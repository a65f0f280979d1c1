"""The built-in rules for numbers, as far as all languages build them alike.

They write figures, or a sum for `values.arithmetic` to work out: "two and a half million" is `2+1/2*1000000`.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import ClassVar

from slufst.languages.algebra import Pattern, costly, maybe, one_of, repeated, say, table, write
from slufst.languages.normalise import DATE_SLASH, NUMERAL_BREAK
from slufst.languages.spelling import Spelling

UNLIKELY, DOUBTFUL, RARE = 0.4, 1.5, 3.0  # costs of a form that is more often something else
_SCALE_COSTS = {1: 0.0, 2: DOUBTFUL, 3: RARE}  # so that the search gives most of the probability to small numbers


class NumberRules(ABC):
    """One method a built-in, over the words that a subclass gives. In those, bars separate alternatives."""

    spelling: Spelling
    zero: str  # as a digit
    minus: str
    conjunction: str
    article: str  # that means "one" before a scale or a unit
    of: str  # between a scale or a fraction and what it counts
    half: str  # after a whole number
    and_a_quarter: str
    over: str  # between a numerator and a denominator
    idioms: ClassVar[Mapping[str, str]]
    scale_counts: ClassVar[Mapping[str, str]]  # words that count a scale, besides the numbers: "a couple of"
    dozen: str
    below_zero = ""  # after a number that it makes negative
    multipliers: ClassVar[Mapping[str, int]]  # after a number: "k"
    letter_multipliers: ClassVar[Mapping[str, int]]  # those that may as well be a unit or a seat: "m", "b"
    common_fractions: ClassVar[Mapping[str, str]]
    plural_scales: range  # the powers of a thousand whose names are also said in the plural
    spaced_groups: range  # the groups that may follow a space in one number, beside those that open with a zero

    def __init__(self) -> None:
        self._tables: dict[tuple[tuple[int, ...], int], Pattern] = {}

    @abstractmethod
    def phrases(self, number: int) -> list[str]:
        """The ways to say a number from 1 to 999."""

    @abstractmethod
    def ordinal_phrases(self, number: int) -> list[str]: ...

    @abstractmethod
    def denominators(self, plural: bool) -> dict[str, str]:
        """The words for equal parts, each with its number: "fifths", 5."""

    def cardinal(self) -> Pattern:
        digit = self.numbers(range(10))
        tenths = say(self.spelling.point, ".") + digit + maybe(digit) | self.half_or_quarter()
        number = one_of(
            self.whole(len(self.spelling.scales)),
            self.numbers(range(1, 1000)) + self.multiplier(dozens=True),
            self.numbers(range(100)) + costly(tenths, DOUBTFUL) + self.multiplier(scales=True),
            costly(table(self.common_fractions), RARE) + maybe(self.of) + self.scales(),
        )
        return self.sign() + number | self.number_idioms()

    def number_idioms(self) -> Pattern:
        if not self.below_zero:
            return table(self.idioms)
        return table(self.idioms) | costly(self.numbers(range(1, 60)) + say(self.below_zero, "*-1"), RARE)

    def quantity(self) -> Pattern:
        """A number of things. `cardinal` is spread so thin that "thirty six" may lose to "thirty" and then "six"."""
        dozens = self.numbers(range(1, 13)) + say(self.dozen, "*12")
        return self.mostly_small(range(1, 1000)) | costly(dozens | table(self.idioms), DOUBTFUL)

    def ordinal(self) -> Pattern:
        thousands = maybe(self.article) + write("1") | self.numbers(range(1, 1000))
        scales = {self.spelling.ordinal_word(word): "000" * power for power, word in enumerate(self.spelling.scales, 1)}
        last = maybe(self.conjunction) + self.ordinals(range(1, 1000), 3)
        hundredth = say(self.spelling.ordinal(100)[-1], "00")
        return one_of(
            self.ordinals(range(1, 1000)),
            thousands + (table(scales) | self.scale(1) + last),
            self.numbers(range(11, 100)) + (hundredth | self.hundred() + self.ordinals(range(1, 100), 2)),
        )

    def decimal(self) -> Pattern:
        """Any number, whole or not. One that has no end in decimals is rounded."""
        divisor = self.numbers(range(2, 1000)) | maybe(self.article) + say(self.spelling.scales[0], "1000")
        slash = say(DATE_SLASH, "/") + divisor
        small = self.numbers(range(1, 100))
        spoken = one_of(
            small + write("/") + table(self.denominators(plural=True)),
            say(f"{self.article}|{self.spelling.units[1]}", "1/") + table(self.denominators(plural=False)),
        )
        part = say(self.half, "+1/2") | write("+") + (
            self.conjunction + (spoken | small + slash) | NUMERAL_BREAK + small + slash
        )
        ratio = slash | costly(say(self.over, "/") + divisor, DOUBTFUL)
        many_parts = self.numbers(range(100, 1000)) + write("/") + table(self.denominators(plural=True))
        digit = say(self.zero, "0") | self.numbers(range(1, 10))
        spelled_out = costly(self.numbers(range(1, 10)) + digit + maybe(digit), DOUBTFUL) + self.decimals()
        scale = maybe(maybe(self.of) + self.scales())
        fraction = self.whole(4) + (part + scale | ratio) | (spoken | costly(many_parts, UNLIKELY)) + scale
        padded = self.zero + self.decimals() | spelled_out
        return self.sign() + (self.amount(4, dozens=True) | fraction | padded) | self.number_idioms()

    def digits(self) -> Pattern:
        """Digits and groups of them, run together. A written numeral arrives as one cardinal, which comes first."""
        groups = self.texts(range(1, 1000)) | self.digit_idioms() | {self.zero: "0"}
        chunk = self.whole(6, loose=False) | costly(table(groups, greedy=True), RARE)
        return chunk + maybe(repeated(NUMERAL_BREAK + chunk))

    def digit_idioms(self) -> dict[str, str]:
        return {}

    def texts(self, numbers: Iterable[int], width: int = 0) -> dict[str, str]:
        return {"|".join(self.phrases(n)) if n else self.spelling.units[0]: f"{n:0{width}}" for n in numbers}

    def numbers(self, numbers: Iterable[int], width: int = 0) -> Pattern:
        key = tuple(numbers), width
        if key not in self._tables:
            self._tables[key] = table(self.texts(*key))
        return self._tables[key]

    def mostly_small(self, numbers: range) -> Pattern:
        small, large = range(numbers.start, min(100, numbers.stop)), range(100, numbers.stop)
        return self.numbers(small) | costly(self.numbers(large), DOUBTFUL) if large else self.numbers(small)

    def padded(self, numbers: range) -> Pattern:
        """A number as clocks and calendars write it, perhaps after a zero."""
        return self.numbers(numbers) | self.zero + self.numbers(range(numbers.start, 10))

    def ordinals(self, numbers: Iterable[int], width: int = 0) -> Pattern:
        return table({"|".join(self.ordinal_phrases(n)): f"{n:0{width}}" for n in numbers})

    def sign(self) -> Pattern:
        return maybe(costly(say(self.minus, "-"), DOUBTFUL))

    def scale(self, power: int) -> Pattern:
        word = self.spelling.scales[power - 1]
        return say(f"{word}|{word}s" if power in self.plural_scales else word)

    def hundred(self) -> Pattern:
        return say("|".join({self.spelling.cardinal(n)[-1]: None for n in (100, 200)})) + maybe(self.conjunction)

    def multiplier(self, scales: bool = False, letters: bool = False, dozens: bool = False) -> Pattern:
        """What multiplies the number before it. A whole number reads its own `scales`."""
        factors = {
            **self.multipliers,
            **(self.letter_multipliers if letters else {}),
            **({self.dozen: 12} if dozens else {}),
        }
        words = costly(table({words: f"*{factor}" for words, factor in factors.items()}), RARE)
        return words | self.scales() if scales else words

    def scales(self) -> Pattern:
        """A scale that multiplies a fraction."""
        return one_of(*(self.scale(power) + write(f"*{1000**power}") for power in range(1, 5)))

    def whole(self, scales: int, loose: bool = True) -> Pattern:
        """A number from zero up, with the first `scales` powers of a thousand.

        With `loose`, also "a million and a half", and thousands set off by spaces, which arrive as several numerals.
        """
        lead, group = self.numbers(range(1, 1000)), self.numbers(range(1, 1000), 3)
        rest = write("000") | group | self.conjunction + (group if loose else self.numbers(range(1, 100), 3))
        tails = []
        for power in range(1, scales + 1):
            ending = rest | say(self.half, "5".ljust(3 * power, "0")) if loose and power < 5 else rest
            tails.append(costly(self.scale(power), _SCALE_COSTS[min(power, 3)]) + ending)
            rest = (write("000") | (group | write("001") if power == 1 else group) + self.scale(power)) + rest
        hundreds = say(self.spelling.cardinal(200)[-1], "00") | self.hundred() + self.numbers(range(1, 100), 2)
        scaled = one_of(*tails)
        return one_of(
            self.numbers([0]),
            lead + maybe(scaled | self._spaced_groups() if loose else scaled),
            table(self.scale_counts) + scaled,
            write("1") + tails[0],
            self.numbers(range(11, 100)) + (hundreds | say(self.spelling.cardinal(100)[-1], "00")),
        )

    def half_or_quarter(self) -> Pattern:
        return say(self.half, "+1/2") | say(self.and_a_quarter, "+1/4")

    def decimals(self) -> Pattern:
        zero = say(self.zero, "0")
        figures = repeated(zero | self.numbers(range(1, 10))) | maybe(repeated(zero)) + self.numbers(range(10, 1000))
        return say(self.spelling.point, ".") + figures

    def amount(self, scales: int, dozens: bool = False) -> Pattern:
        """A number with any decimals, and a small one with a half or a multiplier: "2.5 million", "20k"."""
        scale = self.multiplier(scales=True, letters=True, dozens=dozens)
        small, decimals = self.numbers(range(1, 1000)), self.decimals() + maybe(scale)
        return one_of(
            self.whole(scales) + maybe(decimals) | decimals,
            small + (self.multiplier(letters=True, dozens=dozens) | self.half_or_quarter() + maybe(scale)),
            costly(table(self.common_fractions), RARE) + maybe(self.of) + self.scales(),
        )

    def _spaced_groups(self) -> Pattern:
        zero = say(self.spelling.units[0], "0")
        digit = zero | self.numbers(range(1, 10))
        padded = zero + digit + digit
        group = NUMERAL_BREAK + (self.numbers(self.spaced_groups) | padded if self.spaced_groups else padded)
        both = NUMERAL_BREAK + (self.numbers(range(100, 1000)) | padded)
        return costly(group | both + both, DOUBTFUL)
