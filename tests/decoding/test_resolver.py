from dataclasses import replace
from datetime import datetime

import pytest

import slufst
from slufst.decoding import resolver
from slufst.decoding import word_cache as words
from slufst.values.values import Values
from tests.toys import corpus


@pytest.fixture
def model():
    return slufst.load("hotel-en")


def values(result):
    return [concept.value for concept in result.concepts]


def test_remembered_dates_follow_the_clock(model, monkeypatch):
    assert values(model.decode("arriving tomorrow", now=datetime(2030, 1, 1))) == ["2030-01-02"]
    for day in (5, 6):
        monkeypatch.setattr(resolver.time, "time", datetime(2031, 1, day).timestamp)
        assert values(model.decode("arriving tomorrow")) == [f"2031-01-0{day + 1}"]


def test_what_is_remembered_is_bounded(model, monkeypatch):
    monkeypatch.setattr(resolver, "MAX_PHRASES_KEPT", 5)
    monkeypatch.setattr(words, "MAX_TOKENS_KEPT", 5)
    for number in [*range(2, 10)] * 2:
        assert values(model.decode(f"we are {number} adults")) == [str(number)]
    assert len(model.decoder._resolver._known) <= 5
    assert len(model.decoder._word_cache) <= 5


def test_a_phrase_is_remembered_with_its_own_tokens():
    line = {"words": ["play", "x", "y"], "concepts": [{"concept": "song", "value": "x y", "start": 1, "end": 3}]}
    model = slufst.train([line | {"id": str(number)} for number in range(20)])
    for title in ("x z", "X Z", "x , z", "x z", "x .. z", "x \u2e2e z"):
        assert values(model.decode(f"play {title}")) == [title]


PAIRS = [
    "play [blue moon](song)", "play [Blue Moon](song)", "play [the wall](song: wall)", "play [hey](song)",
    "play [help](song: help me)", "play [help](song)", "skip [yesterday](-song)",
]  # fmt: skip


@pytest.mark.parametrize(
    "title", ["blue moon", "BLUE moon", "the wall", "wall", "hey", "Hey", "help", "yesterday", "x y"]
)
def test_the_short_way_to_a_value_gives_what_the_long_way_does(title, monkeypatch):
    model = slufst.train(corpus(*PAIRS * 4))
    short = model.decode(f"play {title}", nbest=3, values=3)
    assert short.concepts
    monkeypatch.setattr(Values, "plain_pairs", lambda *_: None)
    assert replace(model).decode(f"play {title}", nbest=3, values=3) == short
