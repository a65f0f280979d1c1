"""The values that built-ins gave, read again in their sentence: its tense, its part of the day, their neighbours."""

from collections.abc import Container, Sequence
from datetime import date, datetime

from slufst.languages.normalise import matching_words
from slufst.languages.registry import is_format_1, language_part
from slufst.languages.value_cues import ALWAYS_PAST, ValueCues
from slufst.result import Concept
from slufst.values.code_words import CodeWords
from slufst.values.neighbours import NONE, PARTIAL, UNCLEAR, WHOLE, Neighbours, Place
from slufst.values.periods import Period
from slufst.values.phrase_facts import PhraseFacts, facts_of, is_implausible
from slufst.values.ranges import INFERRED, relate_dates
from slufst.values.sentence_hints import Hint, SentenceHints
from slufst.values.symbols import opening
from slufst.values.values import Values

MAX_KEPT = 10_000
_REACH = 20  # tokens on either side that may bear on a value
_CONCEPTS_NEAR = 3  # on either side, whose tokens are told from free words
_RECENT_DAYS, _NEXT_YEAR = 14, 0.6  # a day and month that passed so lately may well not mean next year
_RECENT_MONTH_DAYS = 120  # the same for a month's first day: "my statement for January", said in March
_CUT_OFF = 0.6  # a past date with no year, or with only its century, is often a birth date that was cut off
_COUNT_OR_HOUR = 0.65  # for a lone number that only its neighbours make the one or the other
_CENTURIES = ("19", "20", "1900")
_SMALL_HOURS = range(1, 6)  # with no part of the day, these are meant for the afternoon at least as often

type _Found = tuple[Concept, PhraseFacts | None]
type _Verdict = tuple[float, Hint | None]  # the most confidence that a value may have, and what its sentence adds


