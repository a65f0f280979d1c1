"""From the fields that the date rules write to the days they mean, each with a cost.

day, month, year, weekday   as said; Monday is 0, and day -1 is the month's last
nth, easter                 which such weekday of the month (-1 for the last); days after Easter Sunday
which, week                 "this", "next" or "last" before a weekday; its week, counted from the present one
days, weeks, months, years  counted from today in the direction of `sign`; beside a day, they choose its month or year
shift_days and the like     counted from the day that the other fields give, in the direction of `shift_sign`
shift_weekday               the next such weekday in that direction
past                        a date with no year, or with two figures of it, has been
figures, month_first        the figures of a date, run together, and their order
"""

import calendar
import contextlib
import itertools
from collections.abc import Iterator, Mapping
from datetime import date, timedelta

SECOND_CHOICE = 0.85  # the cost of the less likely of two readings: odds of 3 to 7
_YEARS_AHEAD = 25  # a year of two figures is at most so far ahead, or else in the century before
_MOST_STEPS = 14  # months until a given day falls on a given weekday; as years, enough to reach a 29 February
_FIGURE_WIDTHS = {8: [(2, 2)], 7: [(1, 2), (2, 1)], 6: [(2, 2), (1, 1)]}  # of the two fields before the year

type Numbers = Mapping[str, int]


def resolve_date(fields: Mapping[str, str], today: date) -> Iterator[tuple[str, float]]:
    """ISO dates. With no year or month, the next such day, today included. Nothing if the day does not exist."""
    number = numbers_in(fields, today)
    if "figures" in fields:
        yield from _run_together(fields, today)
    elif "year" in number and number.keys().isdisjoint({"day", "nth", "easter"}):
        yield f"{number['year']}-{number['month']:02}" if "month" in number else str(number["year"]), 0.0
    else:
        for day, cost in _days(number, fields.get("which"), today):
            if "shift_weekday" in number:
                sign = number.get("shift_sign", 1)
                yield str(day + timedelta(sign * (sign * (number["shift_weekday"] - day.weekday()) % 7 or 7))), cost
            else:
                yield str(shifted(day, number, "shift_")), cost


def numbers_in(fields: Mapping[str, str], today: date) -> dict[str, int]:
    """The fields that are numbers, with a year of two figures made whole."""
    number = {name: int(text) for name, text in fields.items() if not text.isalpha()}
    if number.get("year", 100) < 100:
        latest = today.year + (0 if "past" in number else _YEARS_AHEAD)
        number["year"] = latest - (latest - number["year"]) % 100
    return number


def shifted(day: date, number: Numbers, prefix: str = "") -> date:
    """`day` moved by the fields for days, weeks, months and years. A month on from 31 January is February's last."""
    sign = number.get(f"{prefix}sign", 1)
    days, weeks, months, years = (sign * number.get(prefix + unit, 0) for unit in ("days", "weeks", "months", "years"))
    year, month = months_on(day, 12 * years + months)
    return date(year, month, min(day.day, calendar.monthrange(year, month)[1])) + timedelta(7 * weeks + days)


def months_on(day: date, months: int) -> tuple[int, int]:
    years, month = divmod(day.month - 1 + months, 12)
    return day.year + years, month + 1


def calendar_days(number: Numbers, today: date) -> Iterator[date]:
    """The days that fit the fields, from today onwards, or backwards if they are `past`."""
    month, year = number.get("month"), number.get("year")
    if "years" in number or "months" in number:
        moved = shifted(today, number)
        year, month = moved.year, month or moved.month
    if year and (month or "easter" in number):
        return _existing(number, [(year, month or 1)])
    if year:  # "12, 2030" ends a range, which gives it its month
        today = date(year, 1, 1)
    step = -1 if "past" in number and not year else 1
    steps = range(0, step * _MOST_STEPS, step)
    is_yearly = month or "easter" in number
    months = [(today.year + on, month or 1) if is_yearly else months_on(today, on) for on in steps]
    return (day for day in _existing(number, months) if step * (day - today).days >= 0)


