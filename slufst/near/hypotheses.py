"""Token strings as the edit search reads them: each token with all the characters that it may stand for."""

import functools
import struct
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from slufst._plumbing.arrays import Ints
from slufst.languages.normalise import is_hesitation, pieces
from slufst.languages.word_classes import word_classes
from slufst.lattice.lattice import Lattice
from slufst.near.characters import MAX_TOKENS_KEPT, Characters, SpelledSpan, character_reader, written
from slufst.near.edit_costs import ALPHABET, ORDINARY, OTHER, SPELLED, SPOKEN, in_units
from slufst.near.edit_search import (
    CHARACTER,
    COLUMNS,
    HYPOTHESIS_END,
    MAX_CHARACTERS,
    MAX_TOKENS,
    SKIP,
    SOUND,
    TOKEN_END,
)
from slufst.near.sounds import sound_key
from slufst.search.graph import ARC
from slufst.search.strings import cheapest

# Negative natural logs, chosen on the EVI development calls.
# For each character of a token that neither the entry nor the model's own words explain, by whether it is spelled;
# and at most for a token. Adding the token to the entry must cost more.
OUTSIDE_COSTS, MOST_OUTSIDE_COST = {False: 2.7, True: 4.2}, 9.0
SKIP_COST = 13.0  # a word in the middle of an entry
SKIP_FUNCTION_WORD_COST = 6.0
SKIP_ASIDE_COST = 1.0  # "space", "surname"
INITIAL_COST = 7.0  # a word that stands for its first letter
SHORT_WORD_COST = 1.0  # a word of two letters that stands for those, although the model knows it
LONGEST_SPELLED_RUN = 2

WINDOW, WINDOW_STEP = MAX_TOKENS, MAX_TOKENS * 3 // 4

_ROW = struct.Struct(f"{COLUMNS}i")
_INT32 = np.dtype(np.int32)
_HYPOTHESIS_END = _ROW.pack(HYPOTHESIS_END, 0, 0, 0, 0, 0)


class TokenPath(NamedTuple):
    """The arcs with a token along one path of a lattice, their tokens, and how far that path is behind the best."""

    arcs: Sequence[int]
    tokens: Sequence[str]
    cost: float


def best_token_paths(lattice: Lattice, count: int) -> list[list[TokenPath]]:
    """The `count` best token strings as one list; or if they are too long for that, windows on the best one."""
    paths: Sequence[Sequence[int]]
    if len(lattice.target) == lattice.target.item(-1):  # a single path
        paths, costs = [range(len(lattice.target))], [0.0]
    elif count == 1:
        paths, costs = [lattice.best_arcs().tolist()], [0.0]
    else:
        graph = np.zeros(len(lattice.target), ARC)
        graph["source"], graph["target"], graph["cost"] = lattice.source, lattice.target, lattice.cost
        found = cheapest(graph, lattice.label.copy(), count)
        arcs, costs = found.arcs.tolist(), found.costs.tolist()
        paths = [arcs[start:stop] for start, stop in pairwise(found.offsets.tolist())]
    labels, tokens, least, hypotheses = lattice.label.tolist(), lattice.words, min(costs), []
    for cost, path in sorted(zip(costs, paths), key=itemgetter(0)):
        spoken = [arc for arc in path if labels[arc]]
        hypotheses.append(TokenPath(spoken, [tokens[labels[arc]] for arc in spoken], cost - least))
    if all(len(each.arcs) <= WINDOW for each in hypotheses):
        return [hypotheses]
    best = hypotheses[0]
    starts = range(0, max(1, len(best.arcs) - WINDOW + WINDOW_STEP), WINDOW_STEP)
    return [[TokenPath(best.arcs[at : at + WINDOW], best.tokens[at : at + WINDOW], 0.0)] for at in starts]


