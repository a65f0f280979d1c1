"""The entries of some lists as characters, and an inverted index that finds the few which are worth aligning.

The keys of the index are pairs of characters that are adjacent or one apart, and the sound keys of whole words.
"""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from slufst._plumbing.arrays import Bools, Floats, Ints
from slufst._plumbing.jit import kernel, lean_kernel
from slufst._plumbing.jit.pinning import pinned
from slufst.near.edit_costs import UNIT, EditCosts, edit_costs, symbols_of
from slufst.near.edit_search import (
    CHARACTER,
    CLOSES,
    EDITS,
    HYPOTHESIS_END,
    KIND,
    LISTED,
    MAX_CHARACTERS,
    MAX_TOKENS,
    SOUND,
    SOUND_KEY,
    SYMBOL,
    TOKEN_END,
    TOKENS,
    TOTAL,
    WORD_LENGTH,
    align,
    summed,
)
from slufst.near.sounds import VOWEL_BITS, sound_key
from slufst.near.written_numbers import number_words, with_figures

KEYS = 1 << 13
SOUND_WEIGHT = 3  # a sound key counts as this many pairs
SHARE_DECAY = 0.17  # how much less the keys of a worse hypothesis count
_ORDINAL_SUFFIXES = "st", "nd", "rd", "th"
_ENGLISH_ORDINAL = re.compile(f"([0-9]+)(?:{'|'.join(_ORDINAL_SUFFIXES)})")
_WORD_IN_NAME = 4  # an entry with a word this long is a name, whose numbers may be written out: "Seven Oaks"


class IndexArrays(NamedTuple):
    """A form is one way to write an entry. Form `i` is `rows[bounds[i]:bounds[i + 1]]`, as `edit_search` reads it.

    Key `k` occurs in the forms `postings[firsts[k]:firsts[k + 1]]`, and weighs its inverse document frequency.
    `totals` has the weight of all the keys of each form, `lists` the number of its list, and `sizes` each list's size.
    """

    rows: Ints
    bounds: Ints
    lists: Ints
    sizes: Ints
    firsts: Ints
    postings: Ints
    weights: Floats
    totals: Floats
    costs: EditCosts


class Shortlist(NamedTuple):
    """How many forms to align, what share of a form's keys must have been heard, and what its edits may cost."""

    size: int
    least_share: float
    most_edits: int
    may_be_cut: int


# A form; the cost of its alignments and of their edits, each summed over the hypotheses; the cost of the tokens outside
# the best alignment; the form's length; the size of its list; and the hypothesis of the best alignment.
type Summary = tuple[int, float, float, float, int, int, int]


class EntryIndex:
    """Indexes `lists` of normalised phrases when first asked."""

    def __init__(self, lists: Sequence[tuple[str, ...]], language: str) -> None:
        self.lists, self._language = lists, language

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(" ".join(chain.from_iterable(self.lists)).split())

    @cached_property
    def phrases(self) -> list[str]:
        """That of each form."""
        return self._built[1]

    @cached_property
    def arrays(self) -> IndexArrays:
        return pinned(self._built[0])

    @cached_property
    def _built(self) -> tuple[IndexArrays, list[str]]:
        phrases, forms, counts, numbers = [], [], [0], number_words(self._language)
        for own in self.lists:
            for phrase in dict.fromkeys(own):
                words = phrase.replace("'", "").split()
                for form in [words] if numbers.isdisjoint(words) else _forms(words, self._language):
                    if 0 < sum(map(len, form)) <= MAX_CHARACTERS:
                        phrases.append(phrase)
                        forms.append(form)
            counts.append(len(forms))
        words = [*chain.from_iterable(forms)]
        lengths, keys = [*map(len, words)], {word: sound_key(word, self._language) for word in set(words)}
        ends = np.cumsum([0, *lengths])
        rows = np.zeros((ends[-1], 3), np.int32)
        rows[:, LISTED] = symbols_of("".join(words))
        rows[ends[1:] - 1, SOUND_KEY], rows[ends[1:] - 1, WORD_LENGTH] = [*map(keys.get, words)], lengths
        bounds, sizes = ends[np.cumsum([0, *map(len, forms)])].astype(np.int32), np.diff(counts)
        owners = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        return IndexArrays(rows, bounds, owners, sizes, *_invert(rows, bounds), edit_costs(self._language)), phrases


def _forms(words: list[str], language: str) -> list[list[str]]:
    figures = with_figures(words, language)
    if any(len(word) >= _WORD_IN_NAME and word.isalpha() for word in figures):
        return [figures, [word for word in words if word.isalnum()]]
    if ordinal := _ENGLISH_ORDINAL.fullmatch("".join(figures[-1:])):  # the normaliser reads "8RD" as it does "8TH"
        return [[*figures[:-1], ordinal[1], suffix] for suffix in _ORDINAL_SUFFIXES]
    return [figures]


@lean_kernel
def _key(first: int, second: int, gap: int) -> int:
    return (first * 2654435761 + second * 40503 + gap * 977 >> 3) & (KEYS - 1)


