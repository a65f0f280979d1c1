import itertools

import pytest

import slufst
from slufst.corpus.formats.markup import parse_markup
from slufst.lattice.formats.json_lines import lattice_from_record

CITIES = ["paris", "lyon", "nice", "lille"]
NUMBERS = ["two", "three", "ten"]


def line(markup, id=""):
    return slufst.Utterance(id, *parse_markup(markup))


@pytest.fixture(scope="package")
def model():
    frames = ["a room in [{0}](city)", "[{1}](nights) nights in [{0}](city)", "for [{1}](nights) nights", "thanks"]
    corpus = [line(frame.format(*values)) for frame in frames for values in itertools.product(CITIES, NUMBERS)]
    return slufst.train(corpus, tagger="hmm")


@pytest.fixture(scope="package")
def trial():
    """Lattices and their reference. The recogniser is right, wrong within reach of a concept, and slightly wrong."""
    turns = {
        "right": ("a room in [lyon](city)", {"a room in lyon": 0, "a room in nice": -2}),
        "<i>mended</i>": ("a room in [paris](city)", {"a room in thanks": 0, "a room in paris": -0.1}),
        "close": ("for [ten](nights) nights", {"for two nights": 0, "for ten nights": -1}),
    }
    lattices = [
        lattice_from_record({"id": id, "alternatives": [{"text": t, "score": s} for t, s in heard.items()]})
        for id, (_, heard) in turns.items()
    ]
    return lattices, [line(markup, id) for id, (markup, _) in turns.items()]
