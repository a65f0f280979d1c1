"""Tables and transcripts with ids are read, other documents are refused by name, and plain text stays text."""

import subprocess
import sys
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slufst import Concept, Lattice, read_corpus, read_lattice, read_lattices
from slufst._plumbing.source import Source
from slufst.corpus.corpus_files import parse_corpus
from slufst.errors import InputError, UsageError
from slufst.lattice.formats.common import Settings
from slufst.lattice.reading import scan_lattices, scan_source
from slufst.lattice.writing import write_lattices
from tests.lattice.helpers import assert_invariants, best, fault, scan

WANTED = [("utt1", "un café, please"), ("utt2", "two bags")]
FILES = {
    "a.csv": 'id,text\nutt1,"un café, please"\nutt2,two bags\n',
    "titled.csv": "Our calls;\n;\nTranscript;Utterance ID\nun café, please;utt1\n;\ntwo bags;utt2\n",
    "a.tsv": "utt1\tun café, please\nutt2\ttwo bags\n",
    "sheet.txt": "path\tsentence\nclips/utt1.wav\tun café, please\nclips/utt2.wav\ttwo bags\n",
    "text": "utt1 un café, please\nutt2 two bags\n",
    "hypotheses": "utt1 un café, please\nutt2 two bags\n",
    "a.trn": ";; comment\nun café, please (utt1)\ntwo bags (utt2)\n",
    "sphinx.hyp": "un café, please (utt1 -5210)\ntwo bags (utt2 -977)\n",
}


def spoken(lattices):
    return [(lattice.id, " ".join(lattice.best_path().words)) for lattice in lattices]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_ids_are_ids_in_inputs_and_references(tmp_path, name, encoding):
    (tmp_path / name).write_bytes(FILES[name].replace("\n", "\r\n").encode(encoding))
    assert spoken(read_lattices(tmp_path / name)) == WANTED
    assert [(line.id, " ".join(line.words)) for line in read_corpus(tmp_path / name)] == WANTED


def test_a_table_s_other_columns(tmp_path):
    (tmp_path / "a.csv").write_text("text,intent,expect,now,agent\n[two](bags),check,bags,2027-03-01,Kim\n")
    with pytest.warns(UserWarning, match="not read: 'agent'"):
        (line,), lattice = read_corpus(tmp_path / "a.csv"), read_lattice(tmp_path / "a.csv")
    assert (line.intent, line.concepts) == ("check", (Concept("bags", "two", 0, 1),))
    assert (lattice.expect, lattice.now) == (("bags",), datetime(2027, 3, 1))


def test_a_bad_row_loses_no_other():
    assert fault("utt1 one bag\nstray words\nutt2 no\n").startswith("input:2: the line 'stray words' lacks the id")
    assert len(scan("id,text\n1,one bag\n2,no, two\n3,three\n")) == 3
    assert fault("id,text\n1,one bag\n2,no, two\n3,three\n").startswith("input:3: the row has 3 cells")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<?xml version="1.0"?>\n<result>\n<interpretation confidence="9">', "NLSML"),
        ('<grammar xmlns="http://www.w3.org/2001/06/grammar">\n<rule id="a">', "SRGS"),
        ("<calls>\n <call>two bags</call>\n</calls>", "XML"),
        ('version: "3.1"\nnlu:\n- intent: greet\n  examples: |\n    - hi\n', "Rasa YAML"),
        ("language: en\nintents:\n  TurnOn:\n", "YAML"),
        ("NBestList2.0\n(-88) two bags\n", "SRILM n-best"),
        ("-2100.5 -14.2 2 two bags\n", "SRILM n-best"),
        ("utt1 exp/lat.7:19\n", "Kaldi script"),
        ("utt1 /audio/utt1.wav\n", "Kaldi script"),
        ("call1 A kim 0.50 2.25 two bags\n", "STM"),
        ("id,remark\n1,two bags\n", "columns 'id', 'remark'"),
        ("id,reference,hypothesis\n1,two bags,to bags\n", 'call one "text"'),
        ("two bags\tcheck in\none bag\tcheck in\n", "which of the columns"),
        ("desk01 two bags\ndesk02 one bag\n", "give --format kaldi-text or --format text"),
    ],
)
def test_other_files_are_refused_by_name(content, message):
    assert message in fault(content)


