"""Ceilings on a value's confidence, where the words beside its phrase show that it is partial or something else."""

import functools
import re
from collections.abc import Container, Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from slufst.languages.normalise import DATE_SLASH, NUMERAL_BREAK, matching_words
from slufst.languages.value_cues import FIGURE, ValueCues
from slufst.languages.word_classes import word_classes
from slufst.values.phrase_facts import PhraseFacts, number_words

# Ceilings for no value, a part of one, an ambiguous one and a whole one. The usual threshold is a half.
NONE, PARTIAL, UNCLEAR, WHOLE = 0.0, 0.3, 0.45, 1.0

_REACH = 4  # tokens on either side
_STOPS = tuple(".,;:!?")
_GLUED = re.compile(r"[^\W\d][0-9$+]|[0-9][^\W\d]")
_NUMERAL = re.compile(r"\W*[0-9][0-9.,]*\W*")
_GROUPED = re.compile(r"\W?[0-9]{1,3} [0-9]{3}\W*")  # thousands may be set off by a space
_MAY_BE_ONE_NUMBER = re.compile(r"[0-9]+,[0-9]\W*|.*[^\W\d] \w.*|.*\w [^\W\d].*")
_NUMBERS, _TEMPORAL = ("cardinal", "decimal"), ("date", "time", "period")

_KEPT = 4096  # the readings of one utterance ask about the same tokens and contexts

_compiled = functools.cache(re.compile)


class Place(NamedTuple):
    """Where a phrase stands among `tokens`.

    `owners` has, for each token of another concept, its built-in or else "". `repeats` are those of the same concept.
    """

    tokens: Sequence[str]
    start: int
    end: int
    owners: dict[int, str]
    repeats: set[int]


