"""The built-in rules, as far as all languages build them alike.

Cardinals, ordinals, decimals and digit sequences write their figures. Money, dates, times and durations write named
fields, since words come in another order than ISO 8601 and some need today's date; `canonical` finishes those.
A form that is more often something else (a bare "six" as a time) carries a cost.
"""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import ClassVar, Self

from slufst.languages.algebra import Pattern, costly, field, maybe, one_of, repeated, say, table, write
from slufst.languages.normalise import CLOCK_COLON, DATE_SLASH, NUMERAL_BREAK
from slufst.languages.registry import language_region
from slufst.languages.spelling import Spelling

UNLIKELY, DOUBTFUL, RARE = 0.4, 1.5, 3.0
YEARS = range(1900, 2100)


class Rules(ABC):
    """One method a built-in, over the words that a subclass gives. In those, bars separate alternatives."""

    spelling: Spelling
    zero: str  # as a digit
    minus: str
    conjunction: str
    article: str  # that means "one" before a scale or a unit
    of: str  # between a scale and a currency
    half: str
    idioms: ClassVar[Mapping[str, str]]
    currencies: ClassVar[Mapping[str, str]]
    cents: ClassVar[Mapping[str, str]]
    units: ClassVar[Mapping[str, str]]  # of time, by field, longest first
    nights: str
    short_months: ClassVar[Mapping[str, str]]
    ordinal_days: range  # the days of the month that may be said as ordinals
    month_first_regions: tuple[str, ...] = ()  # where 01/02 is the second of January; "" is a tag with no region
    region = ""

    def __init__(self) -> None:
        self._tables: dict[tuple[tuple[int, ...], int], Pattern] = {}

    def localised(self, language: str) -> Self:
        """These rules for the region of the tag `language`."""
        rules = copy.copy(self)
        rules.region = language_region(language)
        return rules

    @abstractmethod
    def phrases(self, number: int) -> list[str]:
        """The ways to say a number from 1 to 999."""

    @abstractmethod
    def ordinal_phrases(self, number: int) -> list[str]: ...

    @abstractmethod
    def date(self) -> Pattern: ...

    @abstractmethod
    def time(self) -> Pattern: ...

    @abstractmethod
    def duration_idioms(self) -> Pattern: ...

    @abstractmethod
    def year(self) -> Pattern: ...

    def cardinal(self) -> Pattern:
        return self.sign() + self.whole(len(self.spelling.scales)) | table(self.idioms)

    def quantity(self) -> Pattern:
        """A number of things. `cardinal` is spread so thin that "thirty six" may lose to "thirty" and then "six"."""
        return self.mostly_small(range(1, 1000))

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
        return self.sign() + self.amount(4)

    def digits(self) -> Pattern:
        """Digits and groups of them, run together. A written numeral arrives as one cardinal, which comes first."""
        groups = self.texts(range(1, 1000)) | self.digit_idioms() | {self.zero: "0"}
        chunk = self.whole(6) | costly(table(groups, greedy=True), RARE)
        return chunk + maybe(repeated(NUMERAL_BREAK + chunk))

    def money(self) -> Pattern:
        currency = field("currency", table(self.currencies))
        counted = maybe(self.conjunction) + self.numbers(range(1, 100)) + "|".join(self.cents)
        bare = costly(self.numbers([5, *range(10, 100)]), DOUBTFUL)
        amount = self.amount(3) | self.price_idioms()
        return one_of(
            field("amount", amount) + maybe(self.of) + currency + maybe(field("cents", counted | bare) | self.power()),
            costly(currency + field("amount", self.amount(1)), RARE),
            field("cents", self.numbers(range(1, 100))) + field("currency", table(self.cents)),
        )

    def day(self) -> Pattern:
        """A day of the month with nothing to mark it as one, for the open end of a range: "3" in "3 to 6 May"."""
        day = field("day", self.padded(range(1, 32)) | self.ordinals(self.ordinal_days))
        return (
            day + maybe(costly(maybe(NUMERAL_BREAK) + self.recent_year(), DOUBTFUL))
            if self.month_first_regions
            else day
        )

    def duration(self) -> Pattern:
        nights = field("days", self.count(1000) + costly(say(self.nights), RARE))  # more often a count
        return one_of(*self.spans(self.units, 1000), nights, self.duration_idioms())

    def digit_idioms(self) -> dict[str, str]:
        return {}

    def price_idioms(self) -> Pattern:
        return say(self.article, "1")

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
        return say(f"{word}|{word}s")

    def hundred(self) -> Pattern:
        return say("|".join({self.spelling.cardinal(n)[-1]: None for n in (100, 200)})) + maybe(self.conjunction)

    def whole(self, scales: int) -> Pattern:
        """A number from zero up, with the first `scales` powers of a thousand."""
        lead, group = self.numbers(range(1, 1000)), self.numbers(range(1, 1000), 3)
        rest = write("000") | group | self.conjunction + self.numbers(range(1, 100), 3)
        tails = []
        for power in range(1, scales + 1):
            tails.append(self.scale(power) + rest)
            rest = (write("000") | (group | write("001") if power == 1 else group) + self.scale(power)) + rest
        hundreds = say(self.spelling.cardinal(200)[-1], "00") | self.hundred() + self.numbers(range(1, 100), 2)
        return one_of(
            self.numbers([0]),
            lead + maybe(one_of(*tails)),
            say(self.article, "1") + one_of(*tails),
            write("1") + tails[0],
            self.numbers(range(11, 100)) + (hundreds | say(self.spelling.cardinal(100)[-1], "00")),
        )

    def power(self) -> Pattern:
        return field("power", one_of(*(self.scale(power) + write(str(3 * power)) for power in range(1, 5))))

    def amount(self, scales: int) -> Pattern:
        """A number with or without a fraction. "5.2 million" is written 5.2e6."""
        zero = say(self.zero, "0")
        figures = repeated(zero | self.numbers(range(1, 10))) | maybe(repeated(zero)) + self.numbers(range(10, 1000))
        fraction = say(self.spelling.point, ".") + figures
        exponent = one_of(*(self.scale(power) + write(f"e{3 * power}") for power in range(1, scales + 1)))
        fractional = self.whole(scales) + (fraction | say(self.half, ".5")) | maybe(self.zero) + fraction
        return self.whole(scales) | fractional + maybe(exponent)

    def count(self, stop: int) -> Pattern:
        return self.mostly_small(range(stop)) | say(self.article, "1")

    def spans(self, names: Iterable[str], stop: int) -> list[Pattern]:
        """For each unit of time, a count of it and perhaps of the next ones: "two hours and ten minutes"."""
        tenths = say(self.spelling.point, ".") + self.numbers([*range(1, 10), 25, 75]) | say(self.half, ".5")
        count = self.count(stop) + maybe(costly(tenths, DOUBTFUL))
        spans: list[Pattern] = []
        for name in reversed(list(names)):
            more = self.half + field(name, "0.5")
            if spans:
                more |= maybe(self.conjunction) + spans[-1]
            spans.append(field(name, count + self.units[name]) + maybe(more))
        return spans

    def seconds(self) -> Pattern:
        return maybe(CLOCK_COLON + field("second", self.numbers(range(1, 60), 2)))

    def calendar_span(self, count: Pattern) -> Pattern:
        return one_of(*(field(name, count + self.units[name]) for name in ("days", "weeks", "months", "years")))

    def recent_year(self) -> Pattern:
        """A year as its figures are spelled."""
        return field("year", table({" ".join(self.spelling.cardinal(year)): str(year) for year in YEARS}))

    def old_year(self) -> Pattern:
        thousand = say(" ".join(self.spelling.cardinal(1000)), "1")
        return costly(field("year", thousand + self.numbers(range(1, 900), 3)), RARE)

    def month(self) -> Pattern:
        names = {name: str(number) for number, name in enumerate(self.spelling.months, 1)}
        return field("month", table(names | dict(self.short_months)))

    def weekday(self) -> Pattern:
        return field("weekday", table({name: str(number) for number, name in enumerate(self.spelling.weekdays)}))

    def holiday(self, days: Mapping[str, tuple[int, int]]) -> Pattern:
        return table({names: f"{month}:month {day}:day " for names, (month, day) in days.items()})

    def date_in_figures(self) -> Pattern:
        day, month = field("day", self.numbers(range(1, 32))), field("month", self.numbers(range(1, 13)))
        year = self.recent_year()
        pair = day + DATE_SLASH + month
        if self.region in self.month_first_regions:
            pair = month + DATE_SLASH + day | costly(pair, UNLIKELY)
        return one_of(
            pair + maybe(DATE_SLASH + (year | field("year", self.numbers(range(100))))),
            year + DATE_SLASH + month + DATE_SLASH + day,
            month + DATE_SLASH + year,
        )
