"""Ceilings on a code's confidence. Letters are misheard, and many words sound like them: "see you"."""

import re
from collections.abc import Container

from slufst.languages.codes import Codes
from slufst.languages.normalise import matching_words
from slufst.languages.word_classes import word_classes
from slufst.values.neighbours import NONE, UNCLEAR, WHOLE, Place
from slufst.values.phrase_facts import number_words

_FEWEST_DIGITS = 3  # that make a code with no help from a letter
_LONGEST_ACRONYM = 3
# The chance that a recogniser wrote a letter that was said by its bare name, fitted on the EVI development postcodes.
# One from a spelling alphabet is nearly always right.
_LETTER_IS_RIGHT = 0.965
_AMOUNT_OR_RANK = re.compile(r"[$€£¥][0-9.,]+|[0-9.,]+[$€£%]|[0-9]{1,2}(?:st|nd|rd|th|er|ème|am|pm|[:h][0-5][0-9])\W*")
_YEAR = re.compile("(?:19|20)[0-9]{2}")


def _examples(words: list[str], value: str) -> int:
    """How many of `words` stand for a letter, as "bravo" does."""
    return sum(len(word) > _LONGEST_ACRONYM and word.isalpha() and word.upper() not in value for word in words)


class CodeWords:
    """Judges the codes that were spotted in one language. `known` are the words that the model has outside concepts."""

    def __init__(self, codes: Codes, language: str, known: Container[str]) -> None:
        self._language, self._known = language, known
        self._function_words = word_classes(language).function_words
        phrases = "|".join([*codes.sound_alikes.values(), *codes.mishearings.values()])
        everyday = {word for word in re.split("[| ]", phrases) if word not in codes.characters}
        self._everyday = everyday | self._function_words | {*codes.one_letter_words.split("|")}

    def mishearing_ceiling(self, value: str, place: Place) -> float:
        """The most confidence that any code may have, since nothing shows that S was written for F."""
        words = " ".join(place.tokens[place.start : place.end]).split()
        return _LETTER_IS_RIGHT ** max(0, sum(map(str.isupper, value)) - _examples(words, value))

    def everyday_ceiling(self, value: str, place: Place) -> float:
        """The most confidence for an open code; NONE if nothing in it is more than a word or a small number."""
        before, own, after = (
            " ".join(tokens).split()
            for tokens in (
                place.tokens[: place.start],
                place.tokens[place.start : place.end],
                place.tokens[place.end :],
            )
        )
        words = matching_words(before[-3:], self._language)
        if any(word in self._known and word not in self._function_words for word in words):
            return WHOLE
        if len(own) == 1 and _AMOUNT_OR_RANK.fullmatch(own[0]):
            return NONE
        digits, everyday = sum(map(str.isdigit, value)), [*map(self._is_everyday, own)]
        if all(is_word or self._is_number(token) for is_word, token in zip(everyday, own)):
            if len(own) == 1 and _YEAR.fullmatch(value) and before:
                return UNCLEAR
            if digits >= _FEWEST_DIGITS or not (any(everyday) or before or after):
                return WHOLE
            return NONE if any(everyday) else UNCLEAR
        if (everyday[-1] and after) or self._has_word_before_run(own, everyday, bool(before)):
            return UNCLEAR
        may_be_words = not (digits or _examples(own, value)) and (any(everyday) or len(value) <= _LONGEST_ACRONYM)
        is_in_sentence = not all(map(self._is_everyday, before + after)) or (everyday[0] and len(before) > 1)
        return UNCLEAR if may_be_words and is_in_sentence else WHOLE

    def _has_word_before_run(self, own: list[str], everyday: list[bool], is_in_sentence: bool) -> bool:
        """As in "AB12 or AB13" and "I have a 4K TV": the recogniser would have written a letter into the run."""
        starts = (at for at, run in enumerate(own[1:]) if everyday[at] and len(run) > 1 and run.isupper())
        return any(len(own[at]) > 1 or (at == 0 and is_in_sentence) for at in starts)

    def _is_everyday(self, token: str) -> bool:
        is_spelled = token.isupper() and len(token) > 1
        return not is_spelled and self._everyday.issuperset(matching_words([token], self._language))

    def _is_number(self, token: str) -> bool:
        return number_words(self._language).issuperset(matching_words([token], self._language))