@kernel
def _invert(rows: Ints, bounds: Ints) -> tuple[Ints, Ints, Floats, Floats]:
    keys, forms, count = np.empty(6 * len(rows), np.int32), np.empty(6 * len(rows), np.int32), 0
    last_form, firsts = np.full(KEYS, -1, np.int32), np.zeros(KEYS + 2, np.int32)
    for form in range(len(bounds) - 1):
        for row in range(bounds[form], bounds[form + 1]):
            for slot in range(2 + SOUND_WEIGHT * (rows[row, SOUND_KEY] != 0)):
                if slot >= 2:
                    key = _key(rows[row, SOUND_KEY] >> VOWEL_BITS, slot, 2)
                elif row - slot > bounds[form]:
                    key = _key(rows[row - slot - 1, LISTED], rows[row, LISTED], slot)
                else:
                    continue
                if last_form[key] != form:
                    last_form[key], keys[count], forms[count], count = form, key, form, count + 1
                    firsts[key + 2] += 1
    weights, totals = np.empty(KEYS, np.float32), np.zeros(len(bounds) - 1, np.float32)
    for key in range(KEYS):
        weights[key] = np.log(3 + len(totals) / (1 + firsts[key + 2]))
        firsts[key + 2] += firsts[key + 1]
    postings = np.empty(count, np.int32)
    for at in range(count):
        postings[firsts[keys[at] + 1]] = forms[at]
        firsts[keys[at] + 1] += 1
        totals[forms[at]] += weights[keys[at]]
    return firsts, postings, weights, totals


@kernel
def aligned_forms(
    index: IndexArrays, heard: Ints, path_costs: Floats, wanted: Bools, shortlist: Shortlist
) -> tuple[list[Summary], Ints]:
    """The forms of the `wanted` lists that share most with the hypotheses, and their alignments with each of those.

    `path_costs` has the cost of each hypothesis, and does not fall.
    """
    found = _shared_weights(index, heard, path_costs)
    forms, scores, count = np.empty(shortlist.size + 1, np.int32), np.empty(shortlist.size + 1, np.float32), 0
    for form in range(len(found)):
        if found[form] > shortlist.least_share * index.totals[form] and wanted[index.lists[form]]:
            score, place = found[form] * found[form] / index.totals[form], count
            while place > 0 and scores[place - 1] < score:
                forms[place], scores[place], place = forms[place - 1], scores[place - 1], place - 1
            forms[place], scores[place], count = form, score, min(count + 1, shortlist.size)
    alignments, summaries = np.empty((count, len(path_costs), 4), np.int32), [(0, 0.0, 0.0, 0.0, 0, 0, 0)][:0]
    work = np.empty((MAX_TOKENS + 8, MAX_CHARACTERS + 2), np.int32)
    for form in forms[:count]:
        entry, own = index.rows[index.bounds[form] : index.bounds[form + 1]], alignments[len(summaries)]
        align(heard, entry, index.costs, shortlist.may_be_cut > 0, work, own)
        cost, edits, best = summed(own, path_costs)
        if own[best, EDITS] <= shortlist.most_edits:
            outside = (own[best, TOTAL] - own[best, EDITS]) / UNIT
            summaries.append((form + 0, cost, edits, outside, len(entry), index.sizes[index.lists[form]], best))
    return summaries, alignments


@kernel
def _shared_weights(index: IndexArrays, heard: Ints, path_costs: Floats) -> Floats:
    """For each form, the weight of its keys that were heard. Across tokens, each reading follows every other."""
    found, seen = np.zeros(len(index.totals), np.float32), np.zeros(KEYS, np.bool_)
    tails, counts = np.empty((2, 16, 2), np.int32), np.zeros(2, np.int32)  # the last two symbols of readings
    hypothesis = side = 0
    last = before_last = -1
    for row in heard:
        share, symbol = 1 / (1 + SHARE_DECAY * path_costs[hypothesis]), row[SYMBOL]
        if row[KIND] == CHARACTER:
            if row[TOKENS]:
                last = before_last = -1
            _count(index, _key(last, symbol, 0), share * (last >= 0), seen, found)
            _count(index, _key(before_last, symbol, 1), share * (before_last >= 0), seen, found)
            for tail in tails[side, : counts[side] * (before_last < 0)]:
                _count(index, _key(tail[1], symbol, last >= 0), share, seen, found)
                _count(index, _key(tail[0], symbol, 1), share * (last < 0 <= tail[0]), seen, found)
            before_last, last = last, symbol
            if row[CLOSES] and counts[1 - side] < tails.shape[1]:
                tail, counts[1 - side] = tails[1 - side, counts[1 - side]], counts[1 - side] + 1
                tail[0], tail[1] = tails[side, 0, 1] if before_last < 0 and counts[side] else before_last, last
        elif row[KIND] == SOUND:
            for slot in range(2, 2 + SOUND_WEIGHT):
                _count(index, _key(symbol >> VOWEL_BITS, slot, 2), share, seen, found)
        elif row[KIND] == TOKEN_END and counts[1 - side]:
            counts[side], side = 0, 1 - side
        elif row[KIND] == HYPOTHESIS_END:
            counts[side], hypothesis = 0, hypothesis + 1
    return found


@lean_kernel
def _count(index: IndexArrays, key: int, share: float, seen: Bools, found: Floats) -> None:
    if share > 0 and not seen[key]:
        seen[key], weight = True, np.float32(share * index.weights[key])
        for form in index.postings[index.firsts[key] : index.firsts[key + 1]]:
            found[form] += weight
