"""Dates and times that depend on the one beside them: "the 3rd to the 6th of May", "Friday to Sunday", "2 to 4 pm"."""

import re
from collections.abc import Container, Sequence
from contextlib import suppress
from datetime import date, time, timedelta
from functools import partial
from itertools import pairwise

from slufst.languages.normalise import DASH, NUMERAL_BREAK, matching_words
from slufst.languages.word_classes import RangeWords, word_classes
from slufst.result import Concept
from slufst.values.values import Values

INFERRED = 0.85  # the most confidence of a date or time that other words of its sentence have moved
_LOOK_BACK = 12  # tokens before a range that are searched for a word of moving: "move it from May 5th to the 3rd"
_LONGEST_GAP = 8 * 366  # in days, between two 29ths of February

# How much a phrase says of its date. A fixed one has a year, or counts from today.
_WEEKDAY, _DAY, _DAY_AND_MONTH, _FIXED = range(4)
_DETAIL = {(): _WEEKDAY, ("which",): _WEEKDAY, ("day",): _DAY, ("day", "month"): _DAY_AND_MONTH}

type _Fields = frozenset[str]


def relate_dates(
    values: Values, language: str, concepts: list[Concept], tokens: Sequence[str], past: Container[int] = ()
) -> list[Concept]:
    """`concepts` with those days and hours moved. A range runs forwards, into another month or year if it must.

    `past` has the places of the concepts that a past tense has moved.
    """
    kinds = [type(concept.parsed) for concept in concepts]
    if (kinds.count(date) < 2 and kinds.count(time) < 2) or not (cues := word_classes(language).ranges):
        return concepts
    dates, times = ([at for at, own in enumerate(kinds) if own is kind] for kind in (date, time))
    said = partial(matching_words, language=language)
    concepts = list(concepts)
    for left, right in (*pairwise(dates), *pairwise(times)):
        first, last = concepts[left], concepts[right]
        head, middle, tail = _parts(first, last, tokens)
        opening, closing = values.date_fields(first.name, said(head)), values.date_fields(last.name, said(tail))
        if not opening or not closing:
            continue
        closing |= {"past"} if right in past else set()
        before = " ".join(said(tokens[max(0, (first.start or 0) - _LOOK_BACK) : first.start]))
        gap = " ".join(said(middle)).strip(NUMERAL_BREAK)
        is_joined = DASH.search("".join(middle)) or _DAY in (_detail(opening), _detail(closing))
        start, end = first.parsed, last.parsed
        with suppress(ValueError, OverflowError):  # there is no such day
            if _is_range(cues, before, gap) if gap else is_joined:
                start, end = (_days_forwards if kinds[left] is date else _hours_forwards)(start, opening, end, closing)
            elif _detail(closing) == _DAY < _detail(opening) and "day" in opening:
                end = start.replace(day=end.day)
            elif _detail(opening) == _DAY < _detail(closing) and "day" in closing and " " not in gap:
                start = end.replace(day=start.day)  # "the 3rd or the 6th of May"
        concepts[left], concepts[right] = _moved(first, start), _moved(last, end)
    return concepts


def _parts(first: Concept, last: Concept, tokens: Sequence[str]) -> tuple[Sequence[str], Sequence[str], Sequence[str]]:
    """The tokens of each date, and those between. The two may share a token: "May 3-6"."""
    head, middle, tail = tokens[first.start : first.end], tokens[first.end : last.start], tokens[last.start : last.end]
    if (first.end or 0) > (last.start or 0):
        halves = DASH.split(tail[0])
        cut = len(halves) // 2
        return [*head[:-1], "-".join(halves[:cut])], ["-"], ["-".join(halves[cut:]), *tail[1:]]
    return head, ["-", *middle] if DASH.match(head[-1][-1:]) else middle, tail


def _is_range(cues: RangeWords, before: str, gap: str) -> bool:
    if re.search(cues.moving, gap) or re.search(cues.choice, gap):
        return False
    if re.search(cues.leaving, gap):
        return True
    is_move = re.search(cues.moving, before) and not re.search(cues.new_dates, before)
    return bool(re.search(cues.until, gap) or re.search(cues.between, before)) and not is_move


def _detail(fields: _Fields) -> int:
    return _DETAIL.get(tuple(sorted(fields - {"weekday", "past", "sure"})), _FIXED)


def _days_forwards(start: date, opening: _Fields, end: date, closing: _Fields) -> tuple[date, date]:
    """The end that says more stays, and the other is the nearest day that fits. Of two alike, the start stays."""
    first, last = _detail(opening), _detail(closing)
    if closing == {"day", "year"}:  # "June 10-12, 2030"
        start, last = start.replace(year=end.year), _DAY
    if "past" in closing and first == last != _FIXED:  # the end has been, so it is the start that moves
        return start if start == end else _nearest(start, first, end, -1), end
    if last <= max(first, _DAY) and last != _FIXED:
        # "Next Friday" stays if it can, and "May 3 to May 3" is one day, not a year.
        stays = end > start if "which" in closing else end == start and last == _DAY_AND_MONTH
        return start, end if stays else _nearest(end, last, start, 1)
    # "Friday to May 6" starts this week, and "the 3rd to tomorrow" has begun.
    if first != _FIXED and (start > end or "day" in opening & closing):
        return _nearest(start, first, end, -1), end
    return start, end


def _nearest(like: date, detail: int, other: date, direction: int) -> date:
    """The day next after `other` (1) or last before it (-1) that has the weekday, day, or day and month of `like`."""

    def key(day: date) -> object:
        return (day.weekday(), day.day, (day.day, day.month))[detail]

    days = (other + timedelta(direction * distance) for distance in range(1, _LONGEST_GAP + 1))
    return next(day for day in days if key(day) == key(like))


def _hours_forwards(start: time, opening: _Fields, end: time, closing: _Fields) -> tuple[time, time]:
    """An hour with no part of the day is after noon in "2 to 4 pm" and "9 to 5"."""

    def later(moment: time, fields: _Fields) -> time:
        is_open = "hour" in fields and "period" not in fields and 0 < moment.hour < 12
        return moment.replace(hour=moment.hour + 12 * is_open)

    if "period" in closing and later(start, opening) < end:
        return later(start, opening), end
    return start, later(end, closing) if end < start < later(end, closing) else end


def _moved(concept: Concept, moment: date | time) -> Concept:
    old, new = (str(each).removesuffix(":00") for each in (concept.parsed, moment))  # a value has no zero seconds
    confidence = concept.confidence and min(concept.confidence, 1.0 if moment == concept.parsed else INFERRED)
    return concept._replace(value=concept.value.replace(old, new), parsed=moment, confidence=confidence)