def _days(number: Numbers, which: str | None, today: date) -> Iterator[tuple[date, float]]:
    if not number.keys().isdisjoint({"day", "nth", "easter"}):
        yield from _agreeing(number, calendar_days(number, today))
    elif "weekday" in number:
        within_week = number["weekday"] - today.weekday()
        if "past" in number and "week" not in number and which != "next":
            which = which if which == "this" and within_week == 0 else "last"
        for ahead, cost in _days_ahead(within_week, which, number.get("week")):
            yield shifted(today + timedelta(ahead), number), cost
    else:
        yield shifted(today, number), 0.0


def _days_ahead(within_week: int, which: str | None, week: int | None) -> list[tuple[int, float]]:
    """How far off a weekday is, given its distance in the present week, which starts on Monday."""
    coming = within_week % 7 or 7
    if week is not None:
        return [(within_week + 7 * week, 0.0)]
    if which == "this":
        return [(within_week % 7, 0.0)]
    if which == "last":
        return [(within_week % 7 - 7, 0.0)]
    if which == "next" and within_week > 0:  # for a day so near, one would say "tomorrow" or leave "next" out
        return list(zip((coming, coming + 7), (0.0, SECOND_CHOICE) if coming > 2 else (SECOND_CHOICE, 0.0)))
    return [(coming, 0.0)]


def _agreeing(number: Numbers, days: Iterator[date]) -> Iterator[tuple[date, float]]:
    """With no month, a weekday that the next such day does not fall on points to a later month, or is a mistake."""
    for first in itertools.islice(days, 1):
        weekday = first.weekday() if "month" in number else number.get("weekday", first.weekday())
        agreeing = next((day for day in itertools.chain([first], days) if day.weekday() == weekday), first)
        yield agreeing, 0.0
        if agreeing != first:
            yield first, SECOND_CHOICE


def _existing(number: Numbers, months: list[tuple[int, int]]) -> Iterator[date]:
    for year, month in months:
        with contextlib.suppress(ValueError, IndexError):
            yield _day_in(number, year, month)


def _day_in(number: Numbers, year: int, month: int) -> date:
    if "easter" in number:
        return _easter(year) + timedelta(number["easter"])
    first, length = calendar.monthrange(year, month)
    if "nth" in number:
        days = range(1 + (number["weekday"] - first) % 7, length + 1, 7)
        return date(year, month, days[number["nth"] - (number["nth"] > 0)])
    return date(year, month, length if number["day"] == -1 else number["day"])


def _easter(year: int) -> date:
    """The Sunday after the full moon that the Gregorian tables place on or after 21 March."""
    golden, century = year % 19, year // 100
    moon = (19 * golden + 15 + century - century // 4 - (13 + 8 * century) // 25) % 30
    full = date(year, 3, 21) + timedelta(moon - (moon == 29 or (moon == 28 and golden > 10)))
    return full + timedelta(6 - full.weekday() or 7)


def _run_together(fields: Mapping[str, str], today: date) -> Iterator[tuple[str, float]]:
    """Each way to cut the figures into a date that has been."""
    figures = fields["figures"]
    cuts = [(figures[:a], figures[a : a + b], figures[a + b :]) for a, b in _FIGURE_WIDTHS.get(len(figures), ())]
    if "month_first" in fields:
        cuts = [(day, month, year) for month, day, year in cuts] + cuts
    cuts += [(figures[6:], figures[4:6], figures[:4])] * (len(figures) == 8)
    found = []
    for day, month, year in cuts:
        number = numbers_in({"year": year, "past": "1"} if len(year) == 2 else {}, today)
        with contextlib.suppress(ValueError):
            found.append(date(number.get("year", int(year)), int(month), int(day)))
    return (
        (str(day), SECOND_CHOICE * rank) for rank, day in enumerate(d for d in found if date(1900, 1, 1) <= d <= today)
    )
