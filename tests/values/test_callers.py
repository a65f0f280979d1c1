"""Callers' sentences through small grammars: a value is right, or its confidence says that it may not be."""

import functools
import tempfile
from datetime import datetime
from pathlib import Path

import pytest

import slufst

pytest.importorskip("pynini")

NOW = datetime(2027, 3, 10, 10)  # a Wednesday
SURE = 0.7


@functools.cache
def model_of(language, names):
    rules = "".join(f"public <{name}> = <slufst.{name}>;" for name in names.split())
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "callers.gram")
        path.write_text(f"#JSGF V1.0 UTF-8 {language};\ngrammar callers;\n{rules}")
        return slufst.train(grammars=path)


def concepts(language, names, sentence, **options):
    return model_of(language, names).decode(sentence, now=NOW, **options).concepts


@pytest.mark.parametrize(
    ("language", "names", "sentence", "expected"),
    [
        ("en", "cardinal", "it was five below zero", ["-5"]),
        ("en", "cardinal", "between fifty and two hundred", ["50", "200"]),
        ("en", "money", "between $50 and $200", ["50 USD", "200 USD"]),
        ("en", "money", "send twenty dollars fifty to Ann", ["20.50 USD"]),
        ("en", "money", "pay Club7 30eur", ["30 EUR"]),
        ("en", "date", "I know that Friday is busy", ["2027-03-12"]),
        ("en", "date", "a week ago yesterday", ["2027-03-02"]),
        ("en", "date", "Friday after lunch", ["2027-03-12"]),
        ("en", "past_date", "I paid on the third of March", ["2027-03-03"]),
        ("en", "code", "the reference is alpha bravo charlie", ["ABC"]),
        ("en", "code", "my code is 4 7 1 9", ["4719"]),
        ("en", "phone", "four one five five five five twelve hundred", ["4155551200"]),
        ("fr", "cardinal", "cinq degrés en dessous de zéro", ["-5"]),
        ("fr", "code", "ma référence est A B 1 2 3", ["AB123"]),
    ],
)
def test_a_clear_value_is_sure(language, names, sentence, expected):
    assert [each.value for each in concepts(language, names, sentence) if each.confidence > SURE] == expected


@pytest.mark.parametrize(
    ("language", "names", "sentence", "expected"),
    [
        ("en", "date", "a week ago Monday", "2027-03-01"),
        ("en", "past_date", "22nd July", "2026-07-22"),
        ("en", "past_date", "I was born on the third of May", "2026-05-03"),
        ("en", "past_date", "22nd of July 19", "2019-07-22"),
        ("fr", "date", "vendredi dans deux semaines", "2027-03-26"),
    ],
)
def test_a_likely_value_is_offered_with_doubt(language, names, sentence, expected):
    (concept,) = concepts(language, names, sentence)
    assert (concept.value, 0.5 < concept.confidence < SURE) == (expected, True)


@pytest.mark.parametrize(
    ("language", "names", "sentence"),
    [
        ("en", "cardinal", "three or four hundred"),
        ("en", "cardinal", "room one oh five"),
        ("en", "money", "$50 to 60k"),
        ("en", "money", "send 20 dollars 10 times"),
        ("en", "money", "nineteen ninety nine dollars"),
        ("en", "money", "the bag weighs fifty pounds"),
        ("en", "date", "the Friday after"),
        ("en", "date", "in two weeks and three days"),
        ("en", "date", "Tuesday two weeks ago"),
        ("en", "time cardinal", "call me back at 2:30"),
        ("en", "time cardinal", "from ten to two pm"),
        ("en", "period", "the last two weeks of June"),
        ("en", "period", "the weekend before Christmas"),
        ("en", "code", "I need a TV"),
        ("en", "code", "AB12 or AB13"),
        ("en", "phone", "call 555 0132 24 hours a day"),
        ("fr", "cardinal", "deux ou trois cents"),
        ("fr", "date", "dans trois jours ouvrés"),
        ("fr", "date", "le 15 de chaque mois"),
    ],
)
def test_a_value_that_may_be_wrong_says_so(language, names, sentence):
    assert concepts(language, names, sentence)[0].confidence < 0.5


@pytest.mark.parametrize(
    ("language", "names", "sentence"),
    [
        ("en", "cardinal", "one moment please"),
        ("en", "money", "I won two tickets"),
        ("en", "date", "we're open 24/7"),
        ("en", "code", "why are you so slow"),
        ("en", "code", "I paid $45"),
        ("fr", "code", "il y a un problème"),
        ("fr", "code", "on a deux enfants"),
    ],
)
def test_everyday_words_are_no_value(language, names, sentence):
    assert concepts(language, names, sentence) == ()


def test_a_lone_number_is_a_count_unless_something_makes_it_an_hour():
    def names(sentence, **options):
        return [each.name for each in concepts("en", "time cardinal", sentence, **options)]

    assert names("two") == names("make it three") == ["cardinal"]
    assert names("two pizzas at seven") == ["cardinal", "time"]
    assert names("at seven") == names("two", expect="time") == ["time"]


def test_letters_by_their_bare_names_are_less_sure_than_those_of_an_alphabet():
    bare, spelled = (concepts("en", "code", text)[0] for text in ("s f b d 4", "sierra foxtrot bravo delta 4"))
    assert bare.value == spelled.value == "SFBD4"
    assert bare.confidence < 0.9 < spelled.confidence
