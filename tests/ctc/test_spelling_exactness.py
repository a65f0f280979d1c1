"""The speller against every alignment of a small array."""

import itertools
import math

import numpy as np
import pytest

import slufst
from slufst.ctc.speller import Speller
from slufst.ngram.classes import ClassNgram
from slufst.ngram.kneser_ney import estimate

WORDS = ["a", "aa", "ab", "b", "bab", "abb"]
TABLES = {
    "letters": (["<pad>", "|", "A", "B"], ["", " ", "a", "b"], 8),
    "sentencepiece": (["▁a", "▁b", "a", "b", "▁", "▁ab", "<blk>"], [" a", " b", "a", "b", " ", " ab", ""], 5),
    "wordpiece": (["[PAD]", "a", "b", "ab", "##a", "##b", "##ab"], ["", " a", " b", " ab", "a", "b", "ab"], 5),
    "cased": (["<blank>", " ", "a", "A", "b"], ["", " ", "a", "a", "b"], 6),
}


@pytest.fixture(scope="module")
def speller():
    lm = ClassNgram(estimate([["a", "b"], ["aa", "ab", "a"], ["a", "b", "b"], ["bab"]]), {"abb": ("b", 1.0)})
    return Speller(WORDS, lm, "en", "grammar")


def viterbi_costs(scores, texts):
    best = {}
    for path in itertools.product(range(len(texts)), repeat=len(scores)):
        words = tuple("".join(texts[token] for token, _ in itertools.groupby(path)).split())
        if set(words) <= set(WORDS):
            best[words] = min(best.get(words, math.inf), -sum(row[token] for row, token in zip(scores, path)))
    return best


def paths_of(lattice):
    reached = [[((), 0.0)], *([] for _ in range(lattice.num_states - 1))]
    for source, target, label, cost in zip(lattice.source, lattice.target, lattice.label, lattice.acoustic):
        word = (lattice.words[label].lower(),) if label else ()
        reached[target] += [(words + word, total + cost) for words, total in reached[source]]
    return reached[-1]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("table", TABLES)
def test_each_word_string_is_there_once_at_its_viterbi_cost(speller, table, seed):
    tokens, texts, length = TABLES[table]
    posteriors = slufst.Posteriors(2 * np.random.default_rng(seed).normal(size=(length, len(tokens))), tokens)
    expected = viterbi_costs(posteriors.log_probabilities.tolist(), texts)
    paths = paths_of(speller.lattice(posteriors, math.inf))
    assert len(dict(paths)) == len(paths)
    assert {words: cost for words, cost in paths if set(words) <= set(WORDS)} == pytest.approx(expected, abs=2e-3)
    narrow = paths_of(speller.lattice(posteriors, 0.4))
    assert 0 < len(dict(narrow)) == len(narrow) < len(paths)


def test_a_repeated_letter_needs_a_blank_between(speller):
    held, twice = (np.eye(4)[columns] for columns in ([2, 2, 2], [2, 0, 2]))
    found = [paths_of(speller.lattice(slufst.Posteriors(each, TABLES["letters"][0]))) for each in (held, twice)]
    assert found == [[(("a",), 0.0)], [(("aa",), 0.0)]]


@pytest.mark.parametrize("noise", [0.0, 1.0])
def test_the_lattice_of_noise_is_bounded(speller, noise):
    scores = noise * np.random.default_rng(0).normal(size=(400, 7))
    assert speller.lattice(slufst.Posteriors(scores, TABLES["sentencepiece"][0])).num_arcs <= 2000
