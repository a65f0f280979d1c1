"""The built-in rules in English."""

from typing import ClassVar

from slufst.languages.algebra import Pattern, costly, field, maybe, one_of, say, table, write
from slufst.languages.en.numerals import NUMERALS
from slufst.languages.normalise import CLOCK_COLON, NUMERAL_BREAK
from slufst.languages.shared_rules import DOUBTFUL, RARE, Rules

_HOLIDAYS = {
    "new year's day|new years day": (1, 1),
    "valentine's day|valentines day": (2, 14),
    "independence day": (7, 4),
    "halloween": (10, 31),
    "christmas eve|xmas eve": (12, 24),
    "christmas|christmas day|xmas|xmas day": (12, 25),
    "boxing day": (12, 26),
    "new year's eve|new years eve": (12, 31),
}
_NEAR_DAYS = {
    "day before yesterday|the day before yesterday": "-2",
    "yesterday|last night": "-1",
    "today|tonight": "0",
    "tomorrow": "1",
    "day after tomorrow|the day after tomorrow": "2",
}
_SHORT_WEEKDAYS = {
    "mon": "0",
    "tue|tues": "1",
    "wed|weds": "2",
    "thu|thur|thurs": "3",
    "fri": "4",
    "sat": "5",
    "sun": "6",
}
_PARTS_OF_DAY = {"morning": "am", "afternoon": "pm", "evening": "evening", "night": "night"}


