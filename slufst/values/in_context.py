"""The values that built-ins gave, read again in their sentence: its tense, its part of the day, their neighbours."""

import re
from collections.abc import Container, Sequence
from datetime import date, datetime
from functools import cached_property

from slufst.languages.normalise import matching_words
from slufst.languages.registry import is_format_1, language_part
from slufst.languages.value_cues import ValueCues
from slufst.result import Concept
from slufst.values.neighbours import NONE, PARTIAL, UNCLEAR, WHOLE, Neighbours, Place
from slufst.values.phrase_facts import PhraseFacts, facts_of, is_implausible
from slufst.values.ranges import relate_dates
from slufst.values.values import Values

MAX_KEPT = 10_000
_REACH = 20  # tokens on either side in which a tense or a part of the day is sought
_CONCEPTS_NEAR = 3  # on either side, whose tokens are told from free words
_OPEN_DATE = frozenset({"day", "month", "weekday", "nth", "easter", "unit"})
_FIXED_DATE = frozenset({"past", "week", "days", "months", "years", "part"})

type _Hint = tuple[str, object]  # a field that a phrase lacks and its sentence supplies
type _Verdict = tuple[float, _Hint | None]  # with the most confidence that the value may have


class ContextReader:
    """Adjusts the concepts of one model's readings. `known` are the words that it has learned outside its concepts."""

    def __init__(self, values: Values, language: str, known: Container[str] = ()) -> None:
        self._values, self._language = values, language
        self._names = frozenset(filter(values.has_builtins, values.grammars))
        self._facts: dict[tuple[str, ...], PhraseFacts | None] = {}
        self._verdicts: dict[tuple[object, ...], _Verdict] = {}
        cues: ValueCues | None = language_part(language, "cues") if self._names and not is_format_1(language) else None
        self._sentences = cues and _Sentences(cues, language)
        self._neighbours = cues and Neighbours(cues, language, known)

    def is_implausible(self, name: str, words: Sequence[str], tokens: Sequence[str]) -> bool:
        is_checked = self._neighbours is not None and name in self._names
        return is_checked and is_implausible(self._values, name, words, tokens, self._language)

    def adjusted(
        self, concepts: list[Concept], tokens: Sequence[str], now: datetime | None, matched: bool,
        expected: Container[str] = (),
    ) -> list[Concept]:  # fmt: skip
        """`concepts`, less any that is no value at all. Where a pattern `matched`, every neighbour is accounted for."""
        facts = [self._facts_of(each, tokens, now) if each.name in self._names else None for each in concepts]
        if not any(facts):
            return concepts
        for at, own in enumerate(facts if self._neighbours else ()):
            if own and (own.is_implausible or self._has_false_sign(concepts[at], tokens)):
                concepts[at] = self._narrowed(concepts[at], tokens, now)
                facts[at] = self._facts_of(concepts[at], tokens, now)
        kept: list[Concept] = []
        past: set[int] = set()
        for at, (concept, own) in enumerate(zip(concepts, facts)):
            if own and self._neighbours:
                ceiling, hint = self._verdict(at, concepts, facts, tokens, matched, concept.name in expected)
                if ceiling == NONE:
                    continue
                if hint:
                    concept = _reread(concept, own, hint, now or datetime.now())
                    past |= {len(kept)} if hint[0] == "past" else set()
                concept = _capped(concept, min(ceiling, _date_ceiling(concept, own, now)))
            kept.append(concept)
        return relate_dates(self._values, self._language, kept, tokens, past)

    def _verdict(
        self, at: int, concepts: Sequence[Concept], facts: Sequence[PhraseFacts | None], tokens: Sequence[str],
        matched: bool, is_expected: bool,
    ) -> _Verdict:  # fmt: skip
        """It depends only on what is near, which the readings of one utterance mostly share."""
        concept, own = concepts[at], facts[at]
        assert own and self._neighbours and self._sentences
        start, end = concept.start or 0, concept.end or 0
        if matched and not own.fields:
            return _own_ceiling(concept, own), None
        near, first = slice(max(0, at - _CONCEPTS_NEAR), at + _CONCEPTS_NEAR + 1), max(0, start - _REACH)
        spans = [((each.start or 0) - first, (each.end or 0) - first, each.name) for each in concepts[near]]
        key = (concept.value, start - first, matched, is_expected, *spans, *tokens[first : end + _REACH])
        if (verdict := self._verdicts.get(key)) is None:
            owners = {
                token: other.kinds[-1] if other else ""
                for (begin, stop, _), other, each in zip(spans, facts[near], concepts[near])
                if each is not concept
                for token in range(max(begin, 0), min(stop, end - first + _REACH))
            }
            place = Place(tokens[first : end + _REACH], start - first, end - first, owners)
            ceiling = _own_ceiling(concept, own)
            if ceiling and not matched and owners.keys().isdisjoint((place.start, place.end - 1)):
                ceiling = min(ceiling, self._neighbours.ceiling(own, place, is_expected))
            verdict = _remember(self._verdicts, key, (ceiling, self._sentences.hint(own, place)))
        return verdict

    def _has_false_sign(self, concept: Concept, tokens: Sequence[str]) -> bool:
        is_spoken = concept.value[:1] == "-" and concept.start and tokens[concept.start].isalpha()
        return bool(
            is_spoken and self._neighbours and self._neighbours.is_before_false_sign(tokens[(concept.start or 0) - 1])
        )

    def _narrowed(self, concept: Concept, tokens: Sequence[str], now: datetime | None) -> Concept:
        """The longest run of whole tokens within an implausible phrase that is a phrase too: "$40" in "three $40".

        The search may have pruned it, since it prices the phrase only afterwards.
        """
        first, stop = concept.start or 0, concept.end or 0
        for length in range(min(stop - first - 1, _REACH), 0, -1):
            for start in range(stop - length, max(first, stop - _REACH) - 1, -1):
                own = tokens[start : start + length]
                words = matching_words(own, self._language)
                if self._values.paths(concept.name, words) and not self.is_implausible(concept.name, words, own):
                    value = self._values.resolve(concept.name, words, own, now)[0]
                    fields = {"value": value.text, "parsed": value.parsed, "source": value.source}
                    return concept._replace(start=start, end=start + length, **fields)
        return concept

    def _facts_of(self, concept: Concept, tokens: Sequence[str], now: datetime | None) -> PhraseFacts | None:
        if concept.source not in ("built-in", "words"):
            return None
        key = (concept.name, concept.value, *tokens[concept.start : concept.end])
        try:
            return self._facts[key]
        except KeyError:
            facts = facts_of(self._values, concept, key[2:], self._language, now or datetime.now())
            return _remember(self._facts, key, facts)


