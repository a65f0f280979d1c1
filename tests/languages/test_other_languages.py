import random
from decimal import Decimal

import pytest

import slufst
from slufst.errors import GrammarError
from slufst.languages.cldr_numbers import cldr_numbers, decimal_mark
from slufst.languages.normalise import matching_words, pieces
from slufst.languages.word_classes import word_classes
from slufst.values.builtins import builtin_transducer


def spoken(text, language):
    return " ".join(matching_words(text.split(), language))


def read(rule, text, language):
    """The figures that the cheapest path of a built-in writes."""
    paths = builtin_transducer(rule, language).walker.exact(matching_words(text.split(), language))
    return "".join(symbol[1:] for symbol in min(paths, key=paths.get, default=()) if symbol[0] == "+")


@pytest.mark.parametrize(
    ("language", "written", "expected"),
    [
        ("de", "Zimmer 110.", "zimmer einhundertzehn"),
        ("de", "21,5°C", "einundzwanzig komma fünf ° c"),
        ("de", "21.5", "einundzwanzig komma fünf"),
        ("de", "2.500", "zwei tausend fünfhundert"),
        ("de", "zweitausendfünfhundert", "zwei tausend fünfhundert"),
        ("de", "Tausendsassa", "tausendsassa"),
        ("de", "2,500", "zwei komma fünf"),
        ("de", "-3 5-Minuten-Timer", "minus drei , fünf minuten timer"),
        ("de", "er kommt ähm um acht [noise]", "er kommt um acht"),
        ("de", "schon SCHÖN Straße", "schon schön strasse"),
        ("de", "007", "null null sieben"),
        ("de", "14:30", "vierzehn , dreissig"),
        ("es", "¿Sí, el 3.º año?", "sí el tercero año"),
        ("es-MX", "2,500", "dos mil quinientos"),
        ("nl", "de 3e", "de derde"),
        ("it", "dell’ingresso", "dell ingresso"),
        ("tr", "IŞIK İki", "ışık iki"),
        ("ar", "٢٥٪", "خمسة وعشرون %"),
        ("hi", "बत्ती जलाओ।", "बत्ती जलाओ"),
        ("zh", "把灯调到50%。", "把 灯 调 到 五 十 %"),
        ("zh-TW", "20000", "二 萬"),
        ("ja", "ＴＶを2.5に", "tv を 二 点 五 に"),
        ("eu", "25,50", "25.5"),
        ("sl", "3000", "3000"),
    ],
)
def test_normalisation(language, written, expected):
    assert spoken(written, language) == expected


@pytest.mark.parametrize("language", ["de", "ja", "hi"])
def test_figures_come_back_from_the_words_that_they_are_spelled_as(language):
    generator = random.Random(0)
    for _ in range(100):
        number = Decimal(generator.randrange(10 ** generator.randint(1, 9))) / generator.choice([1, 1, 10, 100])
        assert read("decimal", str(number).replace(".", decimal_mark(language)), language) == str(number)


@pytest.mark.parametrize(
    ("rule", "text", "figures"),
    [
        ("decimal", "eine", "1"),
        ("decimal", "hundertzwölf", "112"),
        ("decimal", "tausendeins", "1001"),
        ("decimal", "minus drei Komma fünfundzwanzig", "-3.25"),
        ("ordinal", "einundzwanzigsten", "21"),
        ("ordinal", "3.", "3"),
        ("digits", "null drei dreiundvierzig", "0343"),
    ],
)
def test_spoken_forms(rule, text, figures):
    assert read(rule, text, "de") == figures


def test_a_region_falls_back_on_its_language():
    assert cldr_numbers("de-AT").usual(2) == cldr_numbers("de").usual(2)
    assert cldr_numbers("nb").usual(2) == "to"
    assert cldr_numbers("xx") is None


@pytest.mark.parametrize("language", ["de", "es", "nl"])
def test_listed_words_are_in_normal_form(language):
    words = word_classes(language)
    assert all(pieces(word, language) == (word,) for word in words.hesitations | words.negators | words.function_words)
    assert words.negators.isdisjoint(words.function_words)


@pytest.mark.parametrize("rule", ["date", "time", "money"])
def test_a_built_in_that_a_language_lacks_is_named(tmp_path, rule):
    pytest.importorskip("pynini")
    grammar = tmp_path / "a.gram"
    grammar.write_text(f"#JSGF V1.0 UTF-8 de;\ngrammar a;\npublic <a> = <slufst.{rule}>;\n")
    with pytest.raises(GrammarError, match=rf"a\.gram:3: .*{rule}.*'de'"):
        slufst.train(grammars=[grammar])
