"""Text in any usual encoding is read, and writing never destroys a file of another kind."""

import gzip
import os
import stat

import pytest

from slufst import Lattice
from slufst._plumbing.files import LATTICE_FILE, MODEL_FILE, atomic_write, check_replaceable, read_text
from slufst.errors import InputError
from slufst.lattice.writing import write_lattices
from slufst.model import BUNDLED


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["é", "€5", "préférée", "A+;*;–", "1\xa0200 €\n±§", "plain", ""])
def test_short_and_odd_text_is_decoded(tmp_path, text, encoding):
    (tmp_path / "a").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_text(tmp_path / "a") == text


@pytest.mark.parametrize("name", ["a.fst", "a.far", "a.slf", "a.slf.gz"])
def test_lattices_replace_lattices_only(tmp_path, name):
    for _ in range(2):
        write_lattices([Lattice.from_text("on")], tmp_path / name)
    notes = gzip.compress(b"my notes") if name.endswith("gz") else b"my notes"
    (tmp_path / name).write_bytes(notes)
    with pytest.raises(InputError, match="not a lattice file, so it is not overwritten"):
        write_lattices([Lattice.from_text("on")], tmp_path / name)
    assert (tmp_path / name).read_bytes() == notes


def test_a_model_or_an_empty_file_may_be_replaced_by_a_model(tmp_path):
    (tmp_path / "empty").touch()
    for path in (BUNDLED / "hotel-en.slufst", tmp_path / "empty", tmp_path / "absent"):
        check_replaceable(path, MODEL_FILE)
    with pytest.raises(InputError, match="not a lattice"):
        check_replaceable(BUNDLED / "hotel-en.slufst", LATTICE_FILE)


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_replacing_follows_a_link_and_keeps_the_permissions(tmp_path):
    real, link = tmp_path / "v1", tmp_path / "current"
    real.write_bytes(b"old")
    real.chmod(0o640)
    link.symlink_to(real.name)
    with atomic_write(link) as file:
        file.write(b"new")
    assert link.is_symlink() and real.read_bytes() == b"new" and stat.S_IMODE(real.stat().st_mode) == 0o640
    with pytest.raises(ZeroDivisionError), atomic_write(link) as file:
        file.write(b"%d" % (1 / 0))
    assert real.read_bytes() == b"new" and len(list(tmp_path.iterdir())) == 2