def _remember[Key, Found](cache: dict[Key, Found], key: Key, found: Found) -> Found:
    if len(cache) >= MAX_KEPT:
        cache.clear()
    cache[key] = found
    return found


class _Sentences:
    """Finds the tense and the part of the day that apply to a phrase."""

    def __init__(self, cues: ValueCues, language: str) -> None:
        self._cues, self._language = cues, language

    @cached_property
    def _verbs(self) -> re.Pattern[str]:
        cues = self._cues
        return re.compile(rf"\b(?:{cues.not_past}|(?P<past>{cues.past})|(?P<participle>{cues.participle}))\b")

    def hint(self, facts: PhraseFacts, place: Place) -> _Hint | None:
        fields = facts.fields
        if "hour" in fields:
            period = "period" not in fields and 0 < int(fields["hour"]) <= 12 and self._part_of_day(place)
            return ("period", period) if period else None
        is_open = (
            not _OPEN_DATE.isdisjoint(fields) and _FIXED_DATE.isdisjoint(fields) and fields.get("offset", "0") == "0"
        )
        if is_open and len(fields.get("year", "")) < 3 and fields.get("which", "this") == "this":
            return ("past", 1) if self._is_past(place) else None
        return None

    def _part_of_day(self, place: Place) -> str | None:
        """The nearest that is not part of another time, with a slight preference for one that comes first."""
        left, right = (
            " ".join(
                matching_words([place.tokens[at] for at in side if place.owners.get(at) != "time"], self._language)
            )
            for side in _sides(place)
        )
        found: list[tuple[float, str]] = []
        for period, words in self._cues.parts_of_day.items():
            found += [(left.count(" ", cue.end()), period) for cue in re.finditer(rf"\b(?:{words})\b", left)]
            found += [
                (right.count(" ", 0, cue.start()) + 1.5, period) for cue in re.finditer(rf"\b(?:{words})\b", right)
            ]
        return min(found)[1] if found else None

    def _is_past(self, place: Place) -> bool:
        """The last verb before the date in its clause decides, and else the first after it."""
        cues = self._cues
        left, right = (
            " ".join(place.tokens[side.start : side.stop]).lower().replace("’", "'") for side in _sides(place)
        )
        earlier = [*self._verbs.finditer(re.split(cues.clause_break, left + " ")[-1])]
        earlier = earlier[:1] + [verb for verb in earlier[1:] if not verb["participle"]]
        verb = earlier[-1] if earlier else self._verbs.search(re.split(cues.clause_break, " " + right)[0])
        if not verb or not (verb["past"] or (earlier and verb["participle"])):
            return False
        nearest = matching_words(place.tokens[max(0, place.start - 2) : place.start + 1], self._language)
        return not any(re.fullmatch(cues.forward, word) for word in nearest) or _follows_date(place)


def _follows_date(place: Place) -> bool:
    return any(place.owners.get(at) == "date" for at in range(place.start - 3, place.start))


def _sides(place: Place) -> tuple[range, range]:
    return range(place.start), range(place.end, len(place.tokens))


def _own_ceiling(concept: Concept, facts: PhraseFacts) -> float:
    """What the phrase itself allows: little for a day that does not exist, and nothing for figures that are no date."""
    if concept.source == "words" or facts.is_implausible:
        return NONE if "figures" in facts.fields else PARTIAL
    return int(facts.fields["sure"]) / 100 if "sure" in facts.fields else WHOLE


def _date_ceiling(concept: Concept, facts: PhraseFacts, now: datetime | None) -> float:
    """Little for a past date that is still to come, or a date that does not fall on the weekday said with it."""
    fields = facts.fields
    if "past" in fields and isinstance(concept.parsed, date) and concept.parsed > (now or datetime.now()).date():
        return PARTIAL
    if isinstance(concept.parsed, date) and {"weekday", "day"} <= fields.keys() and "shift_" not in "".join(fields):
        return WHOLE if concept.parsed.weekday() == int(fields["weekday"]) else UNCLEAR
    return WHOLE


def _reread(concept: Concept, facts: PhraseFacts, hint: _Hint, now: datetime) -> Concept:
    """A part of the day settles the hour, so the concept regains the share that the other reading had."""
    if (found := facts.read_with(now, *hint)) is None:
        return concept
    confidence = concept.confidence
    if confidence is not None and hint[0] == "period":
        confidence = min(1.0, confidence / facts.share_of(concept.value, now))
    return concept._replace(value=found.text, parsed=found.parsed, confidence=confidence)


def _capped(concept: Concept, ceiling: float) -> Concept:
    is_above = concept.confidence is not None and concept.confidence > ceiling
    return concept._replace(confidence=ceiling) if is_above else concept
