import math
import struct

import numpy as np
import pytest

from slufst.fst.openfst_bytes import FlatFst, from_pynini, serialise_far, serialise_fst, to_pynini
from tests.lattice.helpers import best, fault, masses, read, scan

FLAT = FlatFst(
    1,
    np.array([0.5, np.inf]),
    *np.array([[1, 1], [3, 3], [1, 2]]),
    np.array([2.0, 1.0]),
    np.array([0, 0]),
    None,
    {0: "<eps>", 1: "off", 2: "on"},
)


@pytest.fixture
def openfst():
    return pytest.importorskip("pywrapfst")


def test_the_lattices_own_table_wins_and_final_weights_count():
    assert best(serialise_fst(FLAT), symbols={1: "on", 2: "off"}) == ("on", 1.5)


def test_pynini_round_trip(openfst):
    back = from_pynini(to_pynini(FLAT))
    assert (back.start, back.input_symbols, back.output_symbols) == (1, None, FLAT.output_symbols)
    assert [column.tolist() for column in back[1:7]] == [column.tolist() for column in FLAT[1:7]]


def test_const_and_log_read_like_vector(openfst):
    fst = to_pynini(FLAT)
    for other in (openfst.convert(fst, "const"), *(openfst.arcmap(fst, map_type=to) for to in ("to_log", "to_log64"))):
        assert masses(read(other.write_to_string())) == masses(read(serialise_fst(FLAT)))


def test_aligned_const():
    header = struct.pack("<ii5si8siiQqqq", 2125659606, 5, b"const", 8, b"standard", 1, 4, 0, 0, 2, 1)
    states = struct.pack("<f4If4I", math.inf, 0, 1, 0, 0, 0.5, 1, 0, 0, 0)
    assert best(header.ljust(80, b"\0") + states.ljust(48, b"\0") + struct.pack("<iifi", 2, 2, 1.0, 1)) == ("off", 1.5)


def test_an_unknown_state_count_means_all_that_follows():
    data = serialise_fst(FLAT).replace(struct.pack("<qqq", 1, 2, 2), struct.pack("<qqq", 1, -1, 0))
    assert best(data) == ("on", 1.5)


def test_an_empty_fst_is_an_empty_utterance(openfst):
    assert best(openfst.VectorFst().write_to_string()) == ("", 0)


@pytest.mark.parametrize("kind", ["sttable", "stlist"])
def test_archives_from_openfst(openfst, tmp_path, kind):
    writer = openfst.FarWriter.create(str(tmp_path / "a.far"), far_type=kind)
    writer["a"] = writer["abc"] = writer["abcd"] = to_pynini(FLAT)
    del writer
    found = scan((tmp_path / "a.far").read_bytes())
    assert [(lattice.id, lattice.best_path().words) for lattice in found] == [
        (key, ("on",)) for key in ("a", "abc", "abcd")
    ]


def test_openfst_finds_keys_in_our_archives(openfst, tmp_path):
    (tmp_path / "a.far").write_bytes(serialise_far(dict.fromkeys(["z", "é", "a"], serialise_fst(FLAT))))
    reader = openfst.FarReader.open(str(tmp_path / "a.far"))
    assert [reader[key].num_states() for key in ("é", "a", "z")] == [2, 2, 2]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (serialise_fst(FLAT._replace(output_symbols={1: "off"})), "word id 2 is not in the lattice's own symbols"),
        (serialise_fst(FLAT._replace(output_symbols=None)), "no symbol table"),
        (serialise_fst(FLAT._replace(target=np.array([0, 2]))), "not one of the 2 states"),
        (serialise_fst(FLAT._replace(cost=np.array([0, np.nan]))), "NaN"),
        (serialise_fst(FLAT._replace(finals=np.array([np.inf, np.inf]))), "no final state"),
        (serialise_fst(FLAT).replace(struct.pack("<qqq", 1, 2, 2), struct.pack("<qqq", 1, 2**40, 2)), "limit"),
        (serialise_fst(FLAT).replace(b"vector", b"ngram_"), "fstconvert"),
    ],
)
def test_faults_are_named(data, message):
    assert message in fault(data, symbols=None)
