"""The edit transducer from what was heard to an entry of a list: its symbols and its costs.

Costs are negative natural logs, chosen on the EVI development calls. Kernels add them as integers, in units of 1/UNIT.
"""

import functools
from collections.abc import Sequence
from itertools import permutations
from string import ascii_lowercase, digits
from typing import NamedTuple

import numpy as np

from slufst._plumbing.arrays import Ints
from slufst.languages.registry import language_part

UNIT = 1 << 14
ALPHABET = ascii_lowercase + digits
OTHER = len(ALPHABET)  # the class of all other characters, whose symbols follow those of the alphabet

# How a token was heard: as a word, as a word that the model knows for another reason, or as the names of characters.
SPOKEN, ORDINARY, SPELLED = range(3)
ORDINARY_FACTOR = 1.6


class EditPrices(NamedTuple):
    """`similar` is for two characters of one group. `repeated` is for adding or dropping one of a double character."""

    changed: float
    similar: float
    added: float
    dropped: float
    repeated: float
    vowel: float  # to add or drop one


SPOKEN_PRICES = EditPrices(changed=5.0, similar=2.5, added=4.0, dropped=4.0, repeated=1.0, vowel=2.8)
SPELLED_PRICES = EditPrices(changed=6.5, similar=3.8, added=6.5, dropped=3.8, repeated=2.5, vowel=4.3)
FIGURE_COST = 8.0  # one figure for another: "lamp 3" is not "lamp 2"
SIMILAR_LETTERS = ("aeiouy", "ckq", "csz", "gj", "fv", "bp", "dt", "mn", "gk", "vw", "lw")
WEAK_LETTERS = "aeiouyh"

# Where an answer is expected, the recording may have lost the start or the end of it.
CUT_COST, CUT_WORD_COST, CUT_CHARACTER_COST = 6.0, 2.5, 0.3  # the second is for a cut inside a word
SAME_SOUND_COST, SAME_CONSONANTS_COST = 2.8, 7.0  # a whole word for one with the same sound key, or all but its vowels


class EditCosts(NamedTuple):
    """Each is indexed first by how the token was heard. `changed` is then by the heard and the listed character."""

    changed: Ints
    added: Ints
    dropped: Ints
    repeated: Ints
    cut: int
    cut_word: int
    cut_character: int
    same_sound: int
    same_consonants: int


@functools.cache
def edit_costs(language: str) -> EditCosts:
    codes = language_part(language, "codes")
    rhymes = codes.rhymes if codes else ()
    spoken, spelled = _tables(SPOKEN_PRICES, SIMILAR_LETTERS), _tables(SPELLED_PRICES, rhymes)
    changed, added, dropped, repeated = (
        (np.array([own, ORDINARY_FACTOR * own, other]) * 16).round().astype(np.int32) * (UNIT // 16)
        for own, other in zip(spoken, spelled)
    )
    return EditCosts(
        changed,
        added,
        dropped,
        repeated,
        *map(in_units, (CUT_COST, CUT_WORD_COST, CUT_CHARACTER_COST, SAME_SOUND_COST, SAME_CONSONANTS_COST)),
    )


def in_units(cost: float) -> int:
    """The low ten bits stay free, for a kernel to carry a position in."""
    return round(cost * 16) * (UNIT // 16)


def symbols_of(text: str) -> Ints:
    codes = np.frombuffer(text.encode("utf-32-le", "replace"), np.int32)
    is_letter, is_digit = (codes >= ord("a")) & (codes <= ord("z")), (codes >= ord("0")) & (codes <= ord("9"))
    return np.where(is_letter, codes - ord("a"), np.where(is_digit, codes - ord("0") + 26, codes + OTHER))


def _tables(prices: EditPrices, groups: Sequence[str]) -> tuple[np.ndarray, ...]:
    changed = np.full((OTHER + 1, OTHER + 1), prices.changed)
    changed[len(ascii_lowercase) : OTHER, len(ascii_lowercase) : OTHER] = FIGURE_COST
    for group in groups:
        for heard, listed in permutations(map(ALPHABET.index, group), 2):
            # A pair that is in two groups is closer still.
            changed[heard, listed] = min(prices.similar, changed[heard, listed] * 0.8)
    added, dropped = np.full(OTHER + 1, prices.added), np.full(OTHER + 1, prices.dropped)
    weak = [*map(ALPHABET.index, WEAK_LETTERS)]
    added[weak] = dropped[weak] = prices.vowel
    added[len(ascii_lowercase) : OTHER] = dropped[len(ascii_lowercase) : OTHER] = 0.8 * FIGURE_COST
    return changed, added, dropped, np.array(prices.repeated)
