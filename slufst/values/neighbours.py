"""A value is read whole or not at all: what the words beside a built-in's phrase leave of its confidence."""

import functools
import re
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from slufst.languages.normalise import DATE_SLASH, NUMERAL_BREAK, matching_words
from slufst.languages.value_cues import FIGURE, ValueCues
from slufst.languages.word_classes import word_classes
from slufst.values.phrase_facts import PhraseFacts, number_words

# The most confidence that is left to a value. The two in the middle are under the usual threshold of a half.
NONE, PARTIAL, UNCLEAR, WHOLE = 0.0, 0.3, 0.45, 1.0

_REACH = 4  # tokens on either side
_STOPS = tuple(".,;:!?")
_GLUED = re.compile(r"[^\W\d][0-9$]|[0-9][^\W\d]")
_NUMERAL = re.compile(r"\W*[0-9][0-9.,]*\W*")
_TEMPORAL = ("date", "time", "period")


class Place(NamedTuple):
    """Where a phrase stands. `owners` has, for each token of another concept, its built-in or else ""."""

    tokens: Sequence[str]
    start: int
    end: int
    owners: dict[int, str]


class Neighbours:
    """Judges phrases in one language. `known` are the words that the model has learned outside its concepts."""

    def __init__(self, cues: ValueCues, language: str, known: Container[str]) -> None:
        self._cues, self._language, self._known = cues, language, known
        self._function_words = word_classes(language).function_words
        self._words_of = functools.lru_cache(1 << 12)(self._token_words)

    def ceiling(self, facts: PhraseFacts, place: Place, is_expected: bool) -> float:
        """The most confidence that the value may have; NONE if the phrase is something else."""
        before = [*self._words(range(place.start - 1, -1, -1), place)[::-1], *facts.before]
        after = [*facts.after, *self._words(range(place.end, len(place.tokens)), place)]
        kind, cues = facts.kinds[-1], self._cues
        setting = "|".join(map(" ".join, (before[-1:], facts.words, after[:1])))
        if _compiled(cues.false.get(kind, "")).fullmatch(setting):
            return NONE
        ceiling = WHOLE if is_expected else self._if_bare(facts, place, before, after)
        if ceiling > PARTIAL and (before or after) and self._is_partial(facts, place, before, after):
            return PARTIAL
        is_signed = place.start == 1 and place.tokens[0] in ("-", "−") and kind in ("cardinal", "decimal", "money")
        return min(ceiling, UNCLEAR) if is_signed else ceiling

    def is_before_false_sign(self, token: str) -> bool:
        return not token.endswith(_STOPS) and any(
            map(_compiled(self._cues.false_sign).fullmatch, self._words_of(token)[-1:])
        )

    def _is_partial(self, facts: PhraseFacts, place: Place, before: list[str], after: list[str]) -> bool:
        cues, first, last = self._cues, facts.kinds[0], facts.kinds[-1]
        left, right, at = " ".join(before), " ".join([facts.words[-1], *after]), len(facts.words[-1]) + 1
        if first in cues.before and _compiled(rf"(?:^| )(?:{cues.before[first]})$").search(left):
            return before[-1] in self._function_words or before[-1] not in self._known
        if last in cues.after and _compiled(rf"(?:{cues.after[last]})(?: |$)").match(right, at):
            return True
        if last in cues.units and (unit := _compiled(rf"(?:{cues.units[last]})(?= |$)").match(right, at)):
            return unit[0].split()[-1] not in self._known
        if last == "money" and after[:1] == [FIGURE] and len(place.tokens[place.end - 1]) == 1:
            return True  # the sign may belong to the next amount
        if facts.fields.get("year", "100")[2:] == "" and self._is_noun(after[:1]):
            return True  # "May 3, 50 guests"
        outer = [[word for word in side if word != NUMERAL_BREAK][:1] for side in (facts.before[::-1], facts.after)]
        edges = zip(outer, (place.tokens[place.start], place.tokens[place.end - 1]))
        return last != "digits" and any(self._is_attached(word, token) for words, token in edges for word in words)

    def _is_attached(self, word: str, token: str) -> bool:
        """Whether a word that shares a token with the phrase is part of one numeral with it, or a suffix."""
        if word == DATE_SLASH or word in number_words(self._language):
            return True
        return word not in self._known and _GLUED.search(token) is not None

    def _if_bare(self, facts: PhraseFacts, place: Place, before: list[str], after: list[str]) -> float:
        """A bare number is a time or a date only after a word that introduces one, and with no noun after it."""
        kind, cues, words = facts.kinds[-1], self._cues, facts.words
        lead = next((at for at, word in enumerate(words) if word not in self._function_words), 0)
        if not _compiled(cues.bare.get(kind, "")).fullmatch(" ".join(words[lead:])):
            return WHOLE
        written = " ".join(place.tokens[place.start : place.end])
        if ":" in written[:-1] or {"day", "month"} <= facts.fields.keys() or "figures" in facts.fields:
            return WHOLE
        if (facts.before or facts.after) and _GLUED.search(written):
            return NONE
        previous = [*before, *words[:lead]][-2:]
        if self._is_noun(after[:1]):
            return UNCLEAR if after[0] in self._known or self._is_sure_place(kind, previous, after[0]) else NONE
        if kind == "time" and any(map(_compiled(cues.weak_introducers).fullmatch, previous[-1:])):
            return NONE if kind in place.owners.values() else UNCLEAR
        following = [word for word in after[:1] if word not in self._function_words]
        if kind not in cues.introducers or self._is_introduced(kind, previous, following, place):
            return WHOLE
        return UNCLEAR if lead and kind == "date" else NONE

    def _is_sure_place(self, kind: str, previous: list[str], following: str) -> bool:
        """The first of the introducers makes a time likely, unless a plural follows: "at seven John comes"."""
        first = self._cues.introducers.get(kind, "").partition("|")[0]
        return kind == "time" and previous[-1:] == [first] and not following.endswith("s")

    def _is_introduced(self, kind: str, previous: list[str], following: list[str], place: Place) -> bool:
        nearest = (
            previous if kind == "date" and previous[-1:] and previous[-1] in self._function_words else previous[-1:]
        )
        if any(map(_compiled(self._cues.introducers[kind]).fullmatch, nearest + following)):
            return True
        if any(word in self._known and word not in self._function_words for word in previous):
            return True
        if any(place.owners.get(at) in _TEMPORAL for at in range(place.start - 3, place.end + 3)):
            return True
        others = (
            *place.tokens[max(0, place.start - _REACH) : place.start],
            *place.tokens[place.end : place.end + _REACH],
        )
        return all(word in self._function_words for token in others for word in self._words_of(token))

    def _is_noun(self, words: Sequence[str]) -> bool:
        return any(
            word.isalpha() and word not in self._function_words and not _compiled(self._cues.followers).fullmatch(word)
            for word in words
        )

    def _words(self, places: Iterable[int], place: Place) -> list[str]:
        """The words outwards from the phrase, as far as punctuation or another concept."""
        words: list[str] = []
        for at, _ in zip(places, range(_REACH)):
            is_left = at < place.start
            earlier = place.tokens[at if is_left else at - 1]
            if earlier.endswith(_STOPS) and earlier.count(".") < 2:  # "p.m." ends no sentence
                break
            if at in place.owners and not self._continues(place.tokens[at], place.owners[at]):
                break
            if not any(map(str.isalnum, place.tokens[at])) and not self._words_of(place.tokens[at]):
                break
            words += self._words_of(place.tokens[at])[:: -1 if is_left else 1]
        return words

    def _continues(self, token: str, owner: str) -> bool:
        """A scale word that another number took is still left over from this one."""
        return owner in ("cardinal", "decimal") and token.isalpha()

    def _token_words(self, token: str) -> list[str]:
        return [FIGURE] if _NUMERAL.fullmatch(token) else matching_words([token], self._language)


_compiled = functools.cache(re.compile)
