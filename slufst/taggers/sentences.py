"""Sentences as spelled words, which is how taggers are trained and how neural ones read."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from slufst._plumbing.arrays import Bytes, Ints


class Example(NamedTuple):
    """A training sentence. `intent` is an index, or -1. `matches` is as in Sentences, but leaves out what is known
    only from this sentence, so that a tagger learns how far matches can be trusted on new text."""

    words: tuple[str, ...]
    tags: tuple[int, ...]
    intent: int
    matches: Bytes


class Sentences(NamedTuple):
    """A batch of word strings, laid end to end. Sentence `i` is `words[offsets[i]:offsets[i + 1]]` and may be empty.

    `words` index `vocabulary`. `matches[position, phrase_class]` holds the bits for the phrases of that class (from a
    lexicon, a grammar or the training values) that cover the position.
    """

    vocabulary: Sequence[str]
    words: Ints
    offsets: Ints
    matches: Bytes

    @classmethod
    def of(cls, examples: Sequence[Example]) -> Sentences:
        labels: dict[str, int] = {}
        words = [labels.setdefault(word, len(labels)) for example in examples for word in example.words]
        offsets = np.cumsum([0, *(len(example.words) for example in examples)], dtype=np.int32)
        matches = np.concatenate([example.matches for example in examples])
        return cls(tuple(labels), np.array(words, np.int32), offsets, matches)
