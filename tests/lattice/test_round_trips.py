"""Write, read, compare; then damage what was written."""

import functools
import gzip
import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import format_writers as writers
from slufst.errors import InputError
from slufst.lattice.formats.alternatives import lattice_from_slots
from slufst.lattice.writing import serialise
from tests.lattice.helpers import WORDS, assert_invariants, assert_same_paths, lattices, networks, scan

IDS = {word: id for id, word in enumerate(WORDS)}
TABLE = dict(enumerate(WORDS))
LATTICE_WRITERS = {
    "slf": lambda lattice, ids: serialise(lattice, "slf"),
    "fst": lambda lattice, ids: serialise(lattice, "fst"),
    "kaldi": writers.kaldi_binary,
    "kaldi-double": functools.partial(writers.kaldi_binary, real="d"),
    "kaldi-expanded": functools.partial(writers.kaldi_binary, compact=False),
    "kaldi-expanded-double": functools.partial(writers.kaldi_binary, compact=False, real="d"),
    "kaldi-text": writers.kaldi_text,
    "kaldi-expanded-text": functools.partial(writers.kaldi_text, compact=False),
    "att": writers.att_text,
    "att-acceptor": functools.partial(writers.att_text, acceptor=True),
    "plf": writers.plf,
}
NETWORK_WRITERS = {
    "mesh": writers.mesh,
    "sausage": writers.sausage_binary,
    "sausage-text": writers.sausage_text,
    "json": writers.json_confusion,
}
WRITERS = LATTICE_WRITERS | NETWORK_WRITERS
TEXT_FORMATS = [
    "slf",
    "kaldi-text",
    "kaldi-expanded-text",
    "att",
    "att-acceptor",
    "plf",
    "mesh",
    "sausage-text",
    "json",
]
EXAMPLE = lattice_from_slots([[("on", 0.5), ("l'été", 0.25)], [("", 0.5), ("off", 0.125)], [("'em", 0.5)]], id="0a")


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=30)
@given(data=st.data())
def test_what_is_written_is_read(name, data):
    kind = lattices() if name in LATTICE_WRITERS else networks()
    written = data.draw(st.lists(kind, min_size=1, max_size=1 if name.startswith("att") else 3))
    content = b"".join(WRITERS[name](lattice, IDS) for lattice in written)
    found = scan(gzip.compress(content) if data.draw(st.booleans()) else content, TABLE)
    assert len(found) == len(written)
    for one, other in zip(found, written):
        assert_same_paths(one, other)


@pytest.mark.parametrize("name", [name for name in WRITERS if not name.startswith("att")])
@pytest.mark.parametrize("piece", [3, 1000])
def test_a_stream_may_arrive_in_any_pieces(name, piece):
    found = scan(b"".join(WRITERS[name](replace(EXAMPLE, id=str(key)), IDS) for key in range(150)), TABLE, piece=piece)
    assert len(found) == 150
    for lattice in found:
        assert_same_paths(lattice, EXAMPLE)


SAVED_AS = {
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "cr": lambda data: data.replace(b"\n", b"\r"),
    "bom": lambda data: b"\xef\xbb\xbf" + data,
    "stray spaces": lambda data: b" " + data.replace(b"\n", b" \t\n "),
    "no last line end": lambda data: data.rstrip(),
    "blank rows": lambda data: b"\n" + data.replace(b"\n", b"\n\n"),
}


@pytest.mark.parametrize("name", TEXT_FORMATS)
@pytest.mark.parametrize("change", SAVED_AS)
def test_text_reads_the_same_however_it_was_saved(name, change):
    copies = 1 if name.startswith("att") else 2
    found = scan(SAVED_AS[change](WRITERS[name](EXAMPLE, IDS) * copies), TABLE)
    if name == "plf":  # an empty line is an empty lattice
        found = [lattice for lattice in found if lattice.label.any()]
    assert len(found) == copies
    for lattice in found:
        assert_same_paths(lattice, EXAMPLE)


@pytest.mark.parametrize("name", [name for name in WRITERS if name not in TEXT_FORMATS])
def test_a_truncated_binary_is_an_error(name):
    data = WRITERS[name](EXAMPLE, IDS)
    for size in range(8, len(data)):
        assert [type(item) for item in scan(data[:size], TABLE)] == [InputError]


@pytest.mark.parametrize("name", WRITERS)
def test_damage_gives_a_sound_lattice_or_our_own_error(name):
    generator, data = random.Random(0), WRITERS[name](EXAMPLE, IDS) * 2
    for _ in range(200):
        at = generator.randrange(len(data))
        filling = generator.choice([b"", b"\xff\xff\xff\x7f", b"\xff", b"9999999999", b"nan", b"\n", b"-", b"\0"])
        for item in scan(data[:at] + filling + data[at + generator.randrange(5) :], TABLE):
            if isinstance(item, InputError):
                assert item.id and str(item).startswith("input")
            else:
                assert_invariants(item)
