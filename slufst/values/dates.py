"""From the fields that the date and time rules write to the days and moments they mean, each with a cost."""

import calendar
import contextlib
import itertools
from collections.abc import Iterator, Mapping
from datetime import date, datetime, timedelta
from decimal import Decimal

SECOND_CHOICE = 0.85  # the cost of the less likely of two readings: odds of 3 to 7
SECONDS = {"hours": 3600, "minutes": 60, "seconds": 1}
_HALF_DAY = 12 * 60
_AFTER_NOON_FROM = {"am": 12, "pm": 0, "evening": 3, "night": 6}  # on the dial: two at night is 02:00, ten 22:00
_WEEKDAY_CYCLE = 40  # years within which every day of the year falls on every weekday


def resolve_date(fields: Mapping[str, str], now: datetime) -> Iterator[tuple[str, float]]:
    """ISO dates. With no year or month, the next such day, today included. Nothing if the day does not exist."""
    today, number = now.date(), {name: int(text) for name, text in fields.items() if name != "which"}
    sign = number.get("sign", 1)
    months = sign * (12 * number.get("years", 0) + number.get("months", 0))
    shift = timedelta(sign * (7 * number.get("weeks", 0) + number.get("days", 0)))
    if "day" in number:
        yield from _calendar_days(number, today, months)
    elif "year" in number:
        yield f"{number['year']}-{number['month']:02}" if "month" in number else str(number["year"]), 0.0
    elif "weekday" in number:
        for ahead, cost in _days_ahead(number["weekday"] - today.weekday(), fields.get("which"), number.get("week")):
            yield str(today + timedelta(ahead) + shift), cost
    else:
        year, month = _months_on(today, months)
        yield str(date(year, month, min(today.day, calendar.monthrange(year, month)[1])) + shift), 0.0


def resolve_time(fields: Mapping[str, str], now: datetime) -> Iterator[tuple[str, float]]:
    """HH:MM[:SS]. An hour from 1 to 11 with no part of the day is read as it stands, and less likely 12 hours later."""
    if "hour" not in fields:
        seconds = int(fields.get("sign", 1)) * sum(Decimal(fields.get(name, 0)) * n for name, n in SECONDS.items())
        yield _clock(60 * now.hour + now.minute + int(seconds) // 60), 0.0
        return
    hour, period = int(fields["hour"]), fields.get("period")
    minutes = 60 * hour + int(fields.get("minute", 0)) - int(fields.get("before", 0))
    if hour <= 12 and period in _AFTER_NOON_FROM:
        minutes %= _HALF_DAY
        minutes += _HALF_DAY * (minutes >= 60 * _AFTER_NOON_FROM[period])
    second = f":{fields['second']}" if "second" in fields else ""
    yield _clock(minutes) + second, 0.0
    if period is None and 0 < hour < 12:
        yield _clock(minutes + _HALF_DAY) + second, SECOND_CHOICE


def _clock(minutes: int) -> str:
    return f"{minutes // 60 % 24:02}:{minutes % 60:02}"


def _months_on(today: date, months: int) -> tuple[int, int]:
    years, month = divmod(today.month - 1 + months, 12)
    return today.year + years, month + 1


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


def _calendar_days(number: Mapping[str, int], today: date, months: int) -> Iterator[tuple[str, float]]:
    """A weekday that the next such day does not fall on points to a later one, or is a slip: both are given."""
    day, month, year = number["day"], number.get("month"), number.get("year")
    if year is not None and year < 100:
        year += 2000 if year < 69 else 1900
    if "years" in number or "months" in number:
        year, month = _months_on(today, months)[0], month or _months_on(today, months)[1]
    if year and month:
        yield from ((str(found), 0.0) for found in _existing(iter([(year, month)]), day))
        return
    if year:  # "12, 2030" ends a range, which gives it its month
        today = date(year, 1, 1)
    candidates = ((today.year + on, month) if month else _months_on(today, on) for on in range(_WEEKDAY_CYCLE))
    coming = (found for found in _existing(candidates, day) if found >= today)
    for first in itertools.islice(coming, 1):
        weekday = number.get("weekday", first.weekday())
        agreeing = next((found for found in itertools.chain([first], coming) if found.weekday() == weekday), first)
        yield str(agreeing), 0.0
        if agreeing != first:
            yield str(first), SECOND_CHOICE


def _existing(months: Iterator[tuple[int, int]], day: int) -> Iterator[date]:
    for year, month in months:
        with contextlib.suppress(ValueError):
            yield date(year, month, day)
