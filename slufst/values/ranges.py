"""Dates that depend on the one beside them: "the 3rd to the 6th of May", "May 30th to the 2nd", "Friday to Sunday"."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from itertools import pairwise

from slufst.corpus.normalise import NUMERAL_BREAK, is_hesitation, normalise
from slufst.corpus.utterance import Concept
from slufst.values.values import Values

_BETWEEN = re.compile(r"\b(between|entre)$")
_UNTIL = re.compile(r"^$|\b(to|until|till?|through|thru|a|au)( the)?$")
_LEAVING = re.compile(r"\b(leav(e|ing)|depart\w*|check\w* ?out|return\w*|back|(re)?par(s|t|tons|tir)|retour)\b")
_MOVING = re.compile(r"\b(chang|mov|reschedul|switch|shift|instead|deplac|decal|avanc|modifi)")
_LOOK_BACK = 12  # tokens before a range in which a word may say that it is none: "move it from May 5th to the 3rd"
_LONGEST_GAP = 62  # in days, between two that have the same number


def relate_dates(values: Values, language: str, concepts: list[Concept], tokens: Sequence[str]) -> list[Concept]:
    """`concepts` with those days moved. A range runs forwards, into another month if it must."""
    places = [place for place, concept in enumerate(concepts) if type(concept.parsed) is date]
    if len(places) < 2:
        return concepts

    def said(start: int | None, end: int | None) -> list[str]:
        return [piece for piece in normalise(tokens[start:end], language)[0] if not is_hesitation(piece)]

    concepts = list(concepts)
    for left, right in pairwise(places):
        first, last = concepts[left], concepts[right]
        opening, closing = (values.date_fields(each.name, said(each.start, each.end)) for each in (first, last))
        is_backward = opening == closing == {"weekday"} and last.parsed <= first.parsed
        if not is_backward and ("day" not in opening & closing or _lacks_month(opening) == _lacks_month(closing)):
            continue
        before, gap = said(max(0, (first.start or 0) - _LOOK_BACK), first.start), said(first.end, last.start)
        is_range = _is_range(" ".join(before), " ".join(gap).strip(NUMERAL_BREAK))
        if is_backward:  # "from Friday to Sunday", said on a Saturday
            weeks = timedelta(weeks=(first.parsed - last.parsed).days // 7 + 1)
            concepts[right] = _moved(last, last.parsed + weeks) if is_range and gap else last
        elif _lacks_month(closing):
            concepts[right] = _beside(last, first.parsed, 1 if is_range else 0)
        elif is_range or len(gap) == 1:  # "the 3rd or the 6th of May"
            concepts[left] = _beside(first, last.parsed, -1 if is_range else 0)
    return concepts


def _is_range(before: str, gap: str) -> bool:
    linked = _UNTIL.search(gap) or _LEAVING.search(gap) or _BETWEEN.search(before)
    return bool(linked) and not _MOVING.search(f"{before} {gap}")


def _lacks_month(fields: frozenset[str]) -> bool:
    return fields - {"weekday"} == {"day"}


def _beside(concept: Concept, other: date, direction: int) -> Concept:
    """The concept on its day next after `other` (1), last before it (-1), or in its month (0), if there is one."""
    number = concept.parsed.day
    days = (other + timedelta(direction * distance) for distance in range(1, _LONGEST_GAP + 1))
    try:
        day = next(each for each in days if each.day == number) if direction else other.replace(day=number)
    except (ValueError, OverflowError):
        return concept
    return _moved(concept, day)


def _moved(concept: Concept, day: date) -> Concept:
    return concept._replace(value=concept.value.replace(str(concept.parsed), str(day)), parsed=day)
