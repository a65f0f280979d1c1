"""The edit search against RapidFuzz's edit distance, and the index against a scan of the whole list."""

import random

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein

from slufst.languages.normalise import entry_words
from slufst.lattice.lattice import Lattice
from slufst.near.edit_costs import UNIT, edit_costs
from slufst.near.edit_search import CHARACTER, COST, END, KIND, MAX_TOKENS, START, TOKEN_END, TOKENS, TOTAL
from slufst.near.entry_index import EntryIndex, Shortlist, aligned_forms
from slufst.near.hypotheses import HypothesisEncoder, best_token_paths
from slufst.near.sounds import VOWEL_BITS, sound_key
from slufst.near.written_numbers import with_figures

EVERY_FORM = Shortlist(size=1000, least_share=-1.0, most_edits=1 << 29, may_be_cut=0)
ONE_LIST = np.ones(1, np.bool_)


def rows_of(text, language="en"):
    return HypothesisEncoder(language, lambda word: False).rows(best_token_paths(Lattice.from_text(text), 1)[0], {})


def test_with_unit_costs_it_is_the_least_edit_distance_of_any_span():
    rng, costs = random.Random(0), edit_costs("xx")
    unit = costs._replace(**{name: np.full_like(table, UNIT) for name, table in zip(costs._fields, costs[:4])})
    entries = tuple({"".join(rng.choices("abc", k=rng.randint(2, 7))): None for _ in range(30)})
    index = EntryIndex([entries], "xx")
    arrays = index._built[0]._replace(costs=unit)
    for _ in range(60):
        tokens = ["".join(rng.choices("abc", k=rng.randint(1, 2))) for _ in range(rng.randint(1, 5))]
        rows = rows_of(" ".join(tokens), "xx")
        rows = rows[np.isin(rows[:, KIND], (CHARACTER, TOKEN_END)) | (np.arange(len(rows)) == len(rows) - 1)]
        assert (rows[:, TOKENS] > 0).sum() == len(tokens)
        rows[:, COST] = UNIT * (rows[:, KIND] == TOKEN_END)  # each token outside costs one
        summaries, alignments = aligned_forms(arrays, rows, np.zeros(1), ONE_LIST, EVERY_FORM)
        assert len(summaries) == len(entries)
        for (form, *_), (found,) in zip(summaries, alignments):
            by_span = {
                (start, end): Levenshtein.distance("".join(tokens[start:end]), index.phrases[form])
                + len(tokens) - (end - start)
                for end in range(len(tokens) + 1)
                for start in range(end)
            }  # fmt: skip
            assert found[TOTAL] == UNIT * min(by_span.values()) == UNIT * by_span[found[START], found[END]]


def test_the_shortlist_holds_the_best_entry_of_a_long_list():
    rng = random.Random(1)
    syllables = [onset + vowel for onset in "bdfgklmnprstv" for vowel in "aeiou"]
    entries = tuple({" ".join("".join(rng.choices(syllables, k=3)) for _ in "12"): None for _ in range(900)})
    index = EntryIndex([entries], "en")
    for entry in entries[:40]:
        place = rng.randrange(len(entry))
        rows = rows_of(entry[:place] + "x" + entry[place + 1 :])
        best = [
            min(aligned_forms(index.arrays, rows, np.zeros(1), ONE_LIST, shortlist)[0], key=lambda row: row[1])[0]
            for shortlist in (EVERY_FORM, EVERY_FORM._replace(size=5))
        ]
        assert [index.phrases[form] for form in best] == [entry, entry]


def test_a_long_text_is_read_in_overlapping_windows():
    windows = [path for (path,) in best_token_paths(Lattice.from_words([f"w{n}" for n in range(200)]), 5)]
    assert all(len(each.arcs) <= MAX_TOKENS for each in windows)
    assert all(any({arc, arc + 5} <= set(each.arcs) for each in windows) for arc in range(195))


@pytest.mark.parametrize(
    ("entry", "language"),
    [("AB41 6QG", "en"), ("007", "en"), ("N1 0AA", "en"), ("Order 1234567", "en"), ("21st Street", "en"),
     ("5000 20", "en"), ("75011", "fr"), ("1000", "fr"), ("AB 971 80", "fr")],
)  # fmt: skip
def test_figures_come_back(entry, language):
    assert "".join(with_figures(entry_words(entry, language), language)) == entry.replace(" ", "").lower()


def test_sound_keys_tell_vowels_apart_only_in_their_low_bits():
    assert sound_key("phoenix", "en") == sound_key("fenix", "en")
    assert sound_key("bordeaux", "fr") == sound_key("bordo", "fr")
    assert sound_key("classic", "en") != sound_key("glasgow", "en")
    assert sound_key("venue", "en") != sound_key("vienna", "en")
    paris, press = sound_key("paris", "en"), sound_key("press", "en")
    assert paris != press and paris >> VOWEL_BITS == press >> VOWEL_BITS
    assert sound_key("москва", "ru") == sound_key("ab", "en") == 0
