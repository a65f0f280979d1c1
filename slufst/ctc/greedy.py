"""The words of the greedy transcript. Those that the lexical tree lacks join the search as they were spelled."""

import unicodedata
from collections.abc import Iterator, Mapping
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from slufst._plumbing.arrays import Ints, Records
from slufst.ctc.beam_search import UNKNOWN_SPAN
from slufst.ctc.lexical_tree import CLOSED, NO_WORD, OPEN, UNSPACED, folded_texts
from slufst.ctc.token_table import TokenTable
from slufst.languages.normalise import matching_words
from slufst.ngram.classes import ClassNgram

_OUTER_PUNCTUATION = ',;:!?¿¡"“”«»()。、，！？'
_INNER_PUNCTUATION = "'’-."


class Transcript(NamedTuple):
    """Words beyond those of the tree are numbered after them."""

    spellings: dict[int, str]  # by number, with the model's own case and accents
    spans: Records  # of the words that the tree cannot spell
    rows: list[int]  # their rows in the word LM, end to end


class _GreedyWord(NamedTuple):
    spelling: str
    word: int  # its number in the tree, if it is one word there
    rows: tuple[int, ...] | None  # its rows in the word LM, unless the tree can spell it
    is_unknown: bool = False


class Transcriber:
    """For one token table and the words of one tree, which `numbers` gives."""

    def __init__(self, table: TokenTable, numbers: Mapping[str, int], word_lm: ClassNgram, language: str) -> None:
        self._texts, self._word_count = table.texts, len(numbers)
        self._look_up = lru_cache(maxsize=4096)(partial(_look_up, numbers, word_lm, language))
        self._is_spoken, self._opens, self._closes = _token_kinds(table, language)

    def words(self, greedy: Ints) -> Transcript:
        """`greedy` is the best token of each frame."""
        spellings: dict[int, str] = {}
        unknown: dict[str, int] = {}
        spans, rows, tokens = [], list[int](), greedy.tolist()
        for text, began, last, count in self._split(tokens):
            spelling, word, own, is_unknown = self._look_up(text)
            if own is not None:
                word = unknown.setdefault(spelling.casefold(), self._word_count + len(unknown))
                opens, after = self._opens[tokens[began]], OPEN if self._closes[tokens[last]] else CLOSED
                size = count + (not opens)  # with its boundary, as the tree counts
                spans.append((began, last, word, len(rows), len(rows) + len(own), opens, after, size, is_unknown))
                rows += own
            spellings.setdefault(word, spelling)
        return Transcript(spellings, np.array(spans, UNKNOWN_SPAN), rows)

    def _split(self, greedy: list[int]) -> Iterator[tuple[str, int, int, int]]:
        """Each word, the frames in which its first and last spoken tokens begin, and the number of those tokens."""
        texts, is_spoken, opens, closes = self._texts, self._is_spoken, self._opens, self._closes
        text, began, last, count, previous = "", 0, 0, 0, -1
        for frame, token in enumerate(greedy):
            if token != previous and texts[token]:
                if count and (opens[token] or closes[greedy[last]]):
                    yield text, began, last, count
                    text, count = "", 0
                text += texts[token]
                if is_spoken[token]:
                    began, last, count = began if count else frame, frame, count + 1
            previous = token
        if count:
            yield text, began, last, count


@lru_cache(maxsize=16)
def _token_kinds(table: TokenTable, language: str) -> tuple[list[bool], list[bool], list[bool]]:
    """For each token: whether it is more than punctuation, whether it opens a word, and whether it closes one."""
    return (
        [bool(text.strip()) for text in folded_texts(table, language)],
        [text[:1] == " " or UNSPACED.match(text) is not None for text in table.texts],
        [UNSPACED.match(text[-1:]) is not None for text in table.texts],
    )


def _look_up(numbers: Mapping[str, int], word_lm: ClassNgram, language: str, text: str) -> _GreedyWord:
    spelling = "".join(text.split()).lstrip(_OUTER_PUNCTUATION).rstrip(_OUTER_PUNCTUATION + ".")
    if spelling in numbers:
        return _GreedyWord(spelling, numbers[spelling], None)
    words = matching_words([spelling], language)
    is_known = all(word in numbers for word in words)
    if words and is_known and not any(map(_is_figure_or_sign, spelling)):
        return _GreedyWord(spelling, numbers[words[0]] if len(words) == 1 else NO_WORD, None)
    return _GreedyWord(spelling, NO_WORD, tuple(map(word_lm.row, words)), not is_known)


def _is_figure_or_sign(character: str) -> bool:
    return unicodedata.category(character)[0] not in "LM" and character not in _INNER_PUNCTUATION