class ContextReader:
    """Adjusts the concepts of one model's readings. `known` are the words that it has learned outside its concepts.

    In a language with no cues, and in a model of format 1, it only puts ranges in order.
    """

    def __init__(self, values: Values, language: str, known: Container[str] = ()) -> None:
        self._values, self._language = values, language
        names = frozenset(filter(values.has_builtins, values.grammars))
        self._codes, self._phones, self._counts, self._times = map(self._using, ("code", "phone", "cardinal", "time"))
        self._spelled = self._codes | self._phones | self._using("letter") | self._using("digit")
        has_cues = (names or self._spelled) and not is_format_1(language)
        cues: ValueCues | None = language_part(language, "cues") if has_cues else None
        self._checked = names if cues else frozenset()
        self._may_count = bool(cues and self._counts and self._times)
        if self._spelled:
            self._code_words = CodeWords(language_part(language, "codes"), language, known)
        if cues:
            self._hints, self._neighbours = SentenceHints(cues, language), Neighbours(cues, language, known)
        self._facts: dict[tuple[str, ...], PhraseFacts | None] = {}
        self._verdicts: dict[tuple[object, ...], _Verdict] = {}

    def is_implausible(self, name: str, words: Sequence[str], tokens: Sequence[str]) -> bool:
        return name in self._checked and is_implausible(self._values, name, words, tokens, self._language)

    def adjusted(
        self, concepts: list[Concept], tokens: Sequence[str], now: datetime | None, matched: bool,
        expected: Container[str] = (),
    ) -> list[Concept]:  # fmt: skip
        """`concepts`, less any that is no value at all. Where a pattern `matched`, every neighbour is accounted for."""
        found = [self._found(each, tokens, now) if each.name in self._checked else (each, None) for each in concepts]
        if self._may_count and not matched:
            counted = [self._count_or_hour(found, at, tokens, now, expected) for at in range(len(found))]
            # A caller finds the concepts that were withdrawn by name, so none may be renamed beside one.
            if counted != found and len(kept := self._kept(counted, tokens, now, matched, expected)) == len(found):
                return kept
        return self._kept(found, tokens, now, matched, expected)

    def _using(self, builtin: str) -> frozenset[str]:
        grammars = self._values.grammars.items()
        return frozenset(name for name, own in grammars if any(opening(builtin) in each.outputs for each in own))

    def _count_or_hour(
        self, found: list[_Found], at: int, tokens: Sequence[str], now: datetime | None, expected: Container[str]
    ) -> _Found:
        """A lone "two" is a count, and after "at" an hour. The search only prefers the rule that has fewer values."""
        concept, facts = found[at]
        if not facts or concept.name in expected or not (facts.kinds == ("cardinal",) or "hour" in facts.fields):
            return found[at]
        is_hour = "hour" in facts.fields
        rivals = (self._counts if is_hour else self._times) - {concept.name}
        names = [name for name in rivals if self._values.paths(name, facts.words)]
        is_misread = self._neighbours.is_unasked_hour if is_hour else self._neighbours.is_count_after_at
        if len(names) != 1 or not is_misread(facts, _place(concept, found, tokens, 0)):
            return found[at]
        own = tokens[concept.start : concept.end]
        text, parsed, _, _, source = self._values.resolve(names[0], facts.words, own, now)[0]
        confidence = concept.confidence and min(concept.confidence, _COUNT_OR_HOUR)
        other = concept._replace(name=names[0], value=text, parsed=parsed, source=source, confidence=confidence)
        return self._found(other, tokens, now)

    def _code_ceiling(self, concept: Concept, tokens: Sequence[str], matched: bool, is_expected: bool) -> float:
        place = _place(concept, (), tokens, 0)
        ceiling = self._code_words.mishearing_ceiling(concept.value, place)
        if not matched and concept.name in self._phones and self._neighbours.is_unclear("phone", place):
            return min(ceiling, UNCLEAR)
        if not (matched or is_expected) and concept.name in self._codes:
            return min(ceiling, self._code_words.everyday_ceiling(concept.value, place))
        return ceiling

    def _kept(
        self, found: list[_Found], tokens: Sequence[str], now: datetime | None, matched: bool, expected: Container[str]
    ) -> list[Concept]:
        kept: list[Concept] = []
        past: set[int] = set()
        for at, (concept, facts) in enumerate(found):
            ceiling = WHOLE
            if facts:
                ceiling, hint = self._verdict(found, at, facts, tokens, matched, concept.name in expected)
                if ceiling == NONE:
                    continue
                if hint:
                    concept = _reread(concept, facts, hint, now or datetime.now())
                if hint == ("past", 1):
                    past.add(len(kept))
                    ceiling = min(ceiling, INFERRED)
                ceiling = min(ceiling, _date_ceiling(concept, facts, now))
            elif concept.name in self._spelled and concept.source in ("built-in", "grammar"):
                ceiling = self._code_ceiling(concept, tokens, matched, concept.name in expected)
            if ceiling != NONE:
                kept.append(concept._replace(confidence=ceiling) if (concept.confidence or 0) > ceiling else concept)
        return relate_dates(self._values, self._language, kept, tokens, past) if len(kept) > 1 else kept

    def _found(self, concept: Concept, tokens: Sequence[str], now: datetime | None) -> _Found:
        facts, start = self._facts_of(concept, tokens, now), concept.start or 0
        has_spoken_sign = facts and start and concept.value[:1] == "-" and tokens[start].isalpha()
        if (facts and facts.is_implausible) or (has_spoken_sign and self._neighbours.undoes_sign(tokens[start - 1])):
            concept = self._narrowed(concept, tokens, now)
            facts = self._facts_of(concept, tokens, now)
        return concept, facts

    def _facts_of(self, concept: Concept, tokens: Sequence[str], now: datetime | None) -> PhraseFacts | None:
        if concept.source not in ("built-in", "words"):
            return None
        key = (concept.name, concept.value, *tokens[concept.start : concept.end])
        try:
            return self._facts[key]
        except KeyError:
            facts = facts_of(self._values, concept, key[2:], self._language, now or datetime.now())
            return _remember(self._facts, key, facts)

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
                    text, parsed, _, _, source = self._values.resolve(concept.name, words, own, now)[0]
                    return concept._replace(value=text, start=start, end=start + length, parsed=parsed, source=source)
        return concept

    def _verdict(
        self, found: list[_Found], at: int, facts: PhraseFacts, tokens: Sequence[str], matched: bool, is_expected: bool
    ) -> _Verdict:
        """The ceiling and hint of concept `at`. They are cached by its neighbours, which readings mostly share."""
        concept = found[at][0]
        if matched and not facts.fields:
            return _own_ceiling(concept, facts), None
        near = found[max(0, at - _CONCEPTS_NEAR) : at + _CONCEPTS_NEAR + 1]
        first, stop = max(0, (concept.start or 0) - _REACH), (concept.end or 0) + _REACH
        spans = [((each.start or 0) - first, (each.end or 0) - first, each.name) for each, _ in near]
        key = (concept.value, min(at, _CONCEPTS_NEAR), matched, is_expected, *spans, *tokens[first:stop])
        if (verdict := self._verdicts.get(key)) is None:
            place, ceiling = _place(concept, near, tokens[first:stop], first), _own_ceiling(concept, facts)
            if ceiling and not matched:
                ceiling = min(ceiling, self._neighbours.ceiling(facts, place, is_expected))
            hint = self._hints.hint(facts, place)
            ceiling = ceiling if hint else min(ceiling, self._incomplete_ceiling(facts, place))
            verdict = _remember(self._verdicts, key, (ceiling, hint))
        return verdict

    def _incomplete_ceiling(self, facts: PhraseFacts, place: Place) -> float:
        """The ceiling for a past date that lacks its year, or an hour from 1 to 5 that lacks its part of the day."""
        fields = facts.fields
        if "hour" in fields and "period" not in fields and int(fields["hour"]) in _SMALL_HOURS:
            is_settled = "time" in place.owners.values() or place.tokens[place.start].startswith("0")
            return WHOLE if is_settled else UNCLEAR
        if int(fields.get("past", 0)) != ALWAYS_PAST:
            return WHOLE
        if fields.keys() == {"past", "year"}:
            return WHOLE if int(fields["year"]) > int(_CENTURIES[-1]) else UNCLEAR
        lacks_year = "day" in fields and fields.keys() <= {"past", "day", "month"}
        is_cut = fields.get("year") in _CENTURIES or (lacks_year and not self._hints.tells_of_event(place))
        return _CUT_OFF if is_cut else WHOLE


