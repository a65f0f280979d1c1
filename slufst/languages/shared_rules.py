"""The built-in rules for money, durations, dates and times, as far as all languages build them alike.

They write named fields, since words come in another order than ISO 8601 and some need today's date;
`values.canonical` finishes those. A form that is more often something else (a bare "six" as a time) carries a cost.
"""

import copy
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from typing import ClassVar, Self

from slufst.languages.algebra import Pattern, costly, field, maybe, one_of, repeated, say, table, write
from slufst.languages.normalise import CLOCK_COLON, DATE_SLASH, NUMERAL_BREAK
from slufst.languages.number_rules import DOUBTFUL, RARE, UNLIKELY, NumberRules
from slufst.languages.registry import language_region
from slufst.languages.value_cues import ALWAYS_PAST

TAKES_DAY = 7 * RARE  # the cost of a time that holds its day: "tonight at 8" is two concepts if the grammar has both
YEARS = range(1900, 2100)
_DOLLARS = {"AU": "AUD", "CA": "CAD", "HK": "HKD", "NZ": "NZD", "SG": "SGD"}  # by region; elsewhere a dollar is USD
_SOUTHERN = ("AU", "NZ", "ZA")
_MARKED_DOLLARS = ("aud", "brl", "cad", "hkd", "mxn", "nzd", "sgd", "twd")  # as the normaliser reads "C$" and "R$"

# The field `sure` is the most confidence, in percent, that a value may have.
APPROXIMATE = field("sure", 60)  # the usual reading of a loose phrase: "next week" as a date is its Monday
GUESSED = field("sure", 45)  # "a few days" is three


def fields(**values: object) -> str:
    """Constant fields as a rule writes them."""
    return "".join(f"{value}:{name} " for name, value in values.items())


