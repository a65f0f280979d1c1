import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slufst.languages.normalise import (
    entry_words,
    is_hesitation,
    matching_words,
    normalise,
    phrase_words,
    pieces,
    word_categories,
)
from slufst.languages.registry import FORMAT_1_MARK, language_region, language_tag


def spoken(text, language="en"):
    return " ".join(normalise(text.split(), language)[0])


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("Radio-1.", "radio one"),
        ("radio 1", "radio one"),
        ("RADIO ONE", "radio one"),
        ("I’d", "i'd"),
        ("“Zürich”,", "zurich"),
        ("110", "one hundred ten"),
        ("1,000", "one thousand"),
        ("3.5", "three point five"),
        ("-5", "minus five"),
        ("007", "zero zero seven"),
        ("22nd", "twenty second"),
        ("7:05pm", "seven oh five pm"),
        ("7:00 p.m.", "seven o'clock pm"),
        ("20:30", "twenty : thirty"),
        ("$110", "one hundred ten dollars"),
        ("110 €", "one hundred ten euros"),
        ("£1", "one pound"),
        ("15/03/22", "fifteen / three / twenty two"),
        ("2022-03-15", "two thousand twenty two / three / fifteen"),
        ("20-22", "twenty , twenty two"),
        ("3/5-6/5", "three / five , six / five"),
        ("555-1234", "five hundred fifty five , one thousand two hundred thirty four"),
        ("B&B", "b and b"),
        ("[UNK] <unk>", "<unk> <unk>"),
        ("[noise] a] a\\b 東京 null", "[noise] a] a\\b 東京 null"),
        ("... — ?! [", ""),
    ],
)
def test_english(written, expected):
    assert spoken(written) == expected


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("d’une", "d' une"),
        ("d' une", "d' une"),
        ("Jusqu'à aujourd'hui", "jusqu' a aujourd'hui"),
        ("Œuf", "oeuf"),
        ("71 , 80 , 99", "soixante et onze , quatre vingts , quatre vingt dix neuf"),
        ("200000", "deux cent mille"),
        ("1er 1ère 21ᵉ 3ème", "premier premiere vingt et unieme troisieme"),
        ("19h30", "dix neuf heures trente"),
        ("1h", "une heure"),
        ("3,05", "trois virgule zero cinq"),
        ("100-150€", "cent a cent cinquante euros"),
        ("2€50", "deux euros cinquante"),
        ("06.12.34.56", "zero six , douze , trente quatre , cinquante six"),
    ],
)
def test_french(written, expected):
    assert spoken(written, "fr") == expected


def test_a_format_1_model_of_another_language_keeps_its_figures():
    assert spoken("Zimmer 110.", "de-x-v1") == "zimmer 110"
    assert word_categories("de-x-v1") == {}


def test_the_break_between_numerals_belongs_to_the_second():
    assert normalise(["march", "20", "-", "2", "nights"], "en") == (
        ["march", "twenty", ",", "two", "nights"],
        [0, 1, 3, 3, 4],
    )
    assert spoken("20 [noise] 2") == "twenty [noise] , two"
    assert spoken("$20 2nd 3") == "twenty dollars second three"


@given(st.text("aAéÉlLd'’-.,:/ 019h€$%[]&ßœ", max_size=12), st.sampled_from(["en", "fr"]))
def test_pieces_ignore_case_and_composition_and_are_stable(token, language):
    own = pieces(token, language)
    assert pieces(unicodedata.normalize("NFD", token).upper(), language) == own
    assert all(pieces(piece, language) == (piece,) for piece in own if piece not in ",/:")


@given(st.text(), st.sampled_from(["en", "fr", "de"]))
def test_no_piece_is_empty_or_holds_a_space(token, language):
    assert all(piece.split() == [piece] for piece in pieces(token, language))


def test_a_numeral_past_the_last_scale_is_read_digit_by_digit():
    assert pieces("7" * 5000, "en") == ("seven",) * 5000


def test_hesitations():
    assert all(map(is_hesitation, ["uh", "euh", "[noise]", "<laugh>", "++breath++"]))
    assert not any(map(is_hesitation, ["<unk>", "a]", "oh", "mm", ","]))


def test_categories():
    english, french = word_categories("en"), word_categories("fr")
    assert [english[word] for word in ("zero", "twelfth", "may", "friday")] == ["number", "ordinal", "month", "weekday"]
    assert [french[word] for word in ("cents", "premiere", "aout")] == ["number", "ordinal", "month"]
    assert "et" not in french


def test_each_language_has_its_own_hesitations():
    assert not is_hesitation("er", "de") and not is_hesitation("um", "de")
    assert is_hesitation("er", "en-GB") and not is_hesitation("er", "fr") and is_hesitation("hum", "fr")


@pytest.mark.parametrize(
    ("token", "current", "released"),
    [
        ("AB-", "ab-", "ab"),
        ("#", "#", ""),
        ("*69", "* sixty nine", "sixty nine"),
        ("C$50", "fifty cad", "c fifty dollars"),
        ("$-20", "minus twenty dollars", "dollars twenty"),
        ("12,50€", "twelve point five zero euros", "twelve , fifty euros"),
        ("1,00,000", "one hundred thousand", "one , zero zero , zero zero zero"),
        ("2½", "two , one / two", "twenty one ⁄ two"),
        ("1/100", "one / one hundred", "one , one hundred"),
    ],
)
def test_a_model_of_format_1_keeps_its_normalisation(token, current, released):
    assert spoken(token, "en") == spoken(token, "en-GB") == current
    assert spoken(token, "en" + FORMAT_1_MARK) == released
    assert is_hesitation("um", "de" + FORMAT_1_MARK)


def test_a_listed_word_is_kept():
    assert [phrase_words(phrase, "en") for phrase in ("the ER", "AB-", "AB+", "*", "#")] == [
        ("the", "er"), ("ab-",), ("ab+",), ("*",), ("#",),
    ]  # fmt: skip
    assert [phrase_words(phrase, "en") for phrase in ("um", "Uh huh", "room # 1")] == [(), ("huh",), ("room", "one")]
    assert entry_words("er", "en") == ("er",)


@given(st.text("abeéœlmru' -0129", max_size=12), st.sampled_from(["en", "fr", "de" + FORMAT_1_MARK]))
def test_the_short_way_agrees_with_the_normaliser(phrase, language):
    assert list(phrase_words(phrase, language)) == matching_words(phrase.split(), language)


def test_language_tags():
    tags = [language_tag(locale) for locale in ("EN", "en_gb.UTF-8", "zh-hans-cn", "es-419")]
    assert tags == ["en", "en-GB", "zh-Hans-CN", "es-419"]
    assert [*map(language_region, tags)] == ["", "GB", "CN", "419"]


@pytest.mark.parametrize("language", ["en", "fr", "fr" + FORMAT_1_MARK])
def test_a_word_of_latin_letters_is_the_same_with_a_comma_after_it(language):
    """The comma takes it through the whole normaliser."""
    for letter in filter(str.isalpha, map(chr, range(0x250))):
        for word in (letter, f"{letter}t", f"Ét{letter}"):
            assert pieces(word, language) == pieces(f"{word},", language)
