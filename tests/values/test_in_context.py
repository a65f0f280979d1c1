"""Values in whole sentences: what is left over beside them, what is no value, and what the sentence adds."""

import functools
from datetime import date, datetime

import pytest

import slufst
from slufst.languages.normalise import matching_words
from slufst.result import Concept
from slufst.values.builtins import builtin_transducer
from slufst.values.in_context import ContextReader
from slufst.values.values import Values

NOW = datetime(2027, 1, 4, 10)  # a Monday


@functools.cache
def values_of(name, language):
    return Values(grammars={name: (builtin_transducer(name, language),)})


def adjusted(name, sentence, language="en", known=(), **options):
    """The (value, confidence) of each phrase in brackets, read as `name`. A bar cuts a token."""
    tokens, concepts, values = [], [], values_of(name, language)
    for at, part in enumerate(sentence.replace("]", "[").split("[")):
        own = part.replace("|", "").split()
        if at % 2:
            words = matching_words(max(part.split("|"), key=lambda side: sum(map(str.isdigit, side))).split(), language)
            text, parsed, _, share, source = values.resolve(name, words, own, NOW)[0]
            span = len(tokens), len(tokens) + len(own)
            concepts.append(Concept(name, text, *span, confidence=share, parsed=parsed, source=source))
        tokens += own
    reader = ContextReader(values, language, known)
    found = reader.adjusted(concepts, tokens, NOW, **{"matched": False} | options)
    return [(each.value, pytest.approx(each.confidence, abs=0.01)) for each in found]


@pytest.mark.parametrize(
    ("language", "name", "sentence"),
    [
        ("en", "cardinal", "[five] eighths"),
        ("en", "cardinal", "[seven] and a half"),
        ("en", "cardinal", "the [forty] second try"),
        ("en", "cardinal", "several [thousand]"),
        ("en", "cardinal", "[ninety] euros"),
        ("en", "cardinal", "[7|M] viewers"),
        ("en", "decimal", "[330|ml]"),
        ("en", "decimal", "[14] [600]"),
        ("en", "ordinal", "the [second] to last"),
        ("en", "money", "[Z|$40]"),
        ("en", "money", "[nine pounds] and a half"),
        ("en", "duration", "[a day] and three quarters"),
        ("en", "duration", "[4-|16 weeks]"),
        ("en", "date", "every [Thursday]"),
        ("en", "date", "the week of [March 8]"),
        ("en", "date", "[Sunday March 8]"),
        ("en", "date", "[31 April]"),
        ("en", "date", "[March 8 45] guests"),
        ("en", "past_date", "[8 March 2041]"),
        ("en", "time", "[4 pm] Pacific"),
        ("en", "time", "[noon] Tokyo time"),
        ("en", "time", "a table for [six]"),
        ("fr", "cardinal", "[deux] tiers"),
        ("fr", "money", "[900 francs] CFA"),
        ("fr", "time", "[16h] heure de Montréal"),
        ("fr", "date", "chaque [jeudi]"),
    ],
)
def test_a_value_that_is_not_whole_has_little_confidence(language, name, sentence):
    assert all(0 < confidence.expected < 0.5 for _, confidence in adjusted(name, sentence, language) or [("", None)])


@pytest.mark.parametrize(
    ("language", "name", "sentence"),
    [
        ("en", "cardinal", "[two] half board rooms"),
        ("en", "cardinal", "[300] and [400]"),
        ("en", "cardinal", "[20] [2]"),
        ("en", "cardinal", "a [4|-star] hotel"),
        ("en", "money", "two [$50] notes"),
        ("en", "date", "on [the ninth] we leave"),
        ("en", "date", "[the ninth]"),
        ("en", "time", "[4 pm] local time"),
        ("fr", "date", "[le 9] au soir"),
    ],
)
def test_a_whole_value_keeps_its_confidence(language, name, sentence):
    assert {confidence.expected for _, confidence in adjusted(name, sentence, language)} == {1.0}


@pytest.mark.parametrize(
    ("language", "name", "sentence"),
    [
        ("en", "time", "row [C|9]"),
        ("en", "time", "bring [nine] plates"),
        ("en", "time", "platform [4]"),
        ("en", "time", "we are [six]"),
        ("en", "date", "on [the fourth] shelf"),
        ("en", "date", "flight [1999]"),
        ("en", "date", "they [may second] it"),
        ("en", "period", "we [may] be late"),
        ("en", "duration", "my [9-year|-old]"),
        ("en", "decimal", "[a fifth] wheel"),
        ("en", "cardinal", "the other [one]"),
        ("en", "past_date", "[7500]"),
        ("fr", "date", "[le premier] rang"),
        ("fr", "time", "pendant [trois heures]"),
    ],
)
def test_what_is_no_value_is_withdrawn(language, name, sentence):
    assert adjusted(name, sentence, language) == []