def _remember[Key, Kept](cache: dict[Key, Kept], key: Key, kept: Kept) -> Kept:
    if len(cache) >= MAX_KEPT:
        cache.clear()
    cache[key] = kept
    return kept


def _place(concept: Concept, near: Sequence[_Found], tokens: Sequence[str], first: int) -> Place:
    """The concept among `tokens`, which begin at token `first` of the utterance."""
    place = Place(tokens, (concept.start or 0) - first, (concept.end or 0) - first, {}, set())
    for other, facts in near:
        if other is not concept:
            own = range(max(0, (other.start or 0) - first), min(len(tokens), (other.end or 0) - first))
            place.owners.update(dict.fromkeys(own, facts.kinds[-1] if facts else ""))
            place.repeats.update(own if other.name == concept.name else ())
    return place


def _own_ceiling(concept: Concept, facts: PhraseFacts) -> float:
    """The phrase's own ceiling: low for a day that does not exist, and NONE for figures that are no date."""
    if concept.source == "words" or facts.is_implausible:
        return NONE if "figures" in facts.fields else PARTIAL
    return int(facts.fields["sure"]) / 100 if "sure" in facts.fields else WHOLE


def _date_ceiling(concept: Concept, facts: PhraseFacts, now: datetime | None) -> float:
    """A low ceiling for a past date that is still to come, or one that does not fall on the weekday said."""
    if not isinstance(day := concept.parsed, date | Period):
        return WHOLE
    fields, today = facts.fields, (now or datetime.now()).date()
    if isinstance(day, Period):
        is_far = fields.keys() == {"unit", "month"} and (day.start - today).days > 365 - _RECENT_MONTH_DAYS
        return _NEXT_YEAR if is_far else WHOLE
    if "past" in fields and day > today:
        return PARTIAL
    is_named_twice = "weekday" in fields and "day" in fields and not any(name.startswith("shift_") for name in fields)
    if is_named_twice and day.weekday() != int(fields["weekday"]):
        return UNCLEAR
    has_just_passed = fields.keys() == {"day", "month"} and (day - today).days > 365 - _RECENT_DAYS
    return _NEXT_YEAR if has_just_passed else WHOLE


def _reread(concept: Concept, facts: PhraseFacts, hint: Hint, now: datetime) -> Concept:
    """A part of the day settles the hour, so the concept regains the share that the other reading had."""
    if (found := facts.read_with(now, *hint)) is None:
        return concept
    confidence = concept.confidence
    if confidence is not None and hint[0] == "period":
        confidence = min(1.0, confidence / facts.share_of(concept.value, now))
    return concept._replace(value=found.text, parsed=found.parsed, confidence=confidence)
