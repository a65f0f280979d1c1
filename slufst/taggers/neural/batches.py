"""Sentences as the padded arrays that a network reads."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from slufst._plumbing.arrays import Bools, Bytes, Ints
from slufst.taggers.sentences import Sentences

UNKNOWN = 0
CHARACTER_CODES = 512
SPELLING_WIDTH = 14
# Attention is quadratic in the length of a sentence, so a longer one is read in windows.
WINDOW_WORDS = 200
MAX_BATCH_WORDS = 4096


class PaddedBatch(NamedTuple):
    """Rows of words, padded on the right; `present` marks the real ones.

    `positions` says where in the EncodedText each word came from. `forms` index `spellings`, which has one row for each
    distinct word. `tags` are known in training only.
    """

    positions: Ints
    present: Bools
    words: Ints
    forms: Ints
    spellings: Ints
    matches: Bytes
    tags: Ints | None = None


def number_words(vocabulary: Sequence[str]) -> dict[str, int]:
    return {word: number for number, word in enumerate(vocabulary, UNKNOWN + 1)}


class EncodedText:
    """Sentences coded for one vocabulary. Any runs of their positions make a batch."""

    def __init__(self, sentences: Sentences, word_ids: Mapping[str, int]) -> None:
        self.sentences, self.word_ids = sentences, word_ids
        self.forms, distinct = _number(sentences.words)
        words = [sentences.vocabulary[word] for word in distinct]
        self.words = np.array([word_ids.get(word, UNKNOWN) for word in words], np.int64)[self.forms]
        self.spellings = _spell(words)

    def batch(self, rows: Sequence[Ints]) -> PaddedBatch:
        lengths = np.array([len(row) for row in rows])
        present = np.arange(lengths.max()) < lengths[:, None]
        positions = np.full(present.shape, rows[0][0], np.int64)
        positions[present] = np.concatenate(rows)
        forms, distinct = _number(self.forms[positions])
        matches = self.sentences.matches[positions]
        return PaddedBatch(positions, present, self.words[positions], forms, self.spellings[distinct], matches)


class Window(NamedTuple):
    """The `positions` to read together in order to tag `positions[kept]`; the rest is context."""

    sentence: int
    positions: Ints
    kept: slice


def windows(offsets: Ints, margin: int) -> Iterator[Window]:
    """Cover every word once. A sentence of up to WINDOW_WORDS words is one window, and an empty one is none."""
    for sentence, (start, end) in enumerate(zip(offsets[:-1].tolist(), offsets[1:].tolist())):
        for first in range(start, end, WINDOW_WORDS):
            last, left = min(first + WINDOW_WORDS, end), max(first - margin, start)
            yield Window(sentence, np.arange(left, min(last + margin, end)), slice(first - left, last - left))


def group_by_length(lengths: Sequence[int], max_rows: int = MAX_BATCH_WORDS) -> list[list[int]]:
    """Indices of rows in batches of like length, so that little is padding. Ties keep their order."""
    groups: list[list[int]] = []
    for row in sorted(range(len(lengths)), key=lengths.__getitem__):
        if not groups or len(groups[-1]) >= min(max_rows, MAX_BATCH_WORDS // lengths[row]):
            groups.append([])
        groups[-1].append(row)
    return groups


def _number(items: Ints) -> tuple[Ints, Ints]:
    distinct, numbers = np.unique(items, return_inverse=True)
    return numbers.reshape(items.shape), distinct


def _spell(words: Sequence[str]) -> Ints:
    """Character codes between spaces. A long word keeps its two ends; code points fold, so no script needs a table."""
    half = SPELLING_WIDTH // 2 - 1
    clipped = [f" {word if len(word) <= 2 * half else word[:half] + word[-half:]} " for word in words]
    points = np.array(clipped, f"U{SPELLING_WIDTH}").view(np.int32).reshape(len(words), SPELLING_WIDTH)
    return points.astype(np.int64) % CHARACTER_CODES
