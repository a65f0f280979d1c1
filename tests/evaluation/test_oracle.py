import functools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from slufst.corpus.utterance import Utterance
from slufst.evaluation.matching import Pair
from slufst.evaluation.oracle import OraclePoint, flatten, lattice_word_errors, list_errors, oracle_curve
from slufst.lattice.lattice import Lattice
from slufst.result import Concept, Interpretation, Reading, Result

WORDS = ("", "a", "B", "c")
labels = st.integers(0, len(WORDS) - 1)


@functools.cache
def distance(a, b):
    if not a or not b:
        return len(a) + len(b)
    return min(distance(a[1:], b[1:]) + (a[0] != b[0]), distance(a[1:], b) + 1, distance(a, b[1:]) + 1)


def sentences(arcs, state):
    if state == 0:
        return {""}
    return {s + WORDS[label].lower() for source, end, label in arcs if end == state for s in sentences(arcs, source)}


@given(
    st.lists(labels, min_size=1, max_size=5),
    st.lists(st.tuples(st.integers(0, 4), st.integers(1, 3), labels), max_size=6),
    st.text("abcd", max_size=6),
)
def test_lattice_oracle_equals_the_best_of_all_paths(spine, skips, reference):
    last = len(spine)
    arcs = [(state, state + 1, label) for state, label in enumerate(spine)]
    arcs += [(state, min(state + length, last), label) for state, length, label in skips if state < last]
    arcs.sort(key=lambda arc: arc[1])
    lattice = Lattice(WORDS, *np.array(arcs, np.int32).T.copy(), np.zeros(len(arcs)), np.zeros(len(arcs)))
    assert lattice_word_errors(lattice, reference) == min(distance(s, reference) for s in sentences(arcs, last))


def reading(values, probability=1.0):
    return Reading((), tuple(Concept("x", value) for value in values), probability)


def test_curve_counts_repeated_readings_and_keeps_the_best_so_far():
    pair = Pair(Utterance("u", (), reading("ab").concepts), Utterance("u", ()), ordered=True)
    lists = [
        [reading("zb"), reading("zb"), reading("zz"), reading("ab"), reading("")],
        [reading("a")],
        [],
        [reading("ab")],
    ]
    assert oracle_curve([list_errors(pair, readings, 4) for readings in lists], 8) == (
        OraclePoint(1, 0.75, 50.0),
        OraclePoint(2, 1.0, 50.0),
        OraclePoint(3, 1.25, 50.0),
        OraclePoint(4, 1.5, 37.5),
    )


def test_a_structured_list_is_cut_by_probability_after_its_answer():
    a, b, c, d = reading("a", 0.3), reading("b", 0.1), reading("cc", 0.4), reading("dd", 0.05)
    result = Result("u", (Interpretation(("x",), 0.4, (a, b)), Interpretation(("x", "x"), 0.45, (c, d))), 0.3)
    assert flatten(result) == [a, c, b, d]