def test_a_pattern_a_known_word_or_a_question_accounts_for_the_neighbours():
    assert adjusted("cardinal", "[ninety] euros", matched=True) == [("90", 1)]
    assert adjusted("cardinal", "[ninety] euros", known={"euros"}) == [("90", 1)]
    assert adjusted("time", "alarm [six]", known={"alarm"}) == [("06:00", 0.7)]
    assert adjusted("time", "reckon [six]", expected={"time"}) == [("06:00", 0.7)]
    assert adjusted("time", "reckon [six]") == []


@pytest.mark.parametrize(
    ("language", "sentence", "expected"),
    [
        ("en", "you billed me on [November 12]", "2026-11-12"),
        ("en", "the boiler failed on [Thursday]", "2026-12-31"),
        ("en", "on [the 20th] it was fine", "2026-12-20"),
        ("en", "nothing since [Saturday]", "2027-01-02"),
        ("en", "she was born [2 June 41]", "1941-06-02"),
        ("en", "we rang on [Thursday] and need it by [Wednesday]", "2026-12-31 2027-01-06"),
        ("en", "I stayed from [December 30] to [January 2]", "2026-12-30 2027-01-02"),
        ("en", "I was hoping to come on [Thursday]", "2027-01-07"),
        ("en", "I booked a table on [Thursday]", "2027-01-07"),
        ("en", "have you got a table on [Thursday]", "2027-01-07"),
        ("en", "I got billed on [Thursday]", "2026-12-31"),
        ("en", "we moved it to [Thursday]", "2027-01-07"),
        ("en", "can it be collected on [Thursday]", "2027-01-07"),
        ("en", "I missed the train, anything on [Thursday]", "2027-01-07"),
        ("fr", "vous m'avez facturé [le 12 novembre]", "2026-11-12"),
        ("fr", "elle est venue [jeudi]", "2026-12-31"),
        ("fr", "j'ai réservé pour [jeudi]", "2027-01-07"),
        ("fr", "le musée est fermé [jeudi]", "2027-01-07"),
    ],
)
def test_a_past_tense_prefers_the_past(language, sentence, expected):
    assert " ".join(value for value, _ in adjusted("date", sentence, language)) == expected


@pytest.mark.parametrize(
    ("language", "sentence", "expected"),
    [
        ("en", "supper at [nine]", [("21:00", 1)]),
        ("en", "[six fifteen] on Friday evening", [("18:15", 1)]),
        ("en", "lunch at [one] and dinner at [7]", [("13:00", 1), ("19:00", 1)]),
        ("en", "tonight around [2]", [("02:00", 1)]),
        ("en", "good evening, call at [9]", [("09:00", 0.7)]),
        ("en", "one night, arriving at [9]", [("09:00", 0.7)]),
        ("fr", "jeudi soir vers [sept heures]", [("19:00", 1)]),
        ("fr", "petit déjeuner à [7h]", [("07:00", 1)]),
    ],
)
def test_a_part_of_the_day_settles_the_hour(language, sentence, expected):
    assert adjusted("time", sentence, language) == expected


def test_an_inferred_date_is_less_sure():
    assert adjusted("date", "we paid on [Thursday]") == [("2026-12-31", 0.85)]
    assert adjusted("date", "from [Friday] to [Tuesday]") == [("2027-01-08", 1), ("2027-01-12", 0.85)]
    assert adjusted("date", "on [January 2]") == [("2028-01-02", 0.6)]


def test_a_phrase_that_its_tokens_belie_is_narrowed():
    assert adjusted("money", "[thirty $5] stamps") == [("5 USD", 1)]
    assert adjusted("money", "au [moins 80 euros]", "fr") == [("80 EUR", 1)]
    assert adjusted("decimal", "[6 m] long") == [("6", 1)]


def test_through_a_model(tmp_path):
    pytest.importorskip("pynini")
    rules = "public <born> = <slufst.past_date>; public <hour> = <slufst.time>; public <code> = pin <slufst.digits>;"
    (tmp_path / "g.gram").write_text(f"#JSGF V1.0 UTF-8 en-GB;\ngrammar g;\n{rules}")
    model = slufst.train(grammars=tmp_path / "g.gram")
    assert [each.parsed for each in model.decode("it's 17061 984", now=NOW).concepts] == [date(1984, 6, 17)]
    assert model.decode("seat 14C", now=NOW).concepts == ()
    assert model.decode("4 pm EST", now=NOW).confidence < 0.5
    assert model.decode("pin " + "12" * 1000).concepts[0].value == "12" * 1000
