"""An utterance's words as the kernels read them: one row of numbers for each, worked out once for each token."""

import struct
from collections.abc import Sequence
from itertools import chain, filterfalse
from operator import itemgetter
from typing import NamedTuple, TypeAlias

import numpy as np

from slufst.arrays import Ints
from slufst.concepts.union import ConceptUnion
from slufst.corpus.normalise import NUMERAL_BREAK, ends_with_numeral, is_hesitation, opens_with_numeral, pieces
from slufst.jit import kernel
from slufst.ngram.classes import ClassNgram
from slufst.taggers.features import HASHES, hash_word

# A row opens with the word's hashes. A token that has no word, such as "," or "uh", still has one row.
LABEL, HMM_ROW, LM_ROW = range(HASHES, HASHES + 3)  # the word's number in the phrase classes, the HMM and the word LM
TOKEN_KEY, LENGTH, FLAGS = range(LM_ROW + 1, LM_ROW + 4)  # its token's hash, count of words, and flags
COLUMNS = FLAGS + 1
OPENS_NUMERAL, ENDS_NUMERAL, HESITATION = 1, 2, 4

BREAK_WORD = 1
MAX_TOKENS_KEPT = 1 << 14

_ROW = struct.Struct(f"{COLUMNS}q")
_INT64 = np.dtype(np.int64)


class Words(NamedTuple):
    """The `table` of some `tokens`. Its first two rows are epsilon and BREAK_WORD; each token's follow, in order.

    `known` holds the same rows in pieces, each with its words.
    """

    table: Ints
    tokens: Sequence[str]
    known: Sequence["_Token"]

    def spellings(self) -> list[str]:
        """The normalised word of each row."""
        return [*chain.from_iterable(map(_words_of, self.known))]


_Token: TypeAlias = tuple[bytes, Sequence[str]]  # its rows, and the word of each
_rows_of, _words_of = itemgetter(0), itemgetter(1)


class WordMemory(dict[str, _Token]):
    """The tokens that one model has lately read."""

    def __init__(self, language: str, concepts: ConceptUnion, hmm: ClassNgram, word_lm: ClassNgram) -> None:
        self._language, self._concepts, self._hmm, self._word_lm = language, concepts, hmm, word_lm
        self._opening = self._token(("", NUMERAL_BREAK), 0, 0, 0)

    def words(self, tokens: Sequence[str]) -> Words:
        known = [self._opening, *map(self.__getitem__, tokens)]
        rows = bytearray().join(map(_rows_of, known))
        return Words(np.ndarray((len(rows) // _ROW.size, COLUMNS), _INT64, rows), tokens, known)

    def __missing__(self, token: str) -> _Token:
        if len(self) >= MAX_TOKENS_KEPT:
            self.clear()
        spelling = pieces(token, self._language)
        words = [*filterfalse(is_hesitation, spelling)]
        flags = HESITATION * (len(words) < len(spelling))
        if not token.isalpha():
            flags |= OPENS_NUMERAL * opens_with_numeral(token) | ENDS_NUMERAL * ends_with_numeral(token)
        known = self[token] = self._token(words or ("",), hash(ascii(token)), len(words), flags)
        return known

    def _token(self, words: Sequence[str], key: int, length: int, flags: int) -> _Token:
        rows = []
        for word in words:
            numbers = self._concepts.label(word), self._hmm.row(word), self._word_lm.row(word)
            rows.append(_ROW.pack(*hash_word(word), *numbers, key, length, flags))
        return b"".join(rows), words


@kernel
def first_rows(table: Ints) -> Ints:
    """The row at which each token begins."""
    firsts, count, row = np.empty(len(table), np.int32), 0, BREAK_WORD + 1
    while row < len(table):
        firsts[count], count, row = row, count + 1, row + max(1, table[row, LENGTH])
    return firsts[:count]
