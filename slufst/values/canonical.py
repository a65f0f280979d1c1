"""The canonical string of each built-in, and the typed value that it stands for."""

import re
from collections.abc import Callable, Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from slufst.values.dates import SECONDS, resolve_date, resolve_time

_NUMBER = r"-?[0-9]+(?:\.[0-9]+)?"
_DURATION = re.compile(r"P(?=.)(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)D)?(?:T(?=.)(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?)?")
_DAYS_IN_YEAR, _DAYS_IN_MONTH = 365, 30


class Money(NamedTuple):
    """`currency` is an ISO 4217 code."""

    amount: Decimal
    currency: str


def finish(builtin: str, written: str, now: datetime) -> list[tuple[str, float]]:
    """The canonical strings, with their costs, of what a built-in wrote. None if that is impossible (31 February)."""
    if builtin == "decimal":
        return [(_plain(Decimal(written)), 0.0)]
    if builtin not in ("money", "date", "time", "duration"):
        return [("0" if written == "-0" and builtin == "cardinal" else written, 0.0)]
    fields: dict[str, str] = {}
    for text, name in (pair.split(":") for pair in written.split()):
        fields[name] = str(Decimal(fields[name]) + Decimal(text)) if name in fields else text
    if builtin in ("date", "time"):
        return list((resolve_date if builtin == "date" else resolve_time)(fields, now))
    return [((_money if builtin == "money" else _duration)(fields), 0.0)]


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


def _plain(number: Decimal) -> str:
    text = f"{number:f}" if number else "0"
    return text.rstrip("0").rstrip(".") if "." in text else text


def _money(fields: Mapping[str, str]) -> str:
    amount = (
        Decimal(fields.get("amount", 0)).scaleb(int(fields.get("power", 0))) + Decimal(fields.get("cents", 0)) / 100
    )
    text = _plain(amount)
    return f"{text}{'0' * (text[-2:-1] == '.')} {fields['currency']}"


def _duration(fields: Mapping[str, str]) -> str:
    """Weeks count as days and a fraction goes to the next unit down. Hours do not become days, nor days months."""
    count = {name: Decimal(fields.get(name, 0)) for name in ("years", "months", "weeks", "days", *SECONDS)}
    months, part = divmod(12 * count["years"] + count["months"], 1)
    days, part = divmod(part * _DAYS_IN_MONTH + 7 * count["weeks"] + count["days"], 1)
    seconds = int(part * 24 * 3600 + sum(count[name] * length for name, length in SECONDS.items()))
    calendar = "".join(f"{n}{unit}" for n, unit in zip((*divmod(int(months), 12), int(days)), "YMD") if n)
    clock = "".join(f"{n}{unit}" for n, unit in zip((seconds // 3600, seconds // 60 % 60, seconds % 60), "HMS") if n)
    return f"P{calendar}T{clock}" if clock else f"P{calendar or '0D'}"


def _parse_duration(text: str) -> timedelta:
    years, months, days, hours, minutes, seconds = (int(count or 0) for count in _DURATION.findall(text)[0])
    return timedelta(_DAYS_IN_YEAR * years + _DAYS_IN_MONTH * months + days, seconds, hours=hours, minutes=minutes)


FORMS: Mapping[str, tuple[re.Pattern[str], Callable[[str], Any]]] = {
    "cardinal": (re.compile("-?[0-9]+"), int),
    "ordinal": (re.compile("[0-9]+"), int),
    "decimal": (re.compile(_NUMBER), Decimal),
    "digits": (re.compile("[0-9]+"), str),
    "money": (re.compile(_NUMBER + " [A-Z]{3}"), lambda text: Money(Decimal(text[:-4]), text[-3:])),
    "date": (re.compile("[0-9]{4}(?:-[0-9]{2}){0,2}"), lambda text: date.fromisoformat((text + "-01-01")[:10])),
    "time": (re.compile("[0-9]{2}(?::[0-9]{2}){1,2}"), time.fromisoformat),
    "duration": (_DURATION, _parse_duration),
}