@pytest.mark.parametrize(
    "text",
    [
        "seat B-4\nseat B-31\n",
        "type O\nsend an E-mail\n",
        "3 4 people\n2 3 bags\n3\n",
        "SW1A 1AA\nEC1A 1BB\n",
        "2nd floor\n3rd floor\n",
        "415-555-0100 is mine\n212-555-0199 is hers\n",
        "2027-01-05 please\n2027-02-11 then\n",
        "BA117 to boston\nAF22 to paris\n",
        "play dune (2021)\nplay heat (1995)\n",
        "text, please\nno, call me\n",
        "N=2 please\n",
        "<unk> bags\n",
        "note: two bags\nname: kim\n",
        "meet at 10:30\n",
        "U2 songs\n",
        "train66 to leeds\n",
        "play intro.wav\n",
        "open example.org:8080\n",
        "pay kim 12.50 3.20 today\n",
    ],
)
def test_plain_text_is_never_another_format(text):
    assert [words for _, words in spoken(scan(text))] == text.splitlines()


def test_a_named_format_settles_doubt():
    content = b"desk01 two bags\ndesk02 one bag\n"
    assert spoken(read_lattices(content, format="kaldi-text"))[0] == ("desk01", "two bags")
    assert spoken(read_lattices(content, format="text"))[0] == ("input-1", "desk01 two bags")
    with pytest.raises(UsageError, match="one of text, json"):
        read_lattice(content, format="xml")


@pytest.mark.parametrize(
    "first",
    [b"204 \n", b"#7\n", b"# \n", b"name kim\n", b"0 1 bags\n", b'{"text": "a",\n', b'[{"text":\n', b"utt_1 \n"],
)
def test_a_pipe_answers_its_first_line_at_once(first):
    def pieces():
        yield first
        pytest.fail("it waited for a second line")

    assert next(scan_source(Source(pieces(), "stdin", live=True), Settings())).id


def test_a_pipe_of_text_may_turn_out_to_be_something_else():
    pieces = [b"two bags\n", b'{"id": "b", "text": "one"}\n', b"0\t1\tone\n"]
    first, second, third = scan_source(Source(pieces, "stdin", live=True), Settings())
    assert spoken([first, second]) == [("stdin-1", "two bags"), ("b", "one")] and "--format" in third.cause


def test_a_probability_of_zero_is_not_an_absent_field():
    links = "J=0 S=0 E=1 W=to\nJ=1 S=1 E=2 W=oslo a=0.1 l=0.5\nJ=2 S=1 E=2 W=rome a=0.9 l=0\n"
    assert best("base=0\nN=3 L=3\n" + links) == ("to oslo", 2.9957)


def test_what_a_folder_passes_over_is_named(tmp_path):
    (tmp_path / "more").mkdir()
    for name in ("a.txt", "README.md", "words.txt", ".hidden"):
        (tmp_path / name).write_text("on")
    with pytest.warns(UserWarning, match=r"passed over .*: README\.md, more$"):
        assert spoken(read_lattices(tmp_path)) == [("a", "on")]


def test_a_program_does_not_read_its_own_output(tmp_path):
    (tmp_path / "a.txt").write_text("on")
    code = "import sys, slufst; print(flush=True); print([item.id for item in slufst.read_lattices(sys.argv[1])])"
    with (tmp_path / "out.txt").open("w") as output:
        print("off", file=output, flush=True)
        done = subprocess.run([sys.executable, "-c", code, tmp_path], stdout=output, stderr=subprocess.PIPE, text=True)
    assert (tmp_path / "out.txt").read_text().split() == ["off", "['a']"] and "own output" in done.stderr


@pytest.mark.parametrize("id", ["calls/7", "turn.wav", ".a b%", "été:1", "words"])
@pytest.mark.parametrize(
    ("name", "format"), [("a.fst", None), ("a.far", None), ("a.slf", None), ("a", "fst"), ("a", "slf")]
)
def test_ids_survive_conversion(tmp_path, id, name, format):
    write_lattices([Lattice.from_text("on", id)], tmp_path / name, format)
    assert [item.id for item in scan_lattices(tmp_path / name)] == [id]


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(max_examples=500, derandomize=True, deadline=None)
@given(st.sampled_from(list(FILES)), st.sampled_from(["utf-8", "utf-16", "cp1252"]), st.data())
def test_damage_gives_sound_utterances_or_our_own_error(name, encoding, data):
    content = FILES[name].encode(encoding)
    start = data.draw(st.integers(0, len(content)))
    noise = data.draw(st.lists(st.sampled_from(b'",;\t\r\n()[] \0\x81\xe9a1'), max_size=4))
    content = content[:start] + bytes(noise) + content[start + data.draw(st.integers(0, 30)) :]
    for item in scan_source(Source([content], name), Settings()):
        if not isinstance(item, InputError):
            assert_invariants(item)
            "".join([item.id, *item.words]).encode()
    try:
        assert all(line.id for line in parse_corpus(Source([content], name)))
    except InputError as error:
        assert error.cause
