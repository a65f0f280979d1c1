"""Puts back the figures that the normaliser spelled out, so that "AB41 6QG" can be compared character by character."""

import functools
from collections.abc import Sequence

from slufst.languages.normalise import NUMERAL_BREAK
from slufst.languages.spelling import spelling_of
from slufst.near.respelling import Phrase

_LONGEST_NUMBER = 7  # words below a thousand


@functools.cache
def number_words(language: str) -> frozenset[str]:
    """The words of which a phrase must have one for `with_figures` to change it."""
    thousand = spelling.scales[:1] if (spelling := spelling_of(language)) else ()
    return frozenset({NUMERAL_BREAK, *thousand, *(phrase[0] for phrase in _numbers(language))})


def with_figures(words: Sequence[str], language: str) -> list[str]:
    """`words` with each number in figures, an English ordinal with its suffix, and no marker."""
    spelling, numbers = spelling_of(language), _numbers(language)
    names = spelling.scales if spelling else ()
    scales = {name + plural: 3 * power for power, name in enumerate(names, 1) for plural in ("", "s")}
    thousand = " ".join(spelling.cardinal(1000)) if spelling else ""  # French has no word for the 1
    written: list[str] = []
    place = room = 0  # `room` is how many zeros of the last number a following one may fill
    while place < len(words):
        spans = (tuple(words[place:stop]) for stop in range(min(len(words), place + _LONGEST_NUMBER), place, -1))
        phrase = next((span for span in spans if span in numbers), (words[place],))
        text, place, zeros = numbers.get(phrase, phrase[0]), place + len(phrase), 0
        if text in scales and text == thousand:
            text, place = "1", place - 1
        if text.isdigit() and place < len(words) and words[place] in scales:
            zeros, place = scales[words[place]], place + 1
            text += "0" * zeros
        if text.isdigit() and len(text) <= room:
            written[-1] = written[-1][: -len(text)] + text
        elif text.isalnum():
            written.append(text)
        room = zeros
    return written


@functools.cache
def _numbers(language: str) -> dict[Phrase, str]:
    if (spelling := spelling_of(language)) is None:
        return {}
    numbers = {tuple(spelling.cardinal(number)): str(number) for number in range(1000)}
    for number in range(1, 100):
        *_, last = ordinal = spelling.ordinal(number)
        if last[-2:] in spelling.ordinal_suffixes.split("|"):
            numbers[tuple(ordinal)] = f"{number}{last[-2:]}"
    return numbers
