"""From the fields that the period rules write to a run of days.

unit, offset   day, week, weekend, month, quarter, season or year; how many of them lie between it and today's
month, year    the first month of a named one, and its year; `which` and `past` choose a year that is not said
day, nth       the week or weekend of that day, or the nth of the month
part           "start", "middle" or "end"
With no unit, `days` and the like are a stretch that begins or ends today.
"""

from collections.abc import Mapping
from datetime import date, timedelta
from typing import NamedTuple

from slufst.values.dates import Numbers, calendar_days, months_on, numbers_in, shifted

_MONTHS = {"month": 1, "quarter": 3, "season": 3, "year": 12}
_SATURDAY = 5
_DAY = timedelta(1)


class Period(NamedTuple):
    """Both days are included."""

    start: date
    end: date

    def __str__(self) -> str:
        return f"{self.start}/{self.end}"


def resolve_period(fields: Mapping[str, str], today: date) -> Period:
    number, unit = numbers_in(fields, today), fields.get("unit")
    if unit is None:
        return Period(*sorted((today, shifted(today, number))))
    if unit in _MONTHS:
        whole = _months(number, unit, fields.get("which"), today)
    elif unit == "day":
        whole = Period(*[today + number["offset"] * _DAY] * 2)
    else:
        whole = _week(number, unit, today)
    return _part(whole, unit, fields["part"]) if "part" in fields else whole


def period_as_date(fields: Mapping[str, str], today: date) -> str:
    """A month or a year as it stands, the day that a part names, and else the first day."""
    start, end = resolve_period(fields, today)
    if "part" not in fields:
        return str(start)[: {"month": 7, "year": 4}.get(fields["unit"], 10)]
    return str({"start": start, "middle": start + (end - start) // 2, "end": end}[fields["part"]])


def _week(number: Numbers, unit: str, today: date) -> Period:
    if "nth" in number:
        anchor = {**number, "weekday": _SATURDAY if unit == "weekend" else 3}  # a week belongs to its Thursday's month
        day = _first(anchor, today)
    elif "day" in number:
        day = _first(number, today)
    else:
        is_ahead = "past" in number and unit == "weekend" and number["offset"] == 0 and today.weekday() < _SATURDAY
        day = today + timedelta(weeks=number["offset"] - is_ahead)
    monday = day - day.weekday() * _DAY
    return Period(monday + _SATURDAY * _DAY * (unit == "weekend"), monday + 6 * _DAY)


def _first(number: Numbers, today: date) -> date:
    for day in calendar_days(number, today):
        return day
    raise ValueError("there is no such day")


def _months(number: Numbers, unit: str, which: str | None, today: date) -> Period:
    length = _MONTHS[unit]

    def starting(months: int) -> Period:
        return Period(date(*months_on(today, months), 1), date(*months_on(today, months + length), 1) - _DAY)

    if "offset" in number:
        return starting(length * number["offset"] - (today.month - 1) % length)
    ahead = number.get("month", 1) - today.month
    if "year" in number or "years" in number:
        return starting(ahead + 12 * (number["year"] - today.year if "year" in number else number["years"]))
    years = [starting(ahead + 12 * year) for year in range(-2, 3)]
    if which == "next":
        return next(period for period in years if period.start > today)
    if which == "last":
        return next(period for period in reversed(years) if period.end < today)
    if "past" in number:
        return next(period for period in reversed(years) if period.start <= today)
    return next(period for period in years if period.end >= today)


def _part(whole: Period, unit: str, part: str) -> Period:
    """A third of the period. The end of a week is Thursday and Friday, since the weekend has its own name."""
    days = (whole.end - whole.start).days + 1
    thirds = 0, days // 3, days - days // 3, days
    cuts = {"week": (0, 2, 3, 5), "month": (0, 10, 20, days)}.get(unit, thirds)
    first = ("start", "middle", "end").index(part)
    return Period(whole.start + cuts[first] * _DAY, whole.start + max(cuts[first], cuts[first + 1] - 1) * _DAY)