class EnglishRules(Rules):
    spelling = NUMERALS
    zero, minus, conjunction, article, of, half = (
        "zero|oh|o|nought",
        "minus|negative",
        "and",
        "a|an",
        "of",
        "and a half",
    )
    idioms: ClassVar = {"nought": "0", "half a dozen": "6", "a dozen|one dozen": "12", "two dozen": "24"}
    currencies: ClassVar = {
        "dollar|dollars|buck|bucks|usd|us dollar|us dollars|u s dollars|american dollars|united states dollars": "USD",
        "euro|euros|eur": "EUR",
        "pound|pounds|pounds sterling|british pounds|quid|gbp": "GBP",
        "canadian dollar|canadian dollars|cad": "CAD",
        "australian dollar|australian dollars|aud": "AUD",
        "franc|francs|swiss franc|swiss francs|chf": "CHF",
        "yen|jpy": "JPY",
        "yuan|cny": "CNY",
        "won|krw": "KRW",
        "rupee|rupees|inr": "INR",
    }
    cents: ClassVar = {"cent|cents": "USD", "euro cent|euro cents": "EUR", "penny|pence": "GBP"}
    units: ClassVar = {
        "years": "year|years",
        "months": "month|months|month's",
        "weeks": "week|weeks|week's",
        "days": "day|days",
        "hours": "hour|hours|hour's|hr|hrs|h",
        "minutes": "minute|minutes|min|mins",
        "seconds": "second|seconds|sec|secs",
    }
    nights = "night|nights"
    short_months: ClassVar = {name[:3]: str(number) for number, name in enumerate(spelling.months, 1)} | {"sept": "9"}
    ordinal_days = range(1, 32)
    month_first_regions = ("", "US", "CA", "PH")

    def phrases(self, number: int) -> list[str]:
        phrase = " ".join(self.spelling.cardinal(number))
        phrases = [phrase, phrase.replace("hundred ", "hundred and ")]
        if 100 <= number < 200:
            phrases += [article + phrase.removeprefix("one ") for phrase in phrases for article in ("a ", "")]
        return phrases

    def ordinal_phrases(self, number: int) -> list[str]:
        phrases = (phrase.rpartition(" ") for phrase in self.phrases(number))
        return [f"{head} {self.spelling.ordinal_word(last)}" for head, _, last in phrases]

    def digit_idioms(self) -> dict[str, str]:
        words = {word: str(digit) for digit, word in enumerate(self.spelling.units[:10])} | {"oh": "0", "o": "0"}
        return {
            f"{times} {word}": digit * count
            for times, count in (("double", 2), ("triple", 3), ("treble", 3))
            for word, digit in words.items()
        }

    def price_idioms(self) -> Pattern:
        return super().price_idioms() | costly(self.numbers(range(1, 10)) + self.numbers(range(10, 100)), DOUBTFUL)

    def duration_idioms(self) -> Pattern:
        return one_of(
            "a fortnight|one fortnight|fortnight" + field("weeks", 2),
            "a couple of|a couple" + one_of(*(words + field(name, 2) for name, words in self.units.items())),
            "a couple of nights" + field("days", 2),
            "half a day" + field("hours", 12),
            self._clock_idioms(),
        )

    def _clock_idioms(self) -> Pattern:
        minutes = {
            "a quarter of an hour|quarter of an hour": "15",
            "half an hour|a half hour|half hour": "30",
            "three quarters of an hour": "45",
        }
        bare = field("hours", self.count(100) + self.units["hours"]) + field("minutes", self.numbers(range(10, 60)))
        return field("minutes", table(minutes)) | costly(bare, DOUBTFUL)

    def year(self) -> Pattern:
        pair = self.numbers(range(10, 100)) | self.zero + self.numbers(range(1, 10), 2)
        rest = write("00") | maybe("and") + self.numbers(range(1, 100), 2)
        centuries = table({"nineteen hundred|one thousand nine hundred": "19", "two thousand": "20"})
        older = self.numbers(range(10, 19)) + self.numbers(range(60, 100))  # up to 59 it is a time
        return field("year", self.numbers([19, 20]) + pair | centuries + rest | older)

    def date(self) -> Pattern:
        nth = maybe("the") + field("day", self.ordinals(range(1, 32)))
        number = field("day", self.padded(range(1, 32))) + maybe("st|nd|rd|th")
        day = nth | maybe("the") + number
        late = field("day", self.numbers(range(13, 32)))  # after a weekday, less is an hour or a count
        month, year = self.month(), maybe(f"of|{NUMERAL_BREAK}") + (self.year() | self.old_year())
        weekday = maybe("this|next|this coming") + (self.weekday() | field("weekday", table(_SHORT_WEEKDAYS)))
        which_month = field("months", table({"this month": "0", "next month": "1", "last month": "-1"}))
        which_year = field("years", table({"this year": "0", "next year": "1", "last year": "-1"}))
        day_of_year = day + maybe("of") + month | month + day | self.holiday(_HOLIDAYS)
        return one_of(
            maybe(weekday) + (day_of_year + maybe(year | which_year) | self.date_in_figures()),
            maybe(weekday) + nth + (maybe("of") + which_month | "of the month"),
            weekday + (nth | "the" + number | costly(late, RARE)),
            costly(nth, DOUBTFUL),
            month + year,
            costly(self.year(), RARE),
            self._relative_date(),
        )

    def _relative_date(self) -> Pattern:
        weekday, near = self.weekday(), field("days", table(_NEAR_DAYS))
        week = field("week", table({"this week": "0", "next week": "1", "last week": "-1", "the week after next": "2"}))
        which = field("which", table({"this": "this", "next": "next", "last|this past": "last"}))
        weeks = field("weeks", self.count(10) + self.units["weeks"] | say("a fortnight", "2"))
        span = self.calendar_span(self.count(1000) | say("a couple of", "2")) | "a fortnight" + field("weeks", 2)
        return one_of(
            near,
            maybe("this coming|the coming|coming") + weekday,
            which + (weekday | field("weekday", table(_SHORT_WEEKDAYS))),
            weekday + maybe("of") + week | week + maybe("on") + weekday,
            "in" + span + maybe("time|from now|from today"),
            span + ("from tomorrow" + field("days", 1) | "from now|from today" | "ago" + field("sign", -1)),
            weeks + (near | "on|from" + weekday),
        )

    def time(self) -> Pattern:
        hour = field("hour", self.padded(range(25)))
        minutes = self.numbers(range(10, 60)) | self.zero + (self.numbers(range(1, 10)) | say(self.zero, "0"))
        written = "point" + self.numbers(range(6)) + self.numbers(range(10))  # 7.30
        minute = field("minute", maybe(f"{CLOCK_COLON}|h") + minutes | written)
        apart = NUMERAL_BREAK + field("minute", minutes)
        oclock = say("o'clock|oclock|o clock")
        on_the_clock = maybe(oclock | "hours|hrs")
        noon = field("hour", table({"noon|midday": "12", "midnight": "0"})) + field("period", "fixed")
        part = table(_PARTS_OF_DAY)
        spoken = {"am|a m": "am", "pm|p m": "pm", "noon|midday": "fixed", "at night|midnight": "night"}
        period = field("period", table(spoken) | "in the|this" + part | say("tonight", "evening"))
        loose = maybe(period | field("period", part))  # not after a bare hour: "one night"
        offset = self._minutes_around()
        span = one_of(*self.spans(["hours", "minutes"], 100), self._clock_idioms())
        return one_of(
            hour + (minute + on_the_clock | oclock) + self.seconds() + loose,
            hour + apart + period,
            costly(hour + apart + on_the_clock + loose, 3 * RARE),  # "15 - 20" is more often a range
            field("period", part | say("tonight", "evening")) + "at" + hour + maybe(minute | apart | oclock),
            hour + (period | "hundred hours|h" + field("period", "fixed")),
            costly(field("hour", self.numbers(range(1, 24))), RARE),
            costly(field("hour", self.numbers(range(13, 24))) + "hundred", RARE),
            offset + hour + maybe(oclock) + loose,
            maybe(offset) + noon,
            "in" + span + maybe("time|from now"),
            span + ("ago" + field("sign", -1) | "from now"),
            costly("now|right now" + field("minutes", 0), DOUBTFUL),
        )

    def _minutes_around(self) -> Pattern:
        counted = self.numbers(range(1, 60)) + self.units["minutes"] | say("quarter|a quarter", "15")
        usual = self.numbers(range(5, 30, 5))  # any other is a range or a count: "two to four", "two after six"
        return one_of(
            field(
                "minute", (self.numbers(range(1, 30)) | say("half", "30")) + "past" | (counted | usual) + "past|after"
            ),
            field("before", (counted | usual) + "to|till|til|before"),
            costly("half" + field("minute", 30), DOUBTFUL),
        )


RULES = EnglishRules()
