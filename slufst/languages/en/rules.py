"""The built-in rules in English."""

from typing import ClassVar

from slufst.languages.algebra import Pattern, costly, field, maybe, one_of, say, table, write
from slufst.languages.en.calendar_words import HOLIDAYS, NEAR_DAYS, QUARTERS, SHORT_WEEKDAYS, UNITS_FROM_NOW
from slufst.languages.en.numerals import NUMERALS
from slufst.languages.normalise import CLOCK_COLON, DATE_SLASH, NUMERAL_BREAK
from slufst.languages.number_rules import DOUBTFUL, RARE
from slufst.languages.shared_rules import APPROXIMATE, GUESSED, TAKES_DAY, Rules, fields

_PARTS_OF_DAY = {"morning": "am", "afternoon": "pm", "evening": "evening", "night": "night"}
_PARTS_OF_PERIOD = {"beginning of|start of": "start", "middle of|mid": "middle", "end of": "end"}
_WHICH_YEAR = field("years", table({"this year": "0", "next year": "1", "last year": "-1"}))
_DAYS_BESIDE = {"yesterday": "-1", "today": "0", "tomorrow": "1"}  # "a week ago yesterday"
_COUPLE = "a couple|a couple of|couple|couple of"


class EnglishRules(Rules):
    spelling = NUMERALS
    zero, minus, conjunction, article = "zero|oh|o|nought|naught", "minus|negative", "and", "a|an"
    of, half, and_a_quarter, over = "of|of a|a", "and a half|and half|and one half", "and a quarter", "over|out of"
    idioms: ClassVar = {
        "nought": "0",
        "half a dozen|a half dozen|half dozen": "6",
        "a dozen": "12",
        "a couple dozen": "24",
    }
    scale_counts: ClassVar = {article: "1", _COUPLE: "2"}
    dozen = "dozen|dozens|doz"
    below_zero = "below zero|degrees below zero|degree below zero"
    multipliers: ClassVar = {
        "k": 10**3, "lakh|lakhs": 10**5, "mil|mln": 10**6, "crore|crores": 10**7, "bn|bln": 10**9, "tn": 10**12,
    }  # fmt: skip
    letter_multipliers: ClassVar = {"m": 10**6, "b": 10**9}
    common_fractions: ClassVar = {
        "half|a half|one half": "1/2", "quarter|a quarter|one quarter": "1/4", "three quarters": "3/4",
    }  # fmt: skip
    plural_scales = range(2, 3)
    spaced_groups = range(0)
    dollars = "dollar|dollars|buck|bucks"
    currencies: ClassVar = {
        "usd|us dollar|us dollars|u s dollars|american dollars|united states dollars|dollars us|dollars usd": "USD",
        "euro|euros|eur": "EUR",
        "pound|pounds|pounds sterling|british pounds|quid|gbp": "GBP",
        "canadian dollar|canadian dollars|dollars canadian|dollars cad|c dollars": "CAD",
        "australian dollar|australian dollars|dollars australian": "AUD",
        "hong kong dollars": "HKD",
        "franc|francs|swiss franc|swiss francs|chf": "CHF",
        "yen|japanese yen|jpy": "JPY",
        "yuan|chinese yuan|rmb|cny": "CNY",
        "won|krw": "KRW",
        "rupee|rupees|inr|₹": "INR",
        "mexican pesos": "MXN",
    }
    cents: ClassVar = {"cent|cents|¢": "USD", "euro cent|euro cents": "EUR", "penny|pence|p": "GBP"}
    units: ClassVar = {
        "years": "year|years|year's|yr|yrs|y",
        "months": "month|months|month's",
        "weeks": "week|weeks|week's|wk|wks",
        "days": "day|days|day's",
        "hours": "hour|hours|hour's|hr|hrs|h",
        "minutes": "minute|minutes|min|mins",
        "seconds": "second|seconds|sec|secs",
    }
    nights = "night|nights"
    loose_counts: ClassVar = {
        "half a|half an|half|a half|half of a|half of an": "1/2",
        "a quarter of a|a quarter of an|quarter of an|a quarter|quarter": "1/4",
        "three quarters of a|three quarters of an": "3/4",
        "another": "1",
        _COUPLE: "2",
    }
    few = "a few|few|several|some"
    short_months: ClassVar = {name[:3]: str(number) for number, name in enumerate(spelling.months, 1)} | {"sept": "9"}
    ordinal_days = range(1, 32)
    month_first_regions = ("", "US", "CA", "PH")

    def phrases(self, number: int) -> list[str]:
        phrase = " ".join(self.spelling.cardinal(number))
        phrases = [phrase, phrase.replace("hundred ", "hundred and ")]
        if 100 <= number < 200:
            phrases += [article + phrase.removeprefix("one ") for phrase in phrases for article in ("a ", "")]
        return phrases + ["a couple hundred", "a couple of hundred"] * (number == 200)

    def ordinal_phrases(self, number: int) -> list[str]:
        phrases = (phrase.rpartition(" ") for phrase in self.phrases(number) if "couple" not in phrase)
        return [f"{head} {self.spelling.ordinal_word(last)}" for head, _, last in phrases]

    def denominators(self, plural: bool) -> dict[str, str]:
        parts = {" ".join(self.spelling.ordinal(n)): str(n) for n in range(3, 100)}
        parts |= {self.spelling.ordinal(n)[-1]: str(n) for n in (100, 10**3, 10**6, 10**9, 10**12)} | {"quarter": "4"}
        return {f"{word}s": n for word, n in parts.items()} | {"halves": "2"} if plural else parts | {"half": "2"}

    def digit_idioms(self) -> dict[str, str]:
        """In "double 482" the numeral is spelled as one number, of which the first figure is doubled."""
        words = {word: str(digit) for digit, word in enumerate(self.spelling.units[:10])} | {"oh": "0", "o": "0"}
        words |= {" ".join(self.spelling.cardinal(number)): str(number) for number in range(20, 1000)}
        return {
            f"{times} {word}": figures[0] * count + figures[1:]
            for times, count in (("double", 2), ("triple", 3), ("treble", 3))
            for word, figures in words.items()
        }

    def loose_amount(self) -> Pattern:
        return super().loose_amount() | costly(self.numbers(range(1, 10)) + self.numbers(range(10, 100)), DOUBTFUL)

    def price_idioms(self) -> Pattern:
        thousands = self.numbers(range(1, 1000)) + maybe(say(self.half, "+1/2")) | table(self.scale_counts)
        local = {"GB": "GBP", "IE": "EUR"}.get(self.region, self.local_dollar())
        return field("amount", thousands + say("grand", "*1000")) + field("currency", local)

    def duration_idioms(self) -> Pattern:
        return one_of(
            "a fortnight|one fortnight|fortnight" + field("weeks", 2),
            "a couple of nights" + field("days", 2),
            costly(
                say("all|the whole|a whole|a full", "1") + self.unit(["days", "weeks", "months", "years"]), DOUBTFUL
            ),
            self._hours_and_minutes(),
        )

    def _hours_and_minutes(self) -> Pattern:
        hours = field("hours", self.count(100) + self.units["hours"])
        return costly(hours + field("minutes", self.numbers(range(10, 60))), DOUBTFUL)

    def year(self) -> Pattern:
        pair = self.numbers(range(10, 100)) | self.zero + self.numbers(range(1, 10), 2)
        pair |= NUMERAL_BREAK + self.numbers(range(32, 100))  # "19 86", but "19-20" is two days
        rest = write("00") | maybe("and") + self.numbers(range(1, 100), 2)
        centuries = table({"nineteen hundred|one thousand nine hundred": "19", "two thousand": "20"})
        older = self.numbers(range(10, 19)) + self.numbers(range(60, 100))  # up to 59 it is a time
        digit = say(self.zero, "0") | self.numbers(range(1, 10))
        spelled_out = table({"one nine": "19", "two zero|two oh": "20"}) + digit + digit
        return field("year", self.numbers([19, 20]) + pair | centuries + rest | older | spelled_out)

    def date(self, is_past: bool = False) -> Pattern:
        nth = maybe("the") + field("day", self.ordinals(range(1, 32)))
        number = field("day", self.padded(range(1, 32))) + maybe("st|nd|rd|th")
        day = maybe(self.zero) + nth | maybe("the") + number
        late = field("day", self.numbers(range(13, 32)))  # after a weekday, less is an hour or a count
        month, full_year, gap = self.month(), self.year(), maybe(f"of|in|{NUMERAL_BREAK}")
        which_month = field("months", table({"this month|the month": "0", "next month": "1", "last month": "-1"}))
        year = maybe(gap + (full_year | _WHICH_YEAR | self.old_year() | self.short_year(is_past)))
        numbered_month = field("month", maybe("the") + self.ordinals(range(1, 13)))
        rank = field("nth", self.ordinals(range(1, 6)) | say("last|final", "-1"))
        ranked = maybe("the") + (rank + self.weekday() | "last day" + field("day", -1) | "first day" + field("day", 1))
        any_year = gap + (full_year | self.short_year(is_past=True))
        dated = one_of(
            (day + maybe("of") + month | month + day | table(HOLIDAYS)) + year,
            costly(day + (maybe("of") if is_past else say("of")) + numbered_month + any_year, DOUBTFUL),
            costly(day + "of" + numbered_month, RARE),
            self.date_in_figures(full_year),
            self.recent_year() + (month + number | f"{DATE_SLASH}|{NUMERAL_BREAK}" + costly(late, RARE) + month),
            nth + maybe("of") + which_month,
        )
        # One pattern follows every prefix, so that the determinised rule holds only two copies of it.
        onward = one_of(dated, nth, "the" + number, costly(late, RARE))
        marked = one_of(
            (self._named_weekday() | costly(_WHICH_YEAR + maybe("on"), DOUBTFUL)) + onward,
            costly("last" + field("past", 1) | "next|this", DOUBTFUL) + (month + day | table(HOLIDAYS)) + year,
            which_month + "on" + nth,
            ranked + "of|in" + (which_month | month + year),
            self._relative_day(),
        )
        return one_of(
            dated | marked | self._shift() + (onward | marked),
            costly(nth, DOUBTFUL),
            month + gap + (full_year | self.old_year()),
            costly(full_year, RARE),
            self._days_from_now(),
            costly(self._loose_date(), 3 * RARE),
        )

    def _named_weekday(self) -> Pattern:
        past = "last" + field("past", 1)
        return maybe(past | "this|next|this coming") + (self.weekday() | field("weekday", table(SHORT_WEEKDAYS)))

    def _relative_day(self) -> Pattern:
        names = enumerate(self.spelling.weekdays)
        weekday = field("weekday", table({f"{name}|{name}'s": str(number) for number, name in names}))
        any_weekday = weekday | field("weekday", table(SHORT_WEEKDAYS))
        clear = {words: number for words, number in SHORT_WEEKDAYS.items() if words not in ("wed", "sat", "sun")}
        weeks = {"this week": "0", "next week|the following week": "1", "last week": "-1", "the week after next": "2"}
        week = field("week", table(weeks))
        which = field("which", table({"this": "this", "next": "next", "last|this past|past|previous": "last"}))
        return one_of(
            field("days", table(NEAR_DAYS)),
            maybe("this coming|the coming|coming|upcoming") + weekday | field("weekday", table(clear)),
            which + any_weekday,
            "following|the following" + APPROXIMATE + field("week", 1) + weekday,
            weekday + table({"after next": fields(weeks=1), "before last": fields(which="last", weeks=-1)}),
            any_weekday + maybe("of") + week | week + maybe("on") + any_weekday,
        )

    def _shift(self) -> Pattern:
        """A distance from the day that follows: "two days before", or "a week" in "a week tomorrow"."""
        count = self.count(100) | say(_COUPLE, "2")
        fortnight = "a fortnight" + field("shift_weeks", 2)
        span = self.calendar_span(count, "shift_") | fortnight | "the day|the night" + field("shift_days", 1)
        weeks = self.count(10) + self.unit(["weeks"], "shift_") | fortnight
        direction = "before|prior to|ahead of" + field("shift_sign", -1) | "after|from"
        span |= "the" + field("shift_weekday", table(self.weekday_numbers()))
        return costly(span + direction | weeks + maybe("on"), DOUBTFUL)

    def _days_from_now(self) -> Pattern:
        count = self.count(1000) | say(_COUPLE, "2") | GUESSED + say("a few", "3")
        span = self.calendar_span(count) | "a fortnight" + field("weeks", 2)
        ago = "ago" + field("sign", -1) + maybe(field("shift_days", table(_DAYS_BESIDE)))
        weeks = count + self.unit(["weeks"]) + APPROXIMATE
        return one_of(
            "in" + span + maybe("time|from now|from today") | span + (ago | "from now"),
            weeks + say("ago|ago on|ago last", fields(sign=-1, which="last")) + self.weekday(),
        )

    def _loose_date(self) -> Pattern:
        """A period where a day is wanted, which gives its first day, or the end that is named."""
        part = maybe("the") + field("part", table(_PARTS_OF_PERIOD))
        present = table({f"the {unit}": fields(unit=unit, offset=0) for unit in ("week", "month", "year")})
        named = field("unit", "month") + self.month()
        return APPROXIMATE + (maybe(part) + table(UNITS_FROM_NOW) | part + (present | named))

    def period(self) -> Pattern:
        year = maybe("of") + (self.year() | _WHICH_YEAR)
        season = self.season(["spring", "summer", "autumn|fall", "winter"])
        named = field("unit", "month") + self.month() | maybe("the") + (table(QUARTERS) | season)
        which = field("which", table({"this": "this", "next": "next", "last|this past": "last"}))
        present = table({f"the {unit}": fields(unit=unit, offset=0) for unit in ("week", "month", "quarter", "year")})
        whole = one_of(table(UNITS_FROM_NOW), which + named, named + maybe(year), field("unit", "year") + self.year())
        part = maybe("the") + field("part", table(_PARTS_OF_PERIOD | {"early|early in": "start", "late": "end"}))
        direction = field("sign", table({"next|coming": "1", "last|past|previous": "-1"}))
        count = self.numbers(range(2, 1000)) | say("couple of", "2") | GUESSED + say("few", "3")
        day, month = maybe("the") + field("day", self.ordinals(range(1, 32)) | self.numbers(range(1, 32))), self.month()
        stretch = field("unit", table({"week": "week", "weekend|week end": "weekend"}))
        rank = field("nth", self.ordinals(range(1, 5)) | say("last", "-1"))
        return one_of(
            maybe(part) + whole | part + present,
            maybe("the") + direction + self.calendar_span(count) | "the" + direction + self.calendar_span(write("1")),
            maybe("the") + stretch + "of" + (month + day | day + maybe(maybe("of") + month)),
            maybe("the") + rank + stretch + "of|in" + month + maybe(year),
            costly(field("unit", "day") + field("offset", table(NEAR_DAYS)), 3 * RARE),
        )

    def time(self) -> Pattern:
        hour = field("hour", self.padded(range(25)))
        minutes = self.numbers(range(10, 60)) | self.zero + (self.numbers(range(1, 10)) | say(self.zero, "0"))
        written = "point" + self.numbers(range(6)) + self.numbers(range(10))  # 7.30
        minute = field("minute", maybe(f"{CLOCK_COLON}|h") + minutes | written)
        apart = NUMERAL_BREAK + field("minute", minutes)
        oclock = say("o'clock|oclock|o clock")
        on_the_clock = maybe(oclock | "hours|hrs|minutes")
        noon = field("hour", table({"noon|midday|mid day|noonish": "12", "midnight|mid night": "0"}))
        noon += field("period", "fixed")
        part, half_day = table(_PARTS_OF_DAY), table({"am|a m": "am", "pm|p m": "pm"})
        spoken = table({"noon|midday": "fixed", "at night|midnight": "night"}) | costly(
            say("tonight", "tonight"), TAKES_DAY
        )
        period = field(
            "period",
            half_day | spoken | "in the" + part | costly("this" + part, TAKES_DAY) | costly(say("p", "pm"), RARE),
        )
        loose = maybe(period | field("period", part))  # not after a bare hour: "one night"
        offset = self._minutes_around()
        lone_digit = maybe(NUMERAL_BREAK) + field("minute", self.numbers(range(1, 10))) + APPROXIMATE
        span = self.span(["hours", "minutes"], 100) | self._hours_and_minutes()
        fixed = one_of(
            hour + (minute + on_the_clock | oclock) + self.seconds() + loose,
            hour + costly(apart | lone_digit, 2 * RARE) + period,
            hour + (period | "hundred hours|h" + field("period", "fixed")),
            maybe(offset) + noon,
            costly(self._run_together(), DOUBTFUL) + (period | "hours|hrs" + field("period", "fixed")),
            costly(field("hour", self.numbers(range(1, 24))), RARE) + maybe("ish" + loose),
        )
        return one_of(
            maybe(costly(self._hours_around(), DOUBTFUL)) + fixed,
            costly(hour + apart + on_the_clock + loose, 3 * RARE),  # "15 - 20" is more often a range
            costly(field("period", part | say("tonight", "tonight")), TAKES_DAY)
            + "at"
            + hour
            + maybe(minute | apart | oclock),
            costly(field("hour", self.numbers(range(13, 24))) + "hundred", RARE),
            offset + hour + maybe(oclock) + loose,
            "in" + span + maybe("time|from now"),
            span + ("ago" + field("sign", -1) | "from now" | APPROXIMATE + "later"),
            costly("now|right now" + field("minutes", 0), DOUBTFUL),
        )

    def _run_together(self) -> Pattern:
        """A time in figures with no colon, which is spelled as one number: "942", "1015", "0730"."""
        hours, minutes = range(1, 24), range(60)
        spelled = {" ".join(self.spelling.cardinal(100 * h + m)): f"{h}:hour {m:02}" for h in hours for m in minutes}
        digit = self.numbers(range(10))
        padded = "zero" + field("hour", digit) + self.numbers(range(6)) + digit
        return field("minute", table(spelled) | padded)

    def _hours_around(self) -> Pattern:
        count = self.numbers(range(1, 25)) | say(self.article, "1") | table({"half an": "1/2", _COUPLE: "2"})
        hours = count + self.unit(["hours"], "shift_") + maybe(self.half + field("shift_hours", "1/2"))
        return hours + ("before" + field("shift_sign", -1) | "after|past")

    def _minutes_around(self) -> Pattern:
        counted = self.numbers(range(1, 60)) + self.units["minutes"] | say("quarter|a quarter", "15")
        usual = self.numbers(range(5, 30, 5))  # any other is a range or a count: "two to four", "two after six"
        past = (self.numbers(range(1, 30)) | say("half", "30")) + "past" | (counted | usual) + "past|after"
        return one_of(
            field("minute", past),
            field("before", (counted | usual) + "to|till|til|before"),
            costly("half" + field("minute", 30), DOUBTFUL),
        )


RULES = EnglishRules()
