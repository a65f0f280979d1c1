"""The binaries in data/ are `build_binary probing` and `build_binary trie` of data/hotel.arpa."""

import gzip
import pickle
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slufst.errors import InputError, MissingDependencyError
from slufst.ngram.lm_files import read_lm

needs_kenlm = pytest.mark.skipif(not find_spec("kenlm"), reason="kenlm is built by hand: see docs/language-models.md")

DATA = Path(__file__).parent / "data"
SPELLINGS = {"": "", "<unk>": "<unk>", "un": "UN", "hotel": "HÔTEL", "a": "À", "paris": "PARIS", "zut": "zut"}
WORDS = list(SPELLINGS)

labels = st.integers(0, len(WORDS) - 1)
skips = st.lists(st.tuples(st.integers(0, 4), st.integers(1, 3), labels), max_size=7)


def paths(arcs, state):
    if state == 0:
        return [[]]
    return [[*path, label] for source, target, label in arcs if target == state for path in paths(arcs, source)]


@needs_kenlm
@pytest.mark.parametrize("name", ["probing.bin", "trie.bin"])
@given(spine=st.lists(labels, min_size=5, max_size=5), skips=skips)
def test_every_path_of_a_lattice_costs_what_kenlm_and_the_arpa_file_say(name, spine, skips):
    model, arpa = read_lm(DATA / name), read_lm(DATA / "hotel.arpa")
    arcs = [(state, state + 1, label) for state, label in enumerate(spine)]
    arcs = sorted(arcs + [(s, min(s + length, 5), label) for s, length, label in skips], key=lambda arc: arc[1])
    acceptor = model.acceptor_for(WORDS, *np.array(arcs, np.int32).T, language="fr")
    for path in paths(arcs, 5):
        words = [WORDS[label] for label in path if label]
        spelled = [SPELLINGS[word] for word in words]
        assert acceptor.cost(words) == pytest.approx(model.cost(spelled), abs=1e-4)
        assert acceptor.cost(words) == pytest.approx(arpa.cost(spelled), abs=1e-4)


@needs_kenlm
@pytest.mark.parametrize(
    ("damage", "cause"), [(lambda data: data[: len(data) // 2], "KenLM cannot read it"), (gzip.compress, "unpack")]
)
def test_a_binary_that_cannot_be_mapped_is_named(damage, cause, tmp_path):
    (tmp_path / "lm").write_bytes(damage((DATA / "probing.bin").read_bytes()))
    with pytest.raises(InputError, match=f"lm: .*{cause}"):
        read_lm(tmp_path / "lm")


@needs_kenlm
def test_it_can_be_sent_to_a_worker():
    model = read_lm(DATA / "trie.bin")
    assert pickle.loads(pickle.dumps(model)).cost(["UN", "HÔTEL"]) == model.cost(["UN", "HÔTEL"])


def test_only_binaries_need_kenlm(monkeypatch):
    monkeypatch.setitem(sys.modules, "kenlm", None)
    assert "PARIS" in read_lm(DATA / "hotel.arpa").words
    with pytest.raises(MissingDependencyError, match=r"needs kenlm.*give the ARPA file"):
        read_lm(DATA / "trie.bin")
