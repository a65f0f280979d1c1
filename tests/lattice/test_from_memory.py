"""Replies, n-best lists, bytes and open files that a program already holds."""

import dataclasses
import gzip
import io
import json
import types
from datetime import date

import pytest

import slufst
from slufst.decoding.inputs import as_lattice
from slufst.errors import InputError, UsageError
from slufst.lattice.writing import serialise
from tests.lattice.helpers import masses

REPLY = {"results": [{"alternatives": [{"transcript": "two bags"}]}]}


@dataclasses.dataclass
class Segment:
    start: float
    end: float
    text: str


class MessageType(type):
    def to_dict(cls, message):
        return REPLY


def sdk(**attributes):
    return types.SimpleNamespace(**attributes)


def channels(*texts):
    return {"results": {"channels": [{"alternatives": [{"transcript": text}]} for text in texts]}}


@pytest.mark.parametrize(
    "make",
    [
        lambda: REPLY,
        lambda: '{\n  "text" : "two bags"\n}',
        lambda: json.dumps(REPLY).encode(),
        lambda: sdk(to_dict=lambda: REPLY),
        lambda: sdk(model_dump=lambda: REPLY),
        lambda: sdk(json=json.dumps(REPLY)),
        lambda: MessageType("Response", (), {})(),
        lambda: sdk(transcript=sdk(results=[sdk(is_partial=False, alternatives=[sdk(transcript="two bags")])])),
        lambda: (Segment(0, 1, text) for text in (" two", " bags")),
        lambda: ['{"partial": "two"}', '{"text": "two bags"}'],
        lambda: channels("two bags", "two bags"),
        lambda: channels("", "two bags"),
        lambda: iter(["two", "bags"]),
    ],
)
def test_every_form_of_a_reply(make):
    assert masses(as_lattice(make())) == {"two bags": 1}


@pytest.mark.parametrize(
    "nbest",
    [
        [("six bags", -0.6931), ("sixty bags", -1.3863)],
        [["six bags", 0.5], ["sixty bags", 0.25]],
        [{"text": "six bags", "confidence": 0.5}, {"text": "sixty bags", "confidence": 0.25}],
        [{"text": "six bags", "score": -0.6931}, {"text": "sixty bags", "score": -1.3863}],
        [{"transcript": "six bags", "confidence": 0.5}, {"transcript": "sixty bags", "confidence": 0.25}],
    ],
)
def test_scored_lists(nbest):
    assert masses(as_lattice(nbest)) == pytest.approx({"six bags": 0.5, "sixty bags": 0.25}, abs=1e-4)


def test_sentences_in_a_list_are_alternatives():
    assert list(masses(as_lattice(["six bags", "sixty bags"]))) == ["six bags", "sixty bags"]
    assert as_lattice(["fly", "to", "new york"]).best_path().words == ("fly", "to", "new york")
    with pytest.raises(UsageError, match="both words and phrases"):
        as_lattice(["six", "sixty", "six bags"])


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ({"partial": "two"}, "no final result"),
        (channels("gate forty", "two bags"), "2 channels or turns"),
        ({"error": {"message": "quota"}}, "quota"),
        ('{"text": "two', "not valid JSON"),
        ({"text": "two", "now": "Friday"}, '"now" is a time'),
    ],
)
def test_what_is_not_one_utterance_says_why(reply, message):
    with pytest.raises(InputError, match=message):
        as_lattice(reply)


def test_a_line_s_own_expect_and_now_are_honoured():
    model = slufst.load("hotel-en")
    lines = [{"text": "three", "expect": ["nights"]}, {"text": "arriving tomorrow", "now": "2031-05-06T10:00"}]
    for inputs in (lines, slufst.read_corpus(lines), slufst.read_lattices("\n".join(map(json.dumps, lines)).encode())):
        nights, arrival = (model.decode(each).concepts[0] for each in inputs)
        assert (nights.name, arrival.parsed) == ("nights", date(2031, 5, 7))


def test_bytes_and_open_files(tmp_path):
    slf = serialise(slufst.Lattice.from_text("two bags", "u"), "slf")
    (tmp_path / "a.fst.txt").write_text("0 1 1\n1 2 2\n2\n")
    (tmp_path / "words.txt").write_text("two 1\nbags 2\n")
    with (tmp_path / "a.fst.txt").open() as text, (tmp_path / "a.fst.txt").open("rb") as binary:
        for content in (slf, gzip.compress(slf), io.BytesIO(slf), io.StringIO(slf.decode()), text, binary, REPLY):
            assert slufst.read_lattice(content).best_path().words == ("two", "bags")
            assert not getattr(content, "closed", False)


def test_a_stream_of_replies_is_read_as_it_comes():
    sent = []
    stream = slufst.read_lattices(sent.append(text) or {"text": text} for text in ("on", "off"))
    assert (next(stream).best_path().words, sent) == (("on",), ["on"])