class Rules(NumberRules):
    dollars: str  # with no country named
    currencies: ClassVar[Mapping[str, str]]
    cents: ClassVar[Mapping[str, str]]
    more_cents = ""  # other words for them, each after a bar, that are clear only after a currency
    units: ClassVar[Mapping[str, str]]  # of time, by field, longest first
    nights: str
    loose_counts: ClassVar[Mapping[str, str]]  # of a unit of time: "half an", "another"
    few: str
    short_months: ClassVar[Mapping[str, str]]
    ordinal_days: range  # the days of the month that may be said as ordinals
    month_first_regions: tuple[str, ...] = ()  # where 01/02 is the second of January; "" is a tag with no region
    region = ""

    def localised(self, language: str) -> Self:
        """These rules for the region of the tag `language`."""
        rules = copy.copy(self)
        rules.region = language_region(language)
        return rules

    @abstractmethod
    def date(self, is_past: bool = False) -> Pattern: ...

    @abstractmethod
    def time(self) -> Pattern: ...

    @abstractmethod
    def period(self) -> Pattern: ...

    @abstractmethod
    def duration_idioms(self) -> Pattern: ...

    @abstractmethod
    def year(self) -> Pattern: ...

    @abstractmethod
    def price_idioms(self) -> Pattern:
        """Whole prices that `money` does not build from an amount and a currency."""

    def money(self) -> Pattern:
        currency = self.currency()
        cents = "|".join(self.cents) + self.more_cents
        counted = maybe(self.conjunction) + self.numbers(range(1, 100)) + cents
        bare = costly(self.numbers([5, *range(10, 100)]), DOUBTFUL)
        scale = field("times", write("1") + self.multiplier(scales=True, letters=True))  # "$2k" is "two dollars k"
        amount = self.amount(3) | self.loose_amount()
        in_currency = maybe(self.of) + currency + maybe(field("cents", counted | bare) | scale)
        in_cents = field("currency", table(self.cents)) + field("power", -2)
        unsigned = one_of(
            field("amount", amount) + (in_currency | in_cents),
            costly(currency + field("amount", self.short_amount()), RARE),
            self.price_idioms(),
        )
        return maybe(costly(self.minus + field("sign", -1), DOUBTFUL)) + unsigned

    def currency(self) -> Pattern:
        codes = {code: code.upper() for code in _MARKED_DOLLARS}
        return field("currency", table({**codes, **self.currencies, self.dollars: self.local_dollar()}))

    def local_dollar(self) -> str:
        return _DOLLARS.get(self.region, "USD")

    def short_amount(self) -> Pattern:
        """Smaller than `amount`, since it has no number with more than one scale above a thousand."""
        return self.whole(1) + maybe(self.decimals()) + maybe(self.multiplier(scales=True, letters=True))

    def loose_amount(self) -> Pattern:
        return say(self.article, "1")

    def past_date(self) -> Pattern:
        """A date that has been, such as a birth date. Its figures may be run together and cut anywhere: "28031 949"."""
        digits = repeated(self.numbers(range(10)))
        chunk = self.whole(2, loose=False) | say(self.spelling.units[0], "0") + digits
        figures = field("figures", chunk + maybe(repeated(f"{NUMERAL_BREAK}|{DATE_SLASH}" + chunk)))
        order = field("month_first", 1) if self.region in self.month_first_regions else write("")
        return field("past", ALWAYS_PAST) + (self.date(is_past=True) | costly(figures + order, 2 * RARE))

    def day(self) -> Pattern:
        """A day of the month with nothing to mark it as one, for the open end of a range: "3" in "3 to 6 May"."""
        day = field("day", self.padded(range(1, 32)) | self.ordinals(self.ordinal_days))
        year = maybe(costly(maybe(NUMERAL_BREAK) + self.recent_year(), DOUBTFUL))
        return day + year if self.month_first_regions else day

    def duration(self) -> Pattern:
        nights = field("days", self.count(1000) + costly(say(self.nights), RARE))  # more often a count
        return one_of(self.span(list(self.units), 1000), nights, self.duration_idioms())

    def count(self, stop: int) -> Pattern:
        return self.mostly_small(range(stop)) | say(self.article, "1")

    def unit(self, names: Iterable[str], prefix: str = "") -> Pattern:
        """A unit of time, which names the field of the count before it."""
        return table({self.units[name]: f":{prefix}{name} " for name in names})

    def span(self, names: list[str], stop: int) -> Pattern:
        """A count of one unit of time, and perhaps of shorter ones: "two hours and ten minutes"."""
        digit = self.numbers(range(10))
        slashed = self.numbers(range(1, 4)) + say(DATE_SLASH, "/") + self.numbers(range(2, 5))
        decimals = say(self.spelling.point, ".") + (digit + maybe(digit) | self.numbers([25, 50, 75]))
        part = self.half_or_quarter()
        first = one_of(
            self.count(stop) + maybe(costly(decimals | part | say(NUMERAL_BREAK, "+") + slashed, DOUBTFUL)),
            costly(slashed | table(self.loose_counts), UNLIKELY),
            costly(GUESSED + say(self.few, "3"), DOUBTFUL),
        )
        spans: list[Pattern] = []
        for name in reversed(names):
            more = field(name, write("0") + part)
            if spans:
                more |= maybe(self.conjunction) + self.count(100) + one_of(*spans)
            spans.append(self.unit([name]) + maybe(more))
        return first + one_of(*spans)

    def seconds(self) -> Pattern:
        return maybe(CLOCK_COLON + field("second", self.numbers(range(1, 60), 2)))

    def calendar_span(self, count: Pattern, prefix: str = "") -> Pattern:
        return count + self.unit(["days", "weeks", "months", "years"], prefix)

    def recent_year(self) -> Pattern:
        """A year as its figures are spelled."""
        return field("year", table({" ".join(self.spelling.cardinal(year)): str(year) for year in YEARS}))

    def old_year(self) -> Pattern:
        thousand = say(" ".join(self.spelling.cardinal(1000)), "1")
        return costly(field("year", thousand + self.numbers(range(1, 900), 3)), RARE)

    def short_year(self, is_past: bool) -> Pattern:
        """Two figures after a month's name. Up to 31 they are more often a day or an hour, unless the date is past."""
        years = self.padded(range(100)) if is_past else self.numbers(range(32, 100))
        return costly(field("year", years), DOUBTFUL if is_past else 2 * RARE)

    def month(self) -> Pattern:
        names = {name: str(number) for number, name in enumerate(self.spelling.months, 1)}
        return field("month", table(names | dict(self.short_months)))

    def season(self, names: Iterable[str]) -> Pattern:
        """The four `names`, from spring. Each is three whole months."""
        first = 8 if self.region in _SOUTHERN else 2
        return table({name: fields(unit="season", month=(first + 3 * at) % 12 + 1) for at, name in enumerate(names)})

    def weekday(self) -> Pattern:
        return field("weekday", table(self.weekday_numbers()))

    def weekday_numbers(self) -> dict[str, str]:
        return {name: str(number) for number, name in enumerate(self.spelling.weekdays)}

    def day_and_month(self, mark: Pattern) -> Pattern:
        """Two numbers in the region's order. Where the language has both orders, the other is read if it must be."""
        day, month = field("day", self.padded(range(1, 32))), field("month", self.padded(range(1, 13)))
        if self.region in self.month_first_regions:
            return month + mark + day | costly(day + mark + month, UNLIKELY)
        late = field("day", self.numbers(range(13, 32)))
        usual = day + mark + month
        return usual | costly(month + mark + late, DOUBTFUL) if self.month_first_regions else usual

    def _day_and_month_as_one(self) -> Pattern:
        """Four figures with no mark between them, which are spelled as one number: "2701"."""
        first, second = ("month", "day") if self.region in self.month_first_regions else ("day", "month")
        ranges = {"day": range(1, 32), "month": range(1, 13)}
        pairs = [(a, b) for a in ranges[first][9:] for b in ranges[second]]
        return field(
            second, table({" ".join(self.spelling.cardinal(100 * a + b)): f"{a}:{first} {b:02}" for a, b in pairs})
        )

    def date_in_figures(self, year: Pattern) -> Pattern:
        """With slashes, or with spaces if there is a year. `year` is one of four figures."""
        day, month = field("day", self.padded(range(1, 32))), field("month", self.padded(range(1, 13)))
        slash, space, either = say(DATE_SLASH), say(NUMERAL_BREAK), say(f"{DATE_SLASH}|{NUMERAL_BREAK}")
        short_year = field("year", self.padded(range(100)))
        return one_of(
            self.day_and_month(slash) + maybe(slash + short_year | either + year),
            costly(self.day_and_month(maybe(space)) + maybe(space) + year, DOUBTFUL),
            costly(self._day_and_month_as_one() + space + year, RARE),
            costly(self.day_and_month(space) + space + short_year, RARE),
            self.recent_year() + (slash + month + slash | costly(space + month + space, DOUBTFUL)) + day,
            month + slash + year,
        )
