import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slufst import Lattice
from slufst.errors import InputError, UsageError
from slufst.lattice.building import build_lattice
from tests.lattice.helpers import assert_invariants, assert_same_paths, costs, lattices, masses, paths


@given(lattices())
def test_best_path_is_the_cheapest(lattice):
    cheapest = min(cost for _, cost, _ in paths(lattice))
    assert lattice.best_path() in [(words, cheapest) for words, cost, _ in paths(lattice) if cost == cheapest]


@given(lattices())
def test_posteriors_equal_enumeration(lattice):
    mass = np.zeros(lattice.num_arcs)
    for _, cost, arcs in paths(lattice):
        mass[list(arcs)] += math.exp(-cost)
    assert lattice.posteriors() == pytest.approx(mass / sum(masses(lattice).values()))


@given(lattices(), costs)
def test_pruning_keeps_exactly_the_arcs_of_good_paths(lattice, beam):
    good = [path for path in paths(lattice) if path[1] <= lattice.best_path().cost + beam]
    pruned = lattice.prune(beam)
    assert_invariants(pruned)
    assert pruned.num_arcs == len({arc for *_, arcs in good for arc in arcs})
    assert {path[:2] for path in good} <= {path[:2] for path in paths(pruned)}


def test_a_negative_beam_is_refused():
    with pytest.raises(UsageError, match="beam"):
        Lattice.from_text("on").prune(-1)


@given(lattices())
def test_pynini_agrees_and_gives_the_lattice_back(lattice):
    pynini = pytest.importorskip("pynini")
    fst = lattice.to_fst()
    assert float(pynini.shortestdistance(fst, reverse=True)[fst.start()]) == lattice.best_path().cost
    assert_same_paths(Lattice.from_fst(fst), lattice)


def test_an_fst_without_symbols_needs_a_table():
    fst = pytest.importorskip("pynini").accep("ab")
    assert Lattice.from_fst(fst, {97: "on", 98: "off"}).best_path().words == ("on", "off")
    with pytest.raises(InputError, match="no symbol table"):
        Lattice.from_fst(fst)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("!SENT_START <s> to(2) <sil> boston </s> !SENT_END", ("to", "boston")),
        ("null NULL sil <unk> [noise] adults(2)", ("null", "NULL", "sil", "<unk>", "[noise]", "adults(2)")),
        (" \t", ()),
    ],
)
def test_text_loses_only_its_marks(text, words):
    assert Lattice.from_text(text).best_path() == (words, 0.0)


loose_arcs = st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5), st.integers(0, 2), costs), min_size=1, max_size=9)


@given(loose_arcs, st.dictionaries(st.integers(0, 5), costs, min_size=1, max_size=2), st.sampled_from([1, 300_000_000]))
def test_any_graph_keeps_its_best_cost(arcs, finals, spacing):
    """Dead ends, cycles and enormous state numbers included; Bellman-Ford is the reference."""
    distance = [0.0] + [math.inf] * 5
    for source, target, _, cost in arcs * 6:
        distance[target] = min(distance[target], distance[source] + cost)
    wanted = min(distance[state] + cost for state, cost in finals.items())
    spaced = [(source * spacing, target * spacing, label, cost) for source, target, label, cost in arcs]
    ends = {state * spacing: (cost, 0.0) for state, cost in finals.items()}
    if wanted == math.inf:
        with pytest.raises(InputError, match="no path"):
            build_lattice(["", "a", "b"], *zip(*spaced), start=0, finals=ends)
    else:
        lattice = build_lattice(["", "a", "b"], *zip(*spaced), start=0, finals=ends)
        assert_invariants(lattice)
        assert lattice.best_path().cost == wanted


def test_a_loop_is_unrolled_three_times():
    lattice = build_lattice(["a", "b"], [0, 1], [1, 1], [0, 1], [1.0, 1.0], start=0, finals=[1])
    assert list(masses(lattice)) == ["a", "a b", "a b b", "a b b b"]


@pytest.mark.parametrize(
    ("arcs", "cause"),
    [
        (([0], [-1], [0], [0.0]), "negative or too large"),
        (([0], [2**40], [0], [0.0]), "too large"),
        (([0], np.array([2**32 + 1]), [0], [0.0]), "too large"),
        (([0], [1], [1], [0.0]), "names no word"),
        (([0], [1], [0], [math.nan]), "NaN"),
        (([0], [1], [0], [-math.inf]), "infinitely good"),
        (([0], [1], [0], [math.inf]), "no path"),
        (([0, 1], [1, 1], [0, 0], [0.0, -1.0]), "cycle and negative costs"),
        (([0, 0], [1], [0], [0.0]), "differ in length"),
    ],
)
def test_bad_arcs_are_named(arcs, cause):
    with pytest.raises(InputError, match=cause):
        build_lattice(["a"], *arcs, start=0, finals=[1])
