from datetime import datetime

import pytest

import slufst
from slufst import Concept, Utterance
from slufst.corpus.overlaps import segment, warn_of_overlaps


def said(text, *spans):
    found = segment(text.split(), [Concept("c", value, start, end) for value, start, end in spans], "en")
    return [" ".join(found.words[span.concept.start : span.concept.end]) for span in found.spans], found.overlapped


@pytest.mark.parametrize(
    ("text", "spans", "parts"),
    [
        ("June 21-24", [("2027-06-21", 0, 2), ("2027-06-24", 1, 2)], ["june twenty one", "twenty four"]),
        ("21-24 June", [("2027-06-21", 0, 1), ("2027-06-24", 0, 2)], ["twenty one", "twenty four june"]),
        ("$145", [("145", 0, 1), ("dollar", 0, 1)], ["one hundred forty five", "dollars"]),
        ("90€/night", [("90", 0, 1), ("EUR", 0, 1), ("night", 0, 1)], ["ninety", "euros", "night"]),
        ("2-night sea-view", [("2", 0, 1), ("sea", 1, 2)], ["two night", "sea view"]),
    ],
)
def test_concepts_divide_a_token_that_they_share(text, spans, parts):
    assert said(text, *spans) == (parts, [])


@pytest.mark.parametrize("inner", [("grand", 0, 1), ("grand hotel", 0, 2), ("le havre", 2, 3)])
def test_a_concept_inside_another_is_reported(inner):
    assert said("grand hotel le-havre", ("x", 0, 3), inner) == (["grand hotel le havre"], ["c"])
    line = Utterance("u7", ("grand", "hotel", "le-havre"), (Concept("hotel", "x", 0, 3), Concept("part", *inner)))
    with pytest.warns(UserWarning, match=r"utterance u7: the concept 'part' overlaps another.* 1 more"):
        warn_of_overlaps([line, line], "en")


def test_our_own_output_trains_the_same_answers():
    now, bundled = datetime(2031, 2, 3), slufst.load("hotel-en")
    texts = ["staying August 14-18", "from 2-9 July", "at most $85 a night"]
    results = [bundled.decode(text, now=now) for text in texts]
    assert [concept.value for concept in results[0].concepts[-2:]] == ["2031-08-14", "2031-08-18"]
    retrained = slufst.train([result.to_json() for result in results] * 3, tagger="hmm")
    for text, result in zip(texts, results):
        assert [c[:5] for c in retrained.decode(text, now=now).concepts] == [c[:5] for c in result.concepts]
