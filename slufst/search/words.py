"""An utterance's words as the kernels read them: one row of numbers for each, worked out once for each token."""

import functools
import struct
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from slufst.arrays import Ints
from slufst.concepts.union import ConceptUnion
from slufst.corpus.normalise import NUMERAL_BREAK, ends_with_numeral, is_hesitation, opens_with_numeral, pieces
from slufst.jit import kernel
from slufst.ngram.classes import ClassNgram
from slufst.taggers.features import HASHES, hash_word

# A row opens with the word's hashes. Then come its numbers in the phrase classes, the HMM and the word LM; and of its
# token a hash, the number of words, and flags. A token that has no word, such as "," or "uh", still has one row.
LABEL, HMM_ROW, LM_ROW, TOKEN_KEY, LENGTH, FLAGS, COLUMNS = range(HASHES, HASHES + 7)
OPENS_NUMERAL, ENDS_NUMERAL, HESITATION = 1, 2, 4

BREAK_WORD = 1
MAX_TOKENS_KEPT = 1 << 14

_FIRST_WORDS = ("", NUMERAL_BREAK)
_ROW = struct.Struct(f"{COLUMNS}q")
_INT64 = np.dtype(np.int64)


class Words(NamedTuple):
    """The `table` of some `tokens`. Its first two rows are epsilon and BREAK_WORD; each token's follow, in order."""

    table: Ints
    tokens: Sequence[str]
    language: str

    def spellings(self) -> list[str]:
        """The normalised word of each row."""
        return [*_FIRST_WORDS, *chain.from_iterable([_spell(token, self.language)[0] for token in self.tokens])]


class Speller(dict[str, bytes]):
    """The rows of the tokens that one model has lately read."""

    def __init__(self, language: str, concepts: ConceptUnion, hmm: ClassNgram, word_lm: ClassNgram) -> None:
        self._language, self._concepts, self._hmm, self._word_lm = language, concepts, hmm, word_lm
        self._first_rows = b"".join([self._row(word, 0, 0, 0) for word in _FIRST_WORDS])

    def words(self, tokens: Sequence[str]) -> Words:
        rows = self._first_rows + b"".join(map(self.__getitem__, tokens))
        return Words(np.ndarray((len(rows) // _ROW.size, COLUMNS), _INT64, bytearray(rows)), tokens, self._language)

    def __missing__(self, token: str) -> bytes:
        if len(self) >= MAX_TOKENS_KEPT:
            self.clear()
        words, length, flags = _spell(token, self._language)
        rows = self[token] = b"".join([self._row(word, hash(token), length, flags) for word in words])
        return rows

    def _row(self, word: str, key: int, length: int, flags: int) -> bytes:
        numbers = self._concepts.label(word), self._hmm.row(word), self._word_lm.row(word)
        return _ROW.pack(*hash_word(word), *numbers, key, length, flags)


@functools.lru_cache(maxsize=MAX_TOKENS_KEPT)
def _spell(token: str, language: str) -> tuple[tuple[str, ...], int, int]:
    """The word of each of a token's rows, how many words it has, and its flags."""
    spelling = pieces(token, language)
    words = tuple([word for word in spelling if not is_hesitation(word)])
    flags = HESITATION * (words != spelling)
    if not token.isalpha():
        flags |= OPENS_NUMERAL * opens_with_numeral(token) | ENDS_NUMERAL * ends_with_numeral(token)
    return words or ("",), len(words), flags


@kernel
def first_rows(table: Ints) -> Ints:
    """The row at which each token begins."""
    firsts, count, row = np.empty(len(table), np.int32), 0, BREAK_WORD + 1
    while row < len(table):
        firsts[count], count, row = row, count + 1, row + max(1, table[row, LENGTH])
    return firsts[:count]