class Neighbours:
    """Judges phrases in one language. `known` are the words that the model has learned outside its concepts."""

    def __init__(self, cues: ValueCues, language: str, known: Container[str]) -> None:
        self._cues, self._language, self._known = cues, language, known
        self._function_words = word_classes(language).function_words
        self._token_words = functools.lru_cache(_KEPT)(self._words_of_token)

    def ceiling(self, facts: PhraseFacts, place: Place, is_expected: bool) -> float:
        """The most confidence that the value may have; NONE if the phrase is something else."""
        kind = facts.kinds[-1]
        ceiling = UNCLEAR if kind in _NUMBERS and _may_join_repeat(place) else WHOLE
        if place.start in place.owners or place.end - 1 in place.owners:  # two values share a token: "May 3-6"
            return ceiling
        before = [*self._words(range(place.start - 1, -1, -1), place)[::-1], *facts.before]
        after = [*facts.after, *self._words(range(place.end, len(place.tokens)), place)]
        if _matches(self._cues.false.get(kind), ["|".join(map(" ".join, (before[-1:], facts.words, after[:1])))]):
            return NONE
        if place.start == 1 and place.tokens[0] in ("-", "−") and kind in (*_NUMBERS, "money"):
            ceiling = UNCLEAR  # a sign, or the dash of a list
        if self.is_unclear(kind, place):
            ceiling = UNCLEAR
        ceiling = ceiling if is_expected else min(ceiling, self._bare_ceiling(facts, place, before, after))
        return PARTIAL if ceiling > PARTIAL and self._is_partial(facts, place, before, after) else ceiling

    def undoes_sign(self, token: str) -> bool:
        """Whether the word for "minus" is no sign after `token`."""
        return not token.endswith(_STOPS) and _matches(self._cues.false_sign, self._token_words(token)[-1:])

    def is_unasked_hour(self, facts: PhraseFacts, place: Place) -> bool:
        """Whether a lone number has nothing around it that makes it an hour rather than a count."""
        if facts.fields.keys() != {"hour"} or not number_words(self._language).issuperset(facts.words):
            return False
        before = self._words(range(place.start - 1, -1, -1), place)[:1]
        following = self._words(range(place.end, len(place.tokens)), place)[:1]
        after = [word for word in following if word not in self._function_words]
        if any(word in self._known and word not in self._function_words for word in before):
            return False
        marks = [word for word in before + after if not _matches(self._cues.answers, [word])]
        return "@date" not in marks and not _matches(self._cues.introducers.get("time"), marks)

    def is_count_after_at(self, facts: PhraseFacts, place: Place) -> bool:
        """Whether a number stands where an hour would, and counts nothing."""
        before = [*self._words(range(place.start - 1, -1, -1), place)[:1], *facts.before]
        after = [*facts.after, *self._words(range(place.end, len(place.tokens)), place)][:1]
        is_counting = self._is_noun(after) or after == ["@"]
        return _matches(self._cues.at, before[-1:]) and not is_counting

    def is_unclear(self, kind: str, place: Place) -> bool:
        if (cue := self._cues.unclear.get(kind)) is None:
            return False
        free = place._replace(owners={})
        before = self._words(range(place.start - 1, -1, -1), free)[::-1]
        own = [word for token in place.tokens[place.start : place.end] for word in self._token_words(token)]
        after = self._words(range(place.end, len(place.tokens)), free)
        return _is_found(cue, "|".join(map(" ".join, (before, own, after))))

    def _is_partial(self, facts: PhraseFacts, place: Place, before: list[str], after: list[str]) -> bool:
        """Each side is matched with the phrase's own nearest word, which a cue may look at."""
        cues, first, last = self._cues, facts.kinds[0], facts.kinds[-1]
        left, right = " ".join([*before, facts.words[0]]), " ".join([facts.words[-1], *after])
        is_explained = before and before[-1] in self._known and before[-1] not in self._function_words
        opener = before and not is_explained and cues.before.get(first)
        if opener and _is_found(rf"(?:^| )(?:{opener}) \S+$", left):
            return True
        if after and last in cues.after and _compiled(rf"\S+ (?:{cues.after[last]})(?: |$)").match(right):
            return True
        if after and last in cues.units and (unit := _compiled(rf"\S+ (?:{cues.units[last]})(?= |$)").match(right)):
            return unit[0].split()[-1] not in self._known
        if last == "money" and after[:1] == [FIGURE] and len(place.tokens[place.end - 1]) == 1:
            return True  # the sign may belong to the next amount
        if last in (*_NUMBERS, "money") and after[:1] == [FIGURE] and _GROUPED.fullmatch(_pair(place, place.end)):
            return True
        if len(facts.fields.get("year", "long")) <= 2 and self._is_noun(after[:1]):
            return True  # "May 3, 50 guests"
        outer = [[word for word in side if word != NUMERAL_BREAK][:1] for side in (facts.before[::-1], facts.after)]
        edges = zip(outer, (place.tokens[place.start], place.tokens[place.end - 1]))
        return last != "digits" and any(self._is_attached(word, token) for words, token in edges for word in words)

    def _is_attached(self, word: str, token: str) -> bool:
        """Whether a word that shares a token with the phrase is part of one numeral with it, or a suffix."""
        if word == DATE_SLASH or word in number_words(self._language):
            return True
        return word not in self._known and _GLUED.search(token) is not None

    def _bare_ceiling(self, facts: PhraseFacts, place: Place, before: list[str], after: list[str]) -> float:
        """A bare number is a time or a date only after a word that introduces one, and with no noun after it."""
        kind, cues, words = facts.kinds[-1], self._cues, facts.words
        lead = next((at for at, word in enumerate(words) if word not in self._function_words), 0)
        written = " ".join(place.tokens[place.start : place.end])
        is_marked = ":" in written[:-1] or {"day", "month"} <= facts.fields.keys() or "figures" in facts.fields
        if is_marked or not _matches(cues.bare.get(kind), [" ".join(words[lead:])]):
            return WHOLE
        if (facts.before or facts.after) and _GLUED.search(written):
            return NONE
        previous = [*before, *words[:lead]][-2:]
        if self._is_noun(after[:1]):
            may_be_subject = kind == "time" and _matches(cues.at, previous[-1:]) and not after[0].endswith("s")
            return UNCLEAR if may_be_subject or after[0] in self._known else NONE
        if kind == "time" and _matches(cues.weak_introducers, previous[-1:]):
            return NONE if kind in place.owners.values() else UNCLEAR
        if kind not in cues.introducers or self._is_introduced(kind, previous, after, place):
            return WHOLE
        return UNCLEAR if lead and kind == "date" else NONE

    def _is_introduced(self, kind: str, previous: list[str], following: list[str], place: Place) -> bool:
        """By a word of the language or the model, by a date or time nearby, or by being all that was said."""
        is_function = self._function_words.__contains__
        has_article = kind == "date" and any(map(is_function, previous[-1:]))
        nearest = previous if has_article else previous[-1:]
        nearest = nearest + [word for word in following if not is_function(word)][:1]
        if _matches(self._cues.introducers[kind], nearest):
            return True
        if any(word in self._known and not is_function(word) for word in previous):
            return True
        around = [at for at in range(place.start - _REACH, place.end + _REACH) if not place.start <= at < place.end]
        is_label = kind == "time" and self._is_noun(previous[-1:])  # "channel 4 at 9"
        if not is_label and any(place.owners.get(at) in _TEMPORAL for at in around[1:-1]):
            return True
        tokens = [place.tokens[at] for at in around if 0 <= at < len(place.tokens)]
        return all(map(is_function, matching_words(tokens, self._language)))

    def _is_noun(self, words: Sequence[str]) -> bool:
        content = [word for word in words if word.isalpha() and word not in self._function_words]
        return bool(content) and not _matches(self._cues.followers, content)

    def _words(self, places: Iterable[int], place: Place) -> list[str]:
        """The words outwards from the phrase, as far as punctuation, or another concept, which stands as "@money"."""
        words: list[str] = []
        for at in islice(places, _REACH):
            is_left, token = at < place.start, place.tokens[at]
            earlier, own = token if is_left else place.tokens[at - 1], self._token_words(token)
            ends_clause = earlier.endswith(_STOPS) and earlier.count(".") < 2  # which "p.m." does not
            is_taken = at in place.owners and not (at in place.repeats and place.owners[at] in _NUMBERS)
            if ends_clause or not (own or any(map(str.isalnum, token))):
                break
            if is_taken:
                return [*words, f"@{place.owners[at]}"]
            words += own[:: -1 if is_left else 1]
        return words

    def _words_of_token(self, token: str) -> list[str]:
        return [FIGURE] if _NUMERAL.fullmatch(token) else matching_words([token], self._language)


@functools.lru_cache(_KEPT)
def _is_found(pattern: str, text: str) -> bool:
    return _compiled(pattern).search(text) is not None


def _matches(pattern: str | None, texts: Iterable[str]) -> bool:
    return pattern is not None and any(map(_compiled(pattern).fullmatch, texts))


def _may_join_repeat(place: Place) -> bool:
    """Whether the phrase and the same concept beside it may be one number: "1,3", "three twenty"."""
    texts = [place.tokens[at] for at in (place.start, place.end - 1) if at in place.repeats]
    texts += [_pair(place, place.start)] if place.start - 1 in place.repeats else []
    texts += [_pair(place, place.end)] if place.end in place.repeats else []
    return any(_MAY_BE_ONE_NUMBER.fullmatch(text) or _GROUPED.fullmatch(text) for text in texts)


def _pair(place: Place, at: int) -> str:
    """The token `at` with the one before it."""
    return " ".join(place.tokens[at - 1 : at + 1])
