"""What the built-ins in a concept's grammar made of one phrase, and whether its tokens bear that reading out."""

import functools
import itertools
import math
import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from slufst.languages.normalise import CLOCK_COLON, DASH, DATE_SLASH, NUMERAL_BREAK, matching_words, word_categories
from slufst.languages.spelling import spelling_of
from slufst.result import Concept
from slufst.values.canonical import FORMS, fields_of
from slufst.values.render import Candidate, render
from slufst.values.symbols import fragment, opening
from slufst.values.transducer import Paths
from slufst.values.values import Values

_KINDS = {opening(name): name for name in FORMS}
_WITH_FIELDS = ("money", "date", "period", "time", "duration")
_MOST_CUTS = 12  # words of a first or last token that may lie outside a phrase
_LONGEST_CUT = 60  # in words; a longer phrase is a run of figures
_PRICE = re.compile(r"[$€£¥](?:[0-9]|$)")
_APART = re.compile(r"[0-9] ?[-–—] ?[0-9]|[$€£][0-9.,]+ [0-9]+$")  # two numbers: "7-8 pm", "$10-20", "$5 10"
_FIGURES = re.compile("[0-9]")


class PhraseFacts(NamedTuple):
    """`kinds` are the built-ins on the best path, and `fields` what they wrote.

    `before` and `after` are the words of the first and last token that lie outside the phrase.
    """

    kinds: tuple[str, ...]
    fields: dict[str, str]
    words: tuple[str, ...]
    before: tuple[str, ...]
    after: tuple[str, ...]
    paths: Paths
    is_implausible: bool

    def read_with(self, now: datetime, name: str, value: object) -> Candidate | None:
        """The best value if the last built-in had written one more field."""
        mark, extra = opening(self.kinds[-1]), (fragment(f"{value}:{name} "),)
        paths = {
            path[: path.index(mark) + 1] + extra + path[path.index(mark) + 1 :]: cost
            for path, cost in self.paths.items()
            if mark in path
        }
        return min(render(paths, now), key=lambda candidate: candidate.cost, default=None)

    def share_of(self, value: str, now: datetime) -> float:
        """The probability of `value` among those of the phrase."""
        weights: dict[str, float] = {}
        for candidate in render(self.paths, now):
            weights[candidate.text] = max(math.exp(-candidate.cost), weights.get(candidate.text, 0.0))
        return weights[value] / sum(weights.values()) if weights.get(value) else 1.0


def facts_of(
    values: Values, concept: Concept, tokens: Sequence[str], language: str, now: datetime
) -> PhraseFacts | None:
    """The facts of the phrase in `tokens` that gave the concept its value; None if no built-in read one."""
    words = matching_words(tokens, language)
    impossible = None
    for first, stop in _cuts(words, tokens, language):
        paths = values.paths(concept.name, words[first:stop])
        kinds, fields = _written(paths)
        if kinds:
            own, before, after = (*words[first:stop],), (*words[:first],), (*words[stop:],)
            odd = is_implausible(values, concept.name, own, tokens, language)
            facts = PhraseFacts(kinds, fields, own, before, after, paths, odd)
            if concept.source != "words" and not (before or after or DASH.search(tokens[0] + tokens[-1])):
                return facts  # no other phrase has these tokens
            texts = [candidate.text for candidate in render(paths, now)]
            if concept.value in texts:
                return facts
            impossible = impossible or (None if texts else facts)
    return impossible


def is_implausible(values: Values, concept: str, words: Sequence[str], tokens: Sequence[str], language: str) -> bool:
    """Whether the way that the tokens are written speaks against a built-in that reads their `words`."""
    if words[-1] not in ("m", "b") and not any(map(_FIGURES.search, tokens)) and not any(map(_PRICE.match, tokens)):
        return False
    paths = values.paths(concept, words)
    kinds, fields = _written(paths)
    if not kinds or "digits" in kinds:
        return False
    if "figures" in fields:
        return not render(paths, datetime.max)
    if kinds[-1] == "decimal" and words[-1] in ("m", "b"):  # more often metres, or a seat
        return "M" not in tokens[-1] if words[-1] == "m" else "." not in tokens[-1].rstrip(".")
    is_joined = "cents" in fields or (kinds == ("time",) and NUMERAL_BREAK in words[1:])
    if is_joined and _APART.search(" ".join(tokens)):
        return True
    numbers = number_words(language)
    is_count = any(one.lower() in numbers and _PRICE.match(other) for one, other in itertools.pairwise(tokens))
    has_figures = any(map(_FIGURES.search, tokens[:-1]))
    return (is_count and not (has_figures and len(tokens[-1]) == 1)) or _splits_numeral(words, tokens, language)


@functools.cache
def number_words(language: str) -> frozenset[str]:
    return frozenset(word for word, kind in word_categories(language).items() if kind in ("number", "ordinal"))


def _splits_numeral(words: Sequence[str], tokens: Sequence[str], language: str) -> bool:
    """Whether the phrase begins or ends between two words that spell one run of figures."""
    spoken, spelling = matching_words(tokens, language), spelling_of(language)
    numbers = number_words(language) | {CLOCK_COLON, spelling.point if spelling else ""}
    own = [*words[words[0] == NUMERAL_BREAK :]]
    for first in range(min(_MOST_CUTS, len(spoken) - len(own)) + 1):
        if spoken[first : first + len(own)] == own:
            edges = [(first, tokens[0]), (first + len(own), tokens[-1])]
            inner = [spoken[at - 1 : at + 1] for at, token in edges if 0 < at < len(spoken) and _FIGURES.search(token)]
            if not any(numbers.issuperset(pair) for pair in inner):
                return False
    return True


def _cuts(words: Sequence[str], tokens: Sequence[str], language: str) -> Iterator[tuple[int, int]]:
    """The spans of `words` that touch the first and the last token, longest first."""
    yield 0, len(words)
    if len(words) > _LONGEST_CUT:
        return
    head, tail = (range(min(_MOST_CUTS, len(matching_words([token], language)))) for token in (tokens[0], tokens[-1]))
    for first, dropped in sorted(itertools.product(head, tail), key=sum)[1:]:
        if first < len(words) - dropped and words[first] not in (NUMERAL_BREAK, DATE_SLASH):
            yield first, len(words) - dropped


def _written(paths: Paths) -> tuple[tuple[str, ...], dict[str, str]]:
    best = min(paths, key=paths.__getitem__, default=())
    kinds = tuple(_KINDS[symbol] for symbol in best if symbol in _KINDS)
    if len(kinds) != 1 or kinds[0] not in _WITH_FIELDS:
        return kinds, {}
    inside = itertools.takewhile(lambda symbol: symbol[0] == "+", best[best.index(opening(kinds[0])) + 1 :])
    return kinds, fields_of("".join(symbol[1:] for symbol in inside))
