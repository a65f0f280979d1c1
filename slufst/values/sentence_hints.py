"""The field that a date or time lacks and its sentence supplies: a past tense, or a part of the day."""

import re
from functools import cached_property

from slufst.languages.normalise import matching_words
from slufst.languages.value_cues import ValueCues
from slufst.values.neighbours import Place
from slufst.values.phrase_facts import PhraseFacts

_OPEN_DATE = frozenset({"day", "month", "weekday", "nth", "easter", "unit"})
_FIXED_DATE = frozenset({"past", "week", "days", "months", "years", "part"})
_RANGE_GAP = 3  # tokens within which an earlier date makes a range of this one

type Hint = tuple[str, object]


class SentenceHints:
    def __init__(self, cues: ValueCues, language: str) -> None:
        self._cues, self._language = cues, language

    def hint(self, facts: PhraseFacts, place: Place) -> Hint | None:
        fields = facts.fields
        if "hour" in fields:
            period = "period" not in fields and 0 < int(fields["hour"]) <= 12 and self._part_of_day(place)
            return ("period", period) if period else None
        is_open = not _OPEN_DATE.isdisjoint(fields) and _FIXED_DATE.isdisjoint(fields)
        is_present = fields.get("offset", "0") == "0" and fields.get("which", "this") == "this"
        lacks_century = len(fields.get("year", "")) < 3
        return ("past", 1) if is_open and is_present and lacks_century and self._is_past(place) else None

    def tells_of_event(self, place: Place) -> bool:
        """Whether the date is that of something that happened, other than a birth, so that it needs no year."""
        return self._is_past(place) and not re.search(self._cues.birth, " ".join(place.tokens).lower())

    def _part_of_day(self, place: Place) -> str | None:
        """The nearest that is not part of another time. Of two as near, the one before the phrase."""
        free = ["" if place.owners.get(at) == "time" else token for at, token in enumerate(place.tokens)]
        left, right = (
            " ".join(matching_words(own, self._language)) for own in (free[: place.start], free[place.end :])
        )
        found = [(left.count(" ", cue.end()), cue.lastgroup) for cue in self._parts_of_day.finditer(left)]
        found += [(right.count(" ", 0, cue.start()) + 2, cue.lastgroup) for cue in self._parts_of_day.finditer(right)]
        return min(found, key=lambda pair: pair[0])[1] if found else None

    def _is_past(self, place: Place) -> bool:
        """The last verb before the date in its clause decides, and else the first after it."""
        sides = place.tokens[: place.start], place.tokens[place.end :]
        left, right = (f" {' '.join(side)} ".lower().replace("’", "'") for side in sides)
        verbs = [*self._verbs.finditer(re.split(self._cues.clause_break, left)[-1].lstrip())]
        verbs[1:] = [verb for verb in verbs[1:] if not verb["participle"]]
        if verbs:
            return verbs[-1].lastgroup is not None and not self._looks_forward(place)
        later = self._verbs.search(re.split(self._cues.clause_break, right)[0])
        return bool(later and later["past"]) and not self._looks_forward(place)

    def _looks_forward(self, place: Place) -> bool:
        """As in "I moved it to Friday", but not in "I stayed from Monday to Friday"."""
        if any(place.owners.get(at) == "date" for at in range(place.start - _RANGE_GAP, place.start)):
            return False
        nearest = matching_words(place.tokens[max(0, place.start - 1) : place.start + 1], self._language)
        return any(re.fullmatch(self._cues.forward, word) for word in nearest)

    @cached_property
    def _parts_of_day(self) -> re.Pattern[str]:
        groups = "|".join(f"(?P<{period}>{words})" for period, words in self._cues.parts_of_day.items())
        return re.compile(rf"\b(?:{groups})\b")

    @cached_property
    def _verbs(self) -> re.Pattern[str]:
        cues = self._cues
        return re.compile(rf"\b(?:{cues.not_past}|(?P<past>{cues.past})|(?P<participle>{cues.participle}))\b")