class HypothesisEncoder(dict[str, bytes]):
    """Keeps the rows of the latest tokens. `is_ordinary` says if the model knows a word apart from its lists."""

    def __init__(self, language: str, is_ordinary: Callable[[str], bool]) -> None:
        self._language, self._is_ordinary = language, is_ordinary
        reader = self._reader = character_reader(language)
        self._function_words = word_classes(language).function_words
        self._is_letter = functools.lru_cache(MAX_TOKENS_KEPT)(self._names_letter)
        self._asides = f"{reader.codes.separators}|{reader.codes.asides}".split("|") if reader else []

    def spans(self, lattice: Lattice, paths: Iterable[TokenPath], is_expected: bool) -> dict[int, list[SpelledSpan]]:
        """The spellings of several tokens, by their last arc. They are sought only where someone seems to spell."""
        ending: dict[int, list[SpelledSpan]] = {}
        if self._reader and (is_expected or any(any(map(self._is_letter, each.tokens)) for each in paths)):
            for span in self._reader.spans(lattice):
                ending.setdefault(span.arcs[-1], []).append(span)
        return ending

    def rows(self, hypotheses: Sequence[TokenPath], ending: Mapping[int, list[SpelledSpan]]) -> Ints:
        """`ending` is from `spans`."""
        parts: list[bytes] = []
        for arcs, tokens, _ in hypotheses:
            own = [*map(self.__getitem__, tokens)]
            for place, arc in enumerate(arcs if ending else ()):
                for own_arcs, characters in ending.get(arc, ()):
                    if tuple(arcs[max(0, place + 1 - len(own_arcs)) : place + 1]) == own_arcs:
                        own[place] = _reading(characters.text, SPELLED, characters.cost, len(own_arcs)) + own[place]
            parts += (*own, _HYPOTHESIS_END)
        rows = bytearray().join(parts)
        return np.ndarray((len(rows) // _ROW.size, COLUMNS), _INT32, rows)

    def __missing__(self, token: str) -> bytes:
        if len(self) >= MAX_TOKENS_KEPT:
            self.clear()
        text, words = written(token)[:MAX_CHARACTERS], pieces(token, self._language)
        spelled = self._spelled(token, words)
        is_ordinary = len(text) > 1 and text.isalpha() and all(map(self._is_ordinary, words))
        is_filler = all(is_hesitation(word, self._language) for word in words)
        rows = [_reading(each.text, SPELLED, each.cost) for each in spelled if each.text != text]
        if len(words) > 1 and words[0].endswith("'"):  # an elided word, which is no part of most entries
            rows += self._as_word("".join(words[1:]), False)
        if is_run := len(text) <= LONGEST_SPELLED_RUN or not text.isalpha():
            rows.insert(0, _reading(text, SPELLED, SHORT_WORD_COST * (is_ordinary and token.islower())))
        else:
            rows += self._as_word(text, is_ordinary)
            rows.append(b"" if spelled else _reading(text[0], SPELLED, INITIAL_COST))
        skip = SKIP_FUNCTION_WORD_COST if self._function_words.issuperset(words) and len(text) > 1 else SKIP_COST
        skip = 0.0 if is_filler else SKIP_ASIDE_COST if text in self._asides else skip
        is_name = any(each.kind in ("name", "number") for each in spelled)
        length = 0 if is_filler else 1 if is_name else 0 if is_ordinary else len(text)
        rows.append(_ROW.pack(SKIP, 0, 0, 1, in_units(skip), 1))
        outside = min(OUTSIDE_COSTS[is_run or is_name] * length, MOST_OUTSIDE_COST)
        rows.append(_ROW.pack(TOKEN_END, 0, 0, 0, in_units(outside), 0))
        found = self[token] = b"".join(rows)
        return found

    def _names_letter(self, token: str) -> bool:
        text = written(token)
        if len(text) > LONGEST_SPELLED_RUN:
            return self._reader is not None and text in self._reader.codes.alphabet_words
        return text.isalpha() and text not in self._function_words and not (len(text) > 1 and self._is_ordinary(text))

    def _as_word(self, text: str, is_ordinary: bool) -> list[bytes]:
        if is_ordinary:
            return [_reading(text, ORDINARY)]
        key = sound_key(text, self._language)
        return [_reading(text, SPOKEN), _ROW.pack(SOUND, key, SPOKEN, 1, 0, 1) * bool(key)]

    def _spelled(self, token: str, words: Sequence[str]) -> Sequence[Characters]:
        """The characters that a token names. Those of "delta-tango" come from its parts."""
        if self._reader is None:
            return ()
        if (whole := self._reader.of_token(token)) or len(words) < 2:
            return whole
        parts = [self._reader.codes.characters.get(word, "") for word in words]
        return [Characters("".join(parts), 0.0, "name")] if all(parts) else ()


def _reading(text: str, manner: int, cost: float = 0.0, tokens: int = 1) -> bytes:
    rows = []
    for place, character in enumerate(text):
        symbol = ALPHABET.index(character) if character in ALPHABET else ord(character) + OTHER
        opens, closes = place == 0, place == len(text) - 1
        rows.append(_ROW.pack(CHARACTER, symbol, manner, tokens * opens, in_units(cost) * opens, closes))
    return b"".join(rows)
