"""An utterance's words as the kernels read them: one row of numbers for each, worked out once for each token."""

import struct
from collections.abc import Sequence
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from slufst._plumbing.arrays import Ints
from slufst.concepts.union import ConceptUnion
from slufst.fst.automaton import UNKNOWN
from slufst.languages.normalise import NUMERAL_BREAK, ends_with_numeral, is_hesitation, opens_with_numeral, pieces
from slufst.near.respelling import RespelledToken
from slufst.ngram.classes import ClassNgram
from slufst.search.word_table import COLUMNS, COST_UNIT, ENDS_NUMERAL, HESITATION, OPENS_NUMERAL
from slufst.taggers.features import hash_word

MAX_TOKENS_KEPT = 1 << 14

_ROW = struct.Struct(f"{COLUMNS}q")
_INT64 = np.dtype(np.int64)


class Words(NamedTuple):
    """The `table` of some `tokens`. Its first two rows are epsilon and BREAK_WORD; each token's follow, in order.

    `known` has each token's rows and words. If `respelled`, the last tokens are RespelledTokens.
    """

    table: Ints
    tokens: Sequence[str]
    known: Sequence[_Token]
    respelled: bool = False

    def spellings(self) -> list[str]:
        """The normalised word of each row."""
        return [*chain.from_iterable(map(_words_of, self.known))]


type _Token = tuple[bytes, Sequence[str]]  # its rows, and the word of each
_rows_of, _words_of = itemgetter(0), itemgetter(1)


class WordCache(dict[str, _Token]):
    """The tokens that one model has lately read."""

    def __init__(self, language: str, concepts: ConceptUnion, hmm: ClassNgram, word_lm: ClassNgram) -> None:
        self._language, self._concepts, self._hmm, self._word_lm = language, concepts, hmm, word_lm
        self._opening = self._token(("", NUMERAL_BREAK), 0, 0, 0)

    def words(self, tokens: Sequence[str]) -> Words:
        known = [self._opening, *map(self.__getitem__, tokens)]
        return Words(_table(known), tokens, known)

    def respelled_words(self, tokens: Sequence[str]) -> Words:
        """The same for tokens of which some are respellings."""
        known = [self._opening]
        known += [self._respelled(token) if isinstance(token, RespelledToken) else self[token] for token in tokens]
        return Words(_table(known), tokens, known, True)

    def _respelled(self, token: RespelledToken) -> _Token:
        words, cost = token.respelling.words, round(token.respelling.cost / COST_UNIT)
        return self._token(words or ("",), hash(ascii(token)), len(words), 0, cost)

    def __missing__(self, token: str) -> _Token:
        if len(self) >= MAX_TOKENS_KEPT:
            self.clear()
        spelling = pieces(token, self._language)
        is_pause = token[1:].islower() and token.endswith((",", "...", "…"))  # "er," is not the ER
        words = [
            word
            for word in spelling
            if not is_hesitation(word, self._language) or (self._is_listed(word) and not is_pause)
        ]
        flags = HESITATION * (len(words) < len(spelling))
        if not token.isalpha():
            flags |= OPENS_NUMERAL * opens_with_numeral(token) | ENDS_NUMERAL * ends_with_numeral(token)
        known = self[token] = self._token(words or ("",), hash(ascii(token)), len(words), flags)
        return known

    def _is_listed(self, word: str) -> bool:
        return self._concepts.label(word) != UNKNOWN

    def _token(self, words: Sequence[str], key: int, length: int, flags: int, cost: int = 0) -> _Token:
        rows = []
        for word in words:
            numbers = self._concepts.label(word), self._hmm.row(word), self._word_lm.row(word)
            rows.append(_ROW.pack(*hash_word(word), *numbers, key, length, flags, cost))
        return b"".join(rows), words


def _table(known: Sequence[_Token]) -> Ints:
    rows = bytearray().join(map(_rows_of, known))
    return np.ndarray((len(rows) // _ROW.size, COLUMNS), _INT64, rows)
