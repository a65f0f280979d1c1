import dataclasses
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slufst.values.symbols import Symbols
from slufst.values.transducer import Transducer

STATES = 5


@st.composite
def networks(draw):
    """Arcs over few words, in which epsilons only lead to higher states."""
    state = st.integers(0, STATES - 1)
    arc = st.tuples(state, st.sampled_from(["", "a", "b"]), st.sampled_from(["", "x"]), st.integers(0, 3), state)
    return [each for each in draw(st.lists(arc, min_size=6, max_size=14)) if each[1] or each[0] < each[4]]


phrases = st.lists(st.sampled_from("ab"), max_size=3)


def enumerate_paths(arcs, phrase, state=0):
    if not phrase and state == STATES - 1:
        yield (), 0
    for source, word, output, cost, target in arcs:
        if source == state and word in ("", *phrase[:1]):
            for outputs, rest in enumerate_paths(arcs, phrase[bool(word) :], target):
                yield (output,) * bool(output) + outputs, cost + rest


def brute_force(arcs, *alternatives):
    best = {}
    for phrase in alternatives:
        for outputs, cost in enumerate_paths(arcs, phrase):
            best[outputs] = min(cost, best.get(outputs, math.inf))
    return best


@given(networks(), phrases)
def test_application_equals_enumeration(arcs, phrase):
    walker = Transducer.from_arcs(arcs, STATES - 1).walker
    assert walker.exact(phrase) == brute_force(arcs, phrase)
    length = max((n for n in range(1, len(phrase) + 1) if brute_force(arcs, phrase[:n])), default=0)
    assert walker.longest(phrase) == (length, brute_force(arcs, phrase[:length]) if length else {})


@given(networks(), phrases)
def test_nearest_paths_are_those_one_word_away(arcs, phrase):
    longer = [[*phrase[:at], word, *phrase[at:]] for at in range(len(phrase) + 1) for word in "ab"]
    shorter = [phrase[:at] + phrase[at + 1 :] for at in range(len(phrase)) if len(phrase) > 1]
    assert Transducer.from_arcs(arcs, STATES - 1).walker.nearest(phrase) == brute_force(arcs, *longer, *shorter)


@given(networks(), phrases)
def test_round_trip_through_pynini(arcs, phrase):
    pytest.importorskip("pynini")
    words, outputs = Symbols(), Symbols()
    fst = Transducer.from_arcs(arcs, STATES - 1).to_fst(words, outputs)
    assert Transducer.from_fst(fst.connect(), words, outputs).walker.exact(phrase) == brute_force(arcs, phrase)


def test_a_loop_that_reads_nothing_is_not_taken():
    arcs = [(0, "a", "x", 0, 1), (1, "", "y", -1, 1)]
    assert Transducer.from_arcs(arcs, 1).walker.exact(["a"]) == {("x",): 0}


def test_exponential_ambiguity_keeps_the_best_path():
    arcs = [(0, "a", "x", 1, 0), (0, "a", "y", 0, 0)]
    paths = Transducer.from_arcs(arcs, 0).walker.exact(["a"] * 200)
    assert min(paths, key=paths.get) == ("y",) * 200


def test_indices_are_checked():
    transducer = Transducer.from_arcs([(0, "a", "x", 0, 1)], 1)
    transducer.check()
    with pytest.raises(ValueError, match="word out of range"):
        dataclasses.replace(transducer, words=("",)).check()
