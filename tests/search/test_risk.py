import functools
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import slufst
from slufst.search.graph import Paths
from slufst.search.risk import CONTENDERS, minimum_risk
from tests import toys
from tests.search.strategies import seeds


@functools.cache
def distance(first, second):
    if not first or not second:
        return len(first) + len(second)
    changed = distance(first[1:], second[1:]) + (first[0] != second[0])
    return min(changed, distance(first[1:], second) + 1, distance(first, second[1:]) + 1)


@settings(max_examples=100)
@given(st.lists(st.lists(st.integers(0, 3), max_size=5), min_size=1, max_size=CONTENDERS + 4), seeds)
def test_the_choice_has_the_fewest_expected_errors(rows, noise):
    costs = np.sort([noise.uniform(5, 7) for _ in rows])
    symbols = np.array([symbol for row in rows for symbol in row], np.int32)
    paths = Paths(np.arange(len(symbols), dtype=np.int32), np.cumsum([0, *map(len, rows)], dtype=np.int32), costs)
    strings = [tuple(filter(None, row)) for row in rows]
    risks = [sum(math.exp(-cost) * distance(own, other) for other, cost in zip(strings, costs)) for own in strings]
    assert risks[minimum_risk(paths, symbols)] == pytest.approx(min(risks[:CONTENDERS]))


def test_the_answer_is_the_consensus_and_not_the_likeliest_reading():
    """`a b c` is likeliest, but `x y c` is one error from each of the rest."""
    lines = [" ".join(f"[{word}](slot)" for word in words) for words in ("abc", "xyc", "xyz", "xyw")]
    model = slufst.train(toys.corpus(*lines * 30))
    flat = model.weights["integrated"]._replace(acoustic=1.0, word_lm=0.0, hmm=0.0, concepts=-20.0, tagger=0.0)
    model = replace(model, weights=dict.fromkeys(model.weights, flat), rescorer=np.zeros_like(model.rescorer))
    arcs = []
    for index, (words, share) in enumerate({"abc": 0.31, "xyc": 0.23, "xyz": 0.23, "xyw": 0.23}.items()):
        states = [0, 2 * index + 1, 2 * index + 2, 9]
        arcs += [(*pair, word, -math.log(share) / 3) for *pair, word in zip(states, states[1:], words)]
    result = model.decode(toys.lattice(arcs), values=4)
    assert result.words == ("x", "y", "c")
    assert max(result.nbest[0].readings, key=lambda reading: reading.probability).words == ("a", "b", "c")
