import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slufst.fst.trie import build_trie

PHRASES = st.lists(st.sampled_from("abc"), min_size=1, max_size=4).map(tuple)


@given(st.lists(st.tuples(PHRASES, st.floats(0.1, 10)), min_size=1), PHRASES)
def test_a_phrase_costs_its_share_of_the_weight(entries, other):
    trie, masses = build_trie(*zip(*entries)), Counter()
    for phrase, weight in entries:
        masses[phrase] += weight
    for phrase in (*masses, other):
        assert math.exp(-trie.cost(phrase)) == pytest.approx(masses[phrase] / masses.total(), rel=1e-4)
    states, arcs = trie.automaton
    leaving = np.bincount(trie.automaton.sources(), np.exp(-arcs["cost"]), len(states)) + np.exp(-states["final"])
    assert leaving == pytest.approx(1, rel=1e-4)


def test_no_phrases_accept_nothing():
    assert build_trie([]).cost([]) == build_trie([]).cost(["a"]) == math.inf
