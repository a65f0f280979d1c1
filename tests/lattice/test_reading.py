import gzip
import lzma

import pytest

from slufst import read_corpus, read_lattice, read_lattices
from slufst._plumbing import source
from slufst._plumbing.source import Source
from slufst.errors import InputError, UsageError
from slufst.lattice.formats.common import Settings
from slufst.lattice.reading import scan_lattices, scan_source
from tests.lattice.helpers import fault, scan

IDS = "0 1 1\n1 2 2\n2\n"


def answers(inputs, **options):
    found = scan_lattices(inputs, **options)
    return [
        (item.id, item.cause if isinstance(item, InputError) else " ".join(item.best_path().words)) for item in found
    ]


def test_a_folder_is_read_in_order_around_its_bad_files(tmp_path):
    files = {
        "turn.10.fst.txt": IDS,
        "turn.2.txt": "a b",
        "turn.3.slf": "",
        "words.txt": "on 1\noff 2",
        ".DS_Store": "\0",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert answers([tmp_path, tmp_path / "absent.slf"]) == [
        ("turn.2", "a b"),
        ("turn.3", "the file is empty"),
        ("turn.10", "on off"),
        ("absent", "No such file or directory"),
    ]


def test_an_archive_of_one_empty_lattice(tmp_path):
    (tmp_path / "lat.1").write_text("u1 \n\n")
    assert answers(tmp_path) == [("u1", "")]


def test_an_slf_header_may_open_with_any_field():
    text = "hmms=models\n# counts\ntscale=0.01\nN=3 L=2\nI=0\nI=1\nI=2\nJ=0 S=0 E=1 W=on\nJ=1 S=1 E=2 W=SENT-END\n"
    assert [lattice.best_path().words for lattice in scan(text)] == [("on",)]


def test_an_empty_folder_is_an_error(tmp_path):
    with pytest.raises(InputError, match="holds no input"):
        next(read_lattices(tmp_path))


def test_a_given_table_comes_before_the_one_beside(tmp_path):
    (tmp_path / "a.fst.txt").write_text(IDS)
    (tmp_path / "words.txt").write_text("on 1\noff 2")
    (tmp_path / "other").write_bytes(b"\xef\xbb\xbfoff\t1 \r\n\r\n on  2\r\n")
    assert answers(tmp_path, symbols=tmp_path / "other") == [("a", "off on")]


def test_a_table_in_memory(tmp_path):
    (tmp_path / "a.fst.txt").write_text(IDS)
    for symbols in ({1: "on", 2: "off"}, ["<eps>", "on", "off"]):
        assert answers(tmp_path, symbols=symbols) == [("a", "on off")]
    with pytest.raises(UsageError, match="other way round"):
        answers(tmp_path, symbols={"on": 1, "off": 2})


@pytest.mark.parametrize("table", ["on 1\noff\n", "on 1\noff 1\n"])
def test_a_bad_table_is_named(tmp_path, table):
    (tmp_path / "a.fst.txt").write_text(IDS)
    (tmp_path / "words.txt").write_text(table)
    with pytest.raises(InputError, match=r"words.txt:2: expected a word and an id"):
        read_lattice(tmp_path / "a.fst.txt")


def test_read_lattice_wants_exactly_one(tmp_path):
    (tmp_path / "two.txt").write_text("on\noff\n")
    with pytest.raises(InputError, match="several"):
        read_lattice(tmp_path / "two.txt")
    with pytest.raises(UsageError, match="acoustic scale"):
        read_lattice(tmp_path / "two.txt", acoustic_scale=float("nan"))


@pytest.mark.parametrize(
    "text",
    [
        "2 3 bedroom flats\n",
        "2\n3\n",
        "1 2 3 4 5 6 7\n",
        "#1 hit\n",
        "(no) thanks\n",
        "[noise] on\n",
        "name it\n",
        "x=1 and N=2\n",
        "I-95 north\nB-52 bar\n",
    ],
)
def test_text_that_looks_like_something_else(text):
    assert [lattice.best_path().words for lattice in scan(text)] == [tuple(line.split()) for line in text.splitlines()]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ('// reply\n{"text": "on"}\n', "input:1: not valid JSON"),
        (b"RIFF\x24\0\0\0WAVE", "recording"),
        (b"ID3\x04\0\0", "binary"),
        (b"on\ncaf\x81\noff\n", "input:2: not UTF-8"),
        (b'{"text": "on"}\n{"text": "caf\xe9"}\n', "input:2: not UTF-8"),
        ("\\data\\\nngram 1=3\n", "language model"),
        ("# -logbase 1.0001\nFrames 210\n", "native Sphinx"),
        ("call A 0.25 0.30 on 0.9\n", "CTM"),
        ("version 2\nname u1\ninitial 0\n", "SRILM word lattice"),
        ("1\n00:00:00,000 --> 00:00:02,000\nTurn on.\n", "subtitles"),
        ("WEBVTT\n\n00:00.000 --> 00:02.000\nTurn on.\n", "subtitles"),
        (lzma.compress(b"on\n"), "unpack it first"),
        (gzip.compress(b"on\n" * 100, mtime=0)[:-12] + b"\xff" * 12, "gzip data"),
    ],
)
def test_what_is_not_read_is_named(data, message):
    try:
        assert message in fault(data)
    except InputError as error:
        assert message in str(error)


@pytest.mark.parametrize("line", [b"two\n", b"2\n", b'{"text": "two"}\n', b'{\n  "text" : "two"\n}\n'])
def test_a_pipe_is_answered_without_reading_ahead(line):
    asked = []
    pieces = (asked.append(turn) or line for turn in range(3))
    for turn, lattice in enumerate(scan_source(Source(pieces, "stdin", live=True), Settings()), 1):
        assert (len(asked), lattice.id) == (turn, f"stdin-{turn}")
    assert turn == 3


@pytest.mark.parametrize("kind", ["c.jsonl", "c.conll", "c.txt", "folder"])
def test_a_corpus_is_an_input_with_the_same_ids(tmp_path, kind):
    (tmp_path / "folder").mkdir()
    files = {
        "c.jsonl": '{"text": "to paris"}\n\n{"words": ["no"]}\n',
        "c.conll": "to O\nparis B-city\n\nno O\n",
        "c.txt": "## intent: go\n- to [paris](city)\nno\n",
        "folder/seq.in": "to paris\nno\n",
        "folder/seq.out": "O B-city\nO\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    corpus = read_corpus(tmp_path / kind)
    assert answers(tmp_path / kind) == [(corpus[0].id, "to paris"), (corpus[1].id, "no")]


def test_a_gzip_bomb_is_refused(tmp_path):
    (tmp_path / "bomb.gz").write_bytes(gzip.compress(b"a\n" * 500_000, mtime=0) * 100)
    assert "expands past the limit" in answers(tmp_path / "bomb.gz")[0][1]


@pytest.mark.parametrize("opening", [b"N=2 L=1\nI=0\n", b"u\n0 1 a\n1 2 a\n", b'{\n "text": "a",\n', b""])
def test_an_endless_record_is_refused(monkeypatch, opening):
    monkeypatch.setattr(source, "MAX_RECORD_BYTES", 100_000)
    monkeypatch.setattr(source, "MAX_LINE_CHARACTERS", 100_000)
    assert "over the limit" in fault(opening + b"# " * 100_000, piece=1000)
