"""Random lattices, brute force over their paths, and reading from memory."""

import math
from collections import defaultdict

import pytest
from hypothesis import strategies as st

from slufst._plumbing.source import Source
from slufst.errors import InputError
from slufst.lattice.building import build_lattice
from slufst.lattice.formats.alternatives import lattice_from_slots
from slufst.lattice.formats.common import Settings
from slufst.lattice.reading import scan_source

WORDS = ("", "on", "off", "'em", "l'été", "a\\b", "[noise]", "a]", "null", '"so"')
TABLE = {1: "on", 2: "off", 3: "light"}

costs = st.integers(1, 40).map(lambda eighths: eighths / 8)


@st.composite
def lattices(draw):
    last = draw(st.integers(1, 5))
    jumps = draw(st.lists(st.tuples(st.integers(0, last - 1), st.integers(1, 3)), max_size=6))
    ends = [(state, state + 1) for state in range(last)] + [(state, min(state + jump, last)) for state, jump in jumps]
    arcs = [(*pair, draw(st.integers(0, len(WORDS) - 1)), draw(costs), draw(costs)) for pair in ends]
    return build_lattice(WORDS, *zip(*arcs), start=0, finals=[last], id="u1")


@st.composite
def networks(draw):
    slot = st.dictionaries(
        st.sampled_from(WORDS), st.integers(1, 8).map(lambda eighths: eighths / 8), min_size=1, max_size=3
    )
    return lattice_from_slots(
        [list(choices.items()) for choices in draw(st.lists(slot, min_size=1, max_size=4))], id="u1"
    )


def paths(lattice):
    """Every path, as (words, cost, arcs)."""
    reaching = defaultdict(list, {0: [((), 0.0, ())]})
    for arc, (source, target, label) in enumerate(zip(lattice.source, lattice.target, lattice.label)):
        word = (lattice.words[label],) if label else ()
        reaching[target] += [
            (words + word, cost + lattice.cost[arc], (*arcs, arc)) for words, cost, arcs in reaching[source]
        ]
    return reaching[lattice.num_states - 1]


def masses(lattice):
    """The summed probability of each word string."""
    total = defaultdict(float)
    for words, cost, _ in paths(lattice):
        total[" ".join(words)] += math.exp(-cost)
    return dict(total)


def assert_same_paths(found, wanted):
    assert_invariants(found)
    assert masses(found) == pytest.approx(masses(wanted), rel=1e-4)


def assert_invariants(lattice):
    assert lattice.words[0] == "" and len(set(lattice.words)) == len(lattice.words)
    assert [array.dtype for array in (lattice.source, lattice.target, lattice.label)] == ["int32"] * 3
    assert (lattice.source < lattice.target).all() and (lattice.target[:-1] <= lattice.target[1:]).all()
    assert set(lattice.source.tolist()) == set(range(lattice.num_states - 1))
    assert set(lattice.target.tolist()) == set(range(1, lattice.num_states))
    assert 0 <= lattice.label.min() <= lattice.label.max() < len(lattice.words)
    assert all(map(math.isfinite, lattice.cost.tolist()))


def scan(data, symbols=TABLE, scale=None, piece=None, fst_text=()):
    """The lattices and errors in `data`, which arrives `piece` bytes at a time."""
    data = data.encode() if isinstance(data, str) else data
    pieces = [data[at : at + piece] for at in range(0, len(data), piece)] if piece else [data]
    return list(scan_source(Source(pieces, "input"), Settings.checked(symbols, scale, fst_text)))


def read(data, **options):
    (lattice,) = scan(data, **options)
    assert not isinstance(lattice, InputError), str(lattice)
    assert_invariants(lattice)
    return lattice


def best(data, **options):
    words, cost = read(data, **options).best_path()
    return " ".join(words), pytest.approx(cost, abs=1e-4)


def fault(data, **options):
    """The message of the one error in `data`."""
    (error,) = [item for item in scan(data, **options) if isinstance(item, InputError)]
    return str(error)


def best_times(lattice):
    return [
        tuple(round(time, 6) for time in lattice.times[arc].tolist())
        for arc in lattice.best_arcs()
        if lattice.label[arc]
    ]
