import gzip
from dataclasses import replace

import pytest

from benchmarks.format_writers import kaldi_binary, sausage_binary
from slufst import Lattice
from slufst.errors import InputError
from tests.lattice.helpers import best_times, read, scan

LATTICE = Lattice.from_text("on off")


def test_transition_ids_give_times():
    assert best_times(read(kaldi_binary(replace(LATTICE, id="a")))) == [(0.0, 0.2), (0.2, 0.4)]


@pytest.mark.parametrize("write", [kaldi_binary, sausage_binary])
@pytest.mark.parametrize("damage", ["word", "count"])
def test_a_bad_entry_loses_no_other(write, damage):
    first, last = (write(replace(LATTICE, id=key)) for key in ("first", "last"))
    bad = write(replace(LATTICE, id="bad"), {"on": 99, "off": 2})
    if damage == "count":
        at = 7 if write is sausage_binary else bad.index(b"44") + 26
        bad = bad[:at] + b"\xff\xff\xff\x7f" + bad[at + 4 :]
    found = scan(first + bad + last)
    assert [type(item) for item in found] == [Lattice, InputError, Lattice]
    assert [item.id for item in found[:2]] == ["first", "bad"] and found[2].id.endswith("last")


def test_a_truncated_gzip_gives_what_it_holds():
    packed = gzip.compress(b"".join(kaldi_binary(replace(LATTICE, id=f"u{key}")) for key in range(500)))
    *whole, error = scan(packed[: len(packed) // 2])
    assert len(whole) > 100 and all(isinstance(item, Lattice) for item in whole)
    assert "truncated" in str(error)
