"""The canonical string of each built-in, and the typed value that it stands for."""

import re
from collections.abc import Callable, Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from slufst.values.arithmetic import evaluate, plain
from slufst.values.dates import resolve_date
from slufst.values.periods import Period, period_as_date, resolve_period
from slufst.values.times import SECONDS, resolve_time

_NUMBER = r"-?[0-9]+(?:\.[0-9]+)?"
_DURATION = re.compile(r"P(?=.)(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)D)?(?:T(?=.)(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?)?")
_DAYS_IN_YEAR, _DAYS_IN_MONTH = 365, 30


class Money(NamedTuple):
    """`currency` is an ISO 4217 code."""

    amount: Decimal
    currency: str


def finish(builtin: str, written: str, now: datetime) -> list[tuple[str, float]]:
    """The canonical strings, with their costs, of what a built-in wrote. None if that is impossible (31 February)."""
    if builtin in ("cardinal", "decimal"):
        return [(written if written.isdecimal() and written[0] != "0" else plain(evaluate(written)), 0.0)]
    if builtin not in ("money", "date", "period", "time", "duration"):
        return [(written, 0.0)]
    fields = fields_of(written)
    if builtin == "time":
        return list(resolve_time(fields, now))
    if builtin == "period":
        return [(str(resolve_period(fields, now.date())), 0.0)]
    if builtin == "date":
        return [(period_as_date(fields, now.date()), 0.0)] if "unit" in fields else [*resolve_date(fields, now.date())]
    return [((_money if builtin == "money" else _duration)(fields), 0.0)]


def fields_of(written: str) -> dict[str, str]:
    """The fields in a text such as `25:day 7:month `. Those of one name add up."""
    fields: dict[str, str] = {}
    for text, name in (pair.split(":") for pair in written.split()):
        fields[name] = str(evaluate(fields[name]) + evaluate(text)) if name in fields else text
    return fields


def parse(builtin: str, text: str) -> Any:
    """The typed value of `text`, or None if it is not in the built-in's canonical form.

    A year or month on its own is its first day. In a duration a year is 365 days and a month 30.
    """
    if builtin in ("letter", "digit", "code", "phone"):
        return text
    form, convert = FORMS.get(builtin, (None, str))
    try:
        return convert(text) if form and form.fullmatch(text) else None
    except ValueError, OverflowError:
        return None


def _money(fields: Mapping[str, str]) -> str:
    text = fields.get("amount", "0")
    if len(fields) > 2 or "amount" not in fields or not text.isdecimal() or text[0] == "0":
        amount = evaluate(text) * evaluate(fields.get("times", "1")) * Fraction(10) ** int(fields.get("power", 0))
        text = plain((amount + Fraction(fields.get("cents", 0)) / 100) * int(fields.get("sign", 1)))
    return f"{text}{'0' * (text[-2:-1] == '.')} {fields['currency']}"


def _duration(fields: Mapping[str, str]) -> str:
    """Weeks count as days and a fraction goes to the next unit down. Hours do not become days, nor days months."""
    count = {name: evaluate(fields.get(name, "0")) for name in ("years", "months", "weeks", "days", *SECONDS)}
    months, part = divmod(12 * count["years"] + count["months"], 1)
    days, part = divmod(part * _DAYS_IN_MONTH + 7 * count["weeks"] + count["days"], 1)
    minutes, seconds = divmod(part * 24 * 3600 + sum(count[name] * length for name, length in SECONDS.items()), 60)
    calendar = "".join(f"{n}{unit}" for n, unit in zip((*divmod(months, 12), days), "YMD") if n)
    clock = "".join(f"{plain(n)}{unit}" for n, unit in zip((*map(Fraction, divmod(minutes, 60)), seconds), "HMS") if n)
    return f"P{calendar}T{clock}" if clock else f"P{calendar or '0D'}"


def _parse_duration(text: str) -> timedelta:
    years, months, days, hours, minutes, seconds = (float(count or 0) for count in _DURATION.findall(text)[0])
    return timedelta(_DAYS_IN_YEAR * years + _DAYS_IN_MONTH * months + days, seconds, hours=hours, minutes=minutes)


FORMS: Mapping[str, tuple[re.Pattern[str], Callable[[str], Any]]] = {
    "cardinal": (re.compile("-?[0-9]+"), int),
    "ordinal": (re.compile("[0-9]+"), int),
    "decimal": (re.compile(_NUMBER), Decimal),
    "digits": (re.compile("[0-9]+"), str),
    "money": (re.compile(_NUMBER + " [A-Z]{3}"), lambda text: Money(Decimal(text[:-4]), text[-3:])),
    "date": (re.compile("[0-9]{4}(?:-[0-9]{2}){0,2}"), lambda text: date.fromisoformat((text + "-01-01")[:10])),
    "time": (re.compile("[0-9]{2}(?::[0-9]{2}){1,2}"), time.fromisoformat),
    "period": (re.compile("[-0-9]{10}/[-0-9]{10}"), lambda text: Period(*map(date.fromisoformat, text.split("/")))),
    "duration": (_DURATION, _parse_duration),
}
