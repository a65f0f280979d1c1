"""What the linear models see of a sentence, as 64-bit hashes. Changing any of this changes what saved weights mean."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from slufst._plumbing.arrays import Bytes, Ints
from slufst._plumbing.hashing import mix, text_key
from slufst._plumbing.jit import kernel, lean_kernel
from slufst.concepts.union import BEGINS
from slufst.result import Concept
from slufst.search.word_table import HASHES, WORD, Features

_STEM, _PREFIX, _SUFFIX, _ENDING = range(WORD + 1, HASHES)
_LEFT_REACH, _RIGHT_REACH = 8, 5
NO_CONTEXT = np.zeros((1, 0), np.int64)


class Text(NamedTuple):
    """Sentences ready for a kernel. `words` index `hashes`, whose rows open with those of `hash_word`.

    `contexts` has a zero-padded row of keys for each sentence, or one for all.
    """

    hashes: Ints
    words: Ints
    offsets: Ints
    matches: Bytes
    contexts: Ints


def hash_word(word: str) -> tuple[int, ...]:
    """The hashes of a word and of its affixes."""
    return _hash_word(word.encode(errors="replace"))


def hash_words(vocabulary: Sequence[str]) -> Ints:
    return np.array([hash_word(word) for word in vocabulary], np.int64).reshape(-1, HASHES)


def context_keys(context: Sequence[Concept]) -> list[int]:
    """Keys for each concept that the system said, with and without its value."""
    facts = dict.fromkeys(fact for concept in context for fact in (concept.name, f"{concept.name} {concept.value}"))
    return [text_key(fact) for fact in facts]


def context_table(contexts: Sequence[Sequence[Concept]]) -> Ints:
    rows = [context_keys(context) for context in contexts]
    width = max(map(len, rows), default=0)
    return np.array([row + [0] * (width - len(row)) for row in rows], np.int64).reshape(len(rows), width)


@kernel
def _hash_word(text: bytes) -> tuple[int, ...]:
    word = stem = prefix = suffix = ending = 0
    for index in range(len(text)):
        word = mix(word, text[index])
        stem, prefix = word if index < 5 else stem, word if index < 3 else prefix
        suffix = mix(suffix, text[index]) if index >= len(text) - 3 else 0
        ending = mix(ending, text[index]) if index >= len(text) - 2 else 0
    return word, stem, prefix, suffix, ending


@lean_kernel
def _add(keys: Ints, count: int, template: int, first: int, second: int) -> int:
    keys[count] = mix(mix(template, first), second)
    return count + 1


@kernel
def sentence_features(text: Text) -> Features:
    """One row a sentence: its n-grams, stems, matched classes and context."""
    hashes, words, bounds, matches, contexts = text
    keys = np.empty((len(bounds) + len(words)) * (8 + 2 * contexts.shape[1]) + 2 * _count_set(matches), np.int64)
    offsets, count = np.zeros(len(bounds), np.int64), 0
    for sentence in range(len(bounds) - 1):
        context, before, earlier = contexts[sentence % len(contexts)], 0, 0
        count = _add(keys, count, 0, 0, 0)
        for position in range(bounds[sentence], bounds[sentence + 1]):
            own = hashes[words[position]]
            for template, first, second in (
                (1, own[WORD], 0), (2, own[WORD], before), (3, own[_STEM], 0),
                (4, own[WORD], earlier), (5, own[_SUFFIX], 0),
            ):  # fmt: skip
                count = _add(keys, count, template, first, second)
            for column in range(matches.shape[1]):
                if matches[position, column] & BEGINS:
                    count = _add(keys, count, 6, column, matches[position, column])
                    count = _add(keys, count, 7, column, before)
            for key in context:
                count = _add(keys, count, 8, key, own[WORD]) if key else count
            before, earlier = own[WORD], before
        count = _add(keys, count, 2, 0, before)
        for key in context:
            count = _add(keys, count, 9, key, 0) if key else count
        offsets[sentence + 1] = count
    return Features(keys[:count], offsets)


@kernel
def word_features(text: Text, sentences: Ints, intents: Ints) -> Features:
    """One row for each word of `sentences`, in order, each sentence being taken to have its entry of `intents`.

    A row's first feature is the word itself.
    """
    rows = size = 0
    for sentence in sentences:
        start, stop = text.offsets[sentence], text.offsets[sentence + 1]
        rows += stop - start
        size += (stop - start) * (48 + 2 * text.contexts.shape[1]) + 10 * _count_set(text.matches[start:stop])
    keys, offsets, row = np.empty(size, np.int64), np.zeros(rows + 1, np.int64), 0
    for index in range(len(sentences)):
        start, stop = text.offsets[sentences[index]], text.offsets[sentences[index] + 1]
        context = text.contexts[sentences[index] % len(text.contexts)]
        for position in range(start, stop):
            count = _add_words(keys, offsets[row], text, start, stop, position, intents[index])
            count = _add_matches(keys, count, text, start, stop, position, intents[index])
            for key in context:
                if key:
                    count = _add(keys, count, 60, key, 0)
                    count = _add(keys, count, 61, key, text.hashes[text.words[position], WORD])
            row += 1
            offsets[row] = count
    return Features(keys[: offsets[-1]], offsets)


@lean_kernel
def _count_set(matches: Bytes) -> int:
    count = 0
    for position in range(matches.shape[0]):
        for column in range(matches.shape[1]):
            count += matches[position, column] > 0
    return count


@lean_kernel
def _word(text: Text, start: int, stop: int, position: int) -> int:
    return int(text.hashes[text.words[position], WORD]) if start <= position < stop else 0


@lean_kernel
def _add_words(keys: Ints, count: int, text: Text, start: int, stop: int, position: int, intent: int) -> int:
    own = text.hashes[text.words[position]]
    before, after = _word(text, start, stop, position - 1), _word(text, start, stop, position + 1)
    earlier, later = _word(text, start, stop, position - 2), _word(text, start, stop, position + 2)
    for kind in range(HASHES):
        count = _add(keys, count, kind, own[kind], 0)
    for template, first, second in (
        (10, 0, 0), (11, before, 0), (12, after, 0), (13, earlier, 0), (14, later, 0),
        (15, before, own[WORD]), (16, own[WORD], after), (17, earlier, before), (18, after, later), (19, before, after),
        (20, intent, 0), (21, intent, own[WORD]), (22, intent, before), (23, intent, after),
        (24, _word(text, start, stop, position - 3), 0),
    ):  # fmt: skip
        count = _add(keys, count, template, first, second)
    for other in range(max(start, position - _LEFT_REACH), min(stop, position + _RIGHT_REACH + 1)):
        if other != position:
            count = _add(keys, count, 30 + (other > position), text.hashes[text.words[other], _STEM], 0)
    return count


@lean_kernel
def _add_matches(keys: Ints, count: int, text: Text, start: int, stop: int, position: int, intent: int) -> int:
    before, after = _word(text, start, stop, position - 1), _word(text, start, stop, position + 1)
    for column in range(text.matches.shape[1]):
        if text.matches[position, column]:
            place = 8 * column + text.matches[position, column]
            for template, second in ((40, 0), (41, before), (42, after), (43, intent)):
                count = _add(keys, count, template, place, second)
        if position > start and text.matches[position - 1, column]:
            count = _add(keys, count, 44, column, text.matches[position - 1, column])
        if position + 1 < stop and text.matches[position + 1, column]:
            count = _add(keys, count, 45, column, text.matches[position + 1, column])
    return count
