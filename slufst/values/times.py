"""From the fields that the time rules write to the moments they mean, each with a cost."""

from collections.abc import Iterator, Mapping
from datetime import datetime

from slufst.values.arithmetic import evaluate
from slufst.values.dates import SECOND_CHOICE

SECONDS = {"hours": 3600, "minutes": 60, "seconds": 1}
_HALF_DAY = 12 * 60

# For each part of the day, the hours on the dial that are after noon: two at night is 02:00, and ten is 22:00.
_AFTER_NOON = {
    "am": range(0), "pm": range(12), "midday": range(6), "evening": range(3, 12), "tonight": range(4, 12),
    "night": range(6, 12),
}  # fmt: skip


def resolve_time(fields: Mapping[str, str], now: datetime) -> Iterator[tuple[str, float]]:
    """HH:MM[:SS]. An hour from 1 to 11 with no part of the day is read as it stands, and less likely 12 hours later."""
    if "hour" not in fields:
        yield _clock(60 * now.hour + now.minute + _minutes(fields)), 0.0
        return
    hour, period = int(fields["hour"]), fields.get("period")
    minutes = 60 * hour + int(fields.get("minute", 0)) - int(fields.get("before", 0))
    if hour <= 12 and period in _AFTER_NOON:
        minutes %= _HALF_DAY
        minutes += _HALF_DAY * (minutes // 60 in _AFTER_NOON[period])
    minutes += _minutes(fields, "shift_")
    second = f":{fields['second']}" if "second" in fields else ""
    yield _clock(minutes) + second, 0.0
    if period is None and 0 < hour < 12:
        yield _clock(minutes + _HALF_DAY) + second, SECOND_CHOICE


def _minutes(fields: Mapping[str, str], prefix: str = "") -> int:
    seconds = sum(evaluate(fields[prefix + name]) * n for name, n in SECONDS.items() if prefix + name in fields)
    return int(int(fields.get(f"{prefix}sign", 1)) * seconds) // 60


def _clock(minutes: int) -> str:
    return f"{minutes // 60 % 24:02}:{minutes % 60:02}"
